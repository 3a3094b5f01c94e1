/* SPDX-License-Identifier: MIT */
/* Writes the text form's words.  scan.h reads them back. */
#ifndef CONVERT_TEXTFORM_SPELL_H
#define CONVERT_TEXTFORM_SPELL_H

#include "lib/log/dictionary.h"
#include "viewer/text/text.h"

void spell_time(struct text *out, s64 ns);
void spell_string(struct text *out, const char *string);
/* Bare, if it is a name; else as a string. */
void spell_word(struct text *out, const char *word);
/* A name in brackets, for people alone; nothing for NULL or an empty one. */
void spell_gloss(struct text *out, const char *name);
/* The value of a stored field, whose times count from the log's start. */
void spell_value(struct text *out, const struct field_def *field,
		 const void *record);

#endif

/* SPDX-License-Identifier: MIT */
/* Writes the text form's words.  scan.h reads them back. */
#ifndef CONVERT_TEXTFORM_EMIT_H
#define CONVERT_TEXTFORM_EMIT_H

#include "lib/log/dictionary.h"
#include "viewer/text/text.h"

void emit_time(struct text *out, s64 ns);
void emit_string(struct text *out, const char *string);
/* Writes @word bare if it is a name, and otherwise as a string. */
void emit_word(struct text *out, const char *word);
/*
 * Writes a name in brackets, which is only for people; nothing if it is NULL or
 * empty.
 */
void emit_annotation(struct text *out, const char *name);
/* Writes the value of a stored field.  Times count from the log's start. */
void emit_value(struct text *out, const struct field_def *field,
		const void *record);

#endif

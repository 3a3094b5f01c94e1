/* SPDX-License-Identifier: MIT */
/* Reads the text form's words.  Each returns false for one that is malformed. */
#ifndef CONVERT_TEXTFORM_SCAN_H
#define CONVERT_TEXTFORM_SCAN_H

#include "lib/log/dictionary.h"

/*
 * Returns the next word of *@rest and moves past it; NULL at the end or a
 * comment.
 */
char *scan_word(char **rest);

/* Takes a name in brackets off the end of @word. */
void scan_annotation(char *word);

bool scan_unsigned(const char *word, u64 limit, u64 *number);
bool scan_time(const char *word, s64 *ns);
/* Decodes a bare or quoted string in place.  It must hold no NUL. */
bool scan_string(char *word);

/* Whether a field can hold @number, which is sign-extended if its type is signed. */
bool scan_field_holds(const struct field_def *field, u64 number);
/* Reads what is added to a field's last value: a time for a time, else a number. */
bool scan_step(const struct field_def *field, const char *word, s64 *step);
/* Stores the value in @record, which has room for any.  It changes @word. */
bool scan_value(const struct field_def *field, char *word, void *record);

#endif

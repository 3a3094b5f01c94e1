/* SPDX-License-Identifier: MIT */
/*
 * Streams compact JSON into a text.  @key is NULL outside an object; it is not
 * escaped.  Commas take care of themselves.
 */
#ifndef TEXT_JSON_H
#define TEXT_JSON_H

#include "viewer/text/text.h"

/* Every value is followed by a comma, which whatever closes it takes back. */
static inline void json_key(struct text *out, const char *key)
{
	if (!key)
		return;
	text_char(out, '"');
	text_add(out, key);
	text_add(out, "\":");
}

/* @bracket is { or [. */
static inline void json_open(struct text *out, const char *key, char bracket)
{
	json_key(out, key);
	text_char(out, bracket);
}

static inline void json_close(struct text *out, char bracket)
{
	out->count -= out->at[out->count - 1] == ',';
	text_char(out, bracket);
	text_char(out, ',');
}

/* Ends the outermost value, and its line. */
static inline void json_finish(struct text *out)
{
	out->at[out->count - 1] = '\n';
}

static inline void json_null(struct text *out, const char *key)
{
	json_key(out, key);
	text_add(out, "null,");
}

static inline void json_bool(struct text *out, const char *key, bool value)
{
	json_key(out, key);
	text_add(out, value ? "true," : "false,");
}

static inline void json_unsigned(struct text *out, const char *key, u64 number)
{
	json_key(out, key);
	text_unsigned(out, number);
	text_char(out, ',');
}

static inline void json_signed(struct text *out, const char *key, s64 number)
{
	json_key(out, key);
	text_signed(out, number);
	text_char(out, ',');
}

/* null if @number is @unknown. */
static inline void json_optional(struct text *out, const char *key, s64 number,
				 s64 unknown)
{
	if (number == unknown)
		json_null(out, key);
	else
		json_signed(out, key, number);
}

/* A string, since readers round numbers above 2^53. */
void json_hex(struct text *out, const char *key, u64 number);

/* Up to @size bytes or a NUL; null for NULL.  Bad UTF-8 becomes U+FFFD. */
void json_bytes(struct text *out, const char *key, const char *bytes,
		size_t size);

static inline void json_string(struct text *out, const char *key,
			       const char *string)
{
	json_bytes(out, key, string, SIZE_MAX);
}

/* An escaped key, for the value that follows with none. */
static inline void json_untrusted_key(struct text *out, const char *key)
{
	json_string(out, NULL, key);
	out->at[out->count - 1] = ':';
}

#endif

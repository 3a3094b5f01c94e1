/* SPDX-License-Identifier: MIT */
/* A growing string, and the ways to put values in it.  All calls append. */
#ifndef TEXT_TEXT_H
#define TEXT_TEXT_H

#include <string.h>

#include "lib/base/alloc.h"

/* All zeros is an empty one. */
struct text {
	char *at; /* not terminated: see text_string() */
	size_t count;
	size_t capacity;
	bool ascii; /* text_untrusted() escapes all else */
};

static inline void text_bytes(struct text *text, const void *bytes, size_t size)
{
	array_reserve(text, size + 1);
	memcpy(text->at + text->count, bytes, size);
	text->count += size;
}

static inline void text_add(struct text *text, const char *string)
{
	text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char c)
{
	*array_push(text) = c;
}

static inline void text_clear(struct text *text)
{
	text->count = 0;
}

/* Good until the text next changes. */
const char *text_string(struct text *text);
void text_free(struct text *text);

void text_printf(struct text *text, const char *format, ...) __printf(2, 3);

/*
 * Up to @size bytes or a NUL, made safe for a terminal: controls, characters
 * that are invisible or reorder others, and bad UTF-8 become \x1b or \u202e.
 */
void text_untrusted(struct text *text, const char *bytes, size_t size);

void text_unsigned(struct text *text, u64 number);
void text_signed(struct text *text, s64 number);
void text_hex(struct text *text, u64 number); /* 0x1f */
void text_grouped(struct text *text, u64 number); /* 1,204,331 */
void text_seconds(struct text *text, s64 ns, int decimals); /* 5.990068 */
void text_duration(struct text *text, s64 ns); /* 45.2 ms; 870 ns; 3.10 us */

/* The length of the UTF-8 character at @bytes, or 0 if it is not one. */
size_t utf8_decode(const char *bytes, size_t size, u32 *code);
bool code_is_unsafe(u32 code);

#endif

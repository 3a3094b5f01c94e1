// SPDX-License-Identifier: MIT
#include "lib/base/quote.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/alloc.h"

#define PLAIN                                                  \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" \
	"0123456789_-+=.,/:@%"

static bool is_control_character(const char *text)
{
	const u8 *at = (const u8 *)text;

	return *at < ' ' || *at == 0x7f ||
	       (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0);
}

static bool needs_escapes(const char *word)
{
	for (const char *at = word; *at; at++)
		if (is_control_character(at))
			return true;
	return false;
}

static void put_escaped(FILE *out, const char *word)
{
	fputs("$'", out);
	for (const u8 *at = (const u8 *)word; *at; at++) {
		if (*at < ' ' || *at > '~')
			fprintf(out, "\\%03o", *at);
		else
			fprintf(out, strchr("'\\", *at) ? "\\%c" : "%c", *at);
	}
	fputc('\'', out);
}

/* In the way that every shell reads, which $'...' is not. */
static void put_quoted(FILE *out, const char *word)
{
	fputc('\'', out);
	for (; *word; word++)
		fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
	fputc('\'', out);
}

char *quote_shell_words(const char *const *words)
{
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (; *words; words++) {
		if (**words && !(*words)[strspn(*words, PLAIN)])
			fputs(*words, out);
		else if (needs_escapes(*words))
			put_escaped(out, *words);
		else
			put_quoted(out, *words);
		if (words[1])
			fputc(' ', out);
	}
	fclose(out);
	return text;
}

char *quote_shell_word(const char *word)
{
	return quote_shell_words((const char *[]){ word, NULL });
}

void quote_hide_controls(char *text)
{
	for (; *text; text++)
		if (is_control_character(text))
			memset(text, '?', isascii(*text) ? 1 : 2);
}

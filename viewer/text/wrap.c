// SPDX-License-Identifier: MIT
#include "viewer/text/wrap.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

/* Steps over one character, and returns its columns. */
static int next_columns(const char **at, const char *end)
{
	u32 code = '?';

	*at += utf8_decode(*at, end - *at, &code) ?: 1;
	return abs(wcwidth((wchar_t)code));
}

int wrap_columns(const char *bytes, size_t size)
{
	int columns = 0;

	for (const char *end = bytes + size; bytes < end;)
		columns += next_columns(&bytes, end);
	return columns;
}

int wrap_output_width(void)
{
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize size;

	if (columns > 0)
		return (int)MIN(columns, NO_WRAP / 2);
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col)
		return size.ws_col;
	return NO_WRAP;
}

/* Where a line of @room columns ends: at a space if it has one, else in a word. */
static const char *line_end(const char *words, int room)
{
	const char *end = strchr(words, '\0'), *at = words, *space = NULL;

	while (at < end) {
		const char *next = at;

		if (*at == ' ')
			space = at;
		room -= next_columns(&next, end);
		if (room < 0 && at > words)
			return space ?: at;
		at = next;
	}
	return end;
}

void wrap_line(struct text *text, const char *words, int width)
{
	const char *all = text_string(text),
		   *newline = memrchr(all, '\n', text->count);
	const char *line = newline ? newline + 1 : all;
	int column = wrap_columns(line, strlen(line));
	int indent = width == NO_WRAP ? column : wrap_indent(column, width);
	int first_word = wrap_columns(words, strcspn(words, " "));

	if (column > indent && column + first_word > width) {
		text_printf(text, "\n%*s", indent, "");
		column = indent;
	}
	for (;; column = indent) {
		const char *end = line_end(words, width - column);

		text_bytes(text, words, end - words);
		text_char(text, '\n');
		words = end + strspn(end, " ");
		if (!*words)
			return;
		text_printf(text, "%*s", indent, "");
	}
}

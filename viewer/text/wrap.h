/* SPDX-License-Identifier: MIT */
/* Text measured in a terminal's columns, and wrapped to its width. */
#ifndef TEXT_WRAP_H
#define TEXT_WRAP_H

#include <limits.h>

#include "viewer/text/text.h"

#define NO_WRAP INT_MAX

int wrap_columns(const char *bytes, size_t size);
/* $COLUMNS, else the width of the terminal on standard output, else NO_WRAP. */
int wrap_output_width(void);
/* The hanging indent for words that begin at @column: it leaves a third of the line. */
static inline int wrap_indent(int column, int width)
{
	return MIN(column, width - (width + 2) / 3);
}

/* Ends the last line of @text with @words, which hang from where they begin. */
void wrap_line(struct text *text, const char *words, int width);

#endif

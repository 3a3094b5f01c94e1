/* SPDX-License-Identifier: MIT */
/* Users' text as a cell of a CSV file. */
#ifndef TEXT_CSV_H
#define TEXT_CSV_H

#include "viewer/text/text.h"

/* Adds @cell in quotes, safe for a terminal and a spreadsheet.  It may be NULL. */
void text_csv(struct text *out, const char *cell);

#endif

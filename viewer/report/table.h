/* SPDX-License-Identifier: MIT */
/* Text in columns: the first to the left, the others to the right. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "viewer/text/text.h"

/* A zeroed table is empty.  Its first row has the titles. */
struct report_table {
	/* Tabs and newlines separate the cells; safe text has neither. */
	struct text cells;
};

/* Each of these starts a cell, and returns the text to add it to. */
struct text *table_row(struct report_table *table);
struct text *table_cell(struct report_table *table);

void table_titles(struct report_table *table, const char *first, ...)
	__attribute__((sentinel));
/* Adds a cell with a duration, or with a dash for NO_TIME. */
void table_duration(struct report_table *table, s64 ns);

/*
 * Adds a blank line and the table to @out, and frees it.  A column of dashes is
 * left out, and so is a table with only titles.
 */
void table_print(struct report_table *table, struct text *out);
/*
 * The same, in @width columns.  To fit, it leaves out the columns with the titles
 * in @optional, in that order up to a NULL, and then folds the rows.
 */
void table_print_within(struct report_table *table, struct text *out, int width,
			const char *const *optional);

#endif

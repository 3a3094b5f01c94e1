// SPDX-License-Identifier: MIT
#include "viewer/report/table.h"

#include <stdarg.h>
#include <wchar.h>

#include "lib/model/model.h"

#define MAX_COLUMNS 16
#define GUTTER 2

struct table_layout {
	int widths[MAX_COLUMNS];
	bool used[MAX_COLUMNS];
};

struct text *table_row(struct report_table *table)
{
	if (table->cells.count)
		text_char(&table->cells, '\n');
	return &table->cells;
}

struct text *table_cell(struct report_table *table)
{
	text_char(&table->cells, '\t');
	return &table->cells;
}

void table_titles(struct report_table *table, const char *first, ...)
{
	const char *title;
	va_list args;

	text_add(table_row(table), first);
	va_start(args, first);
	while ((title = va_arg(args, const char *)))
		text_add(table_cell(table), title);
	va_end(args);
}

void table_duration(struct report_table *table, s64 ns)
{
	if (ns == NO_TIME)
		text_char(table_cell(table), '-');
	else
		text_duration(table_cell(table), ns);
}

static int width_of(const char *cell, size_t size)
{
	int width = 0;
	u32 code;

	for (size_t at = 0; at < size; width += abs(wcwidth((wchar_t)code)))
		at += utf8_decode(cell + at, size - at, &code) ?: 1;
	return width;
}

static struct table_layout lay_out(const char *cell)
{
	struct table_layout layout = {};
	bool titles = true;

	for (int column = 0; *cell; cell++) {
		size_t size = strcspn(cell, "\t\n");

		layout.widths[column] =
			MAX(layout.widths[column], width_of(cell, size));
		layout.used[column] |= !titles &&
				       (!column || size != 1 || *cell != '-');
		cell += size;
		titles &= *cell != '\n';
		column = *cell == '\n' ? 0 : MIN(column + 1, MAX_COLUMNS - 1);
	}
	return layout;
}

static void print_cells(const char *cell, const struct table_layout *layout,
			struct text *out)
{
	for (int column = 0; *cell; cell++) {
		int size = (int)strcspn(cell, "\t\n");
		int padding = layout->widths[column] - width_of(cell, size);

		if (!column)
			text_printf(out, "%.*s%*s", size, cell, padding, "");
		else if (layout->used[column])
			text_printf(out, "%*s%.*s", padding + GUTTER, "", size,
				    cell);
		cell += size;
		if (*cell == '\n')
			text_char(out, '\n');
		column = *cell == '\n' ? 0 : MIN(column + 1, MAX_COLUMNS - 1);
	}
}

void table_print(struct report_table *table, struct text *out)
{
	const char *cells = text_string(table_row(table));
	struct table_layout layout = lay_out(cells);

	if (layout.used[0]) {
		text_char(out, '\n');
		print_cells(cells, &layout, out);
	}
	text_free(&table->cells);
}

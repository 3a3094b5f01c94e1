// SPDX-License-Identifier: MIT
#include "viewer/report/table.h"

#include <stdarg.h>

#include "lib/model/model.h"
#include "viewer/text/wrap.h"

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

static struct table_layout lay_out(const char *cell)
{
	struct table_layout layout = {};
	bool titles = true;

	for (int column = 0; *cell; cell++) {
		size_t size = strcspn(cell, "\t\n");

		layout.widths[column] =
			MAX(layout.widths[column], wrap_columns(cell, size));
		layout.used[column] |= !titles &&
				       (!column || size != 1 || *cell != '-');
		cell += size;
		titles &= *cell != '\n';
		column = *cell == '\n' ? 0 : MIN(column + 1, MAX_COLUMNS - 1);
	}
	return layout;
}

static int width_of(const struct table_layout *layout)
{
	int width = layout->widths[0];

	for (int column = 1; column < MAX_COLUMNS; column++)
		if (layout->used[column])
			width += GUTTER + layout->widths[column];
	return width;
}

static void hide_column(struct table_layout *layout, const char *cell,
			const char *title)
{
	for (int column = 0; column < MAX_COLUMNS; column++) {
		size_t size = strcspn(cell, "\t\n");

		if (size == strlen(title) && !strncmp(cell, title, size))
			layout->used[column] = false;
		if (cell[size] != '\t')
			return;
		cell += size + 1;
	}
}

/* A column that would pass @width begins a further line of its row. */
static void print_cells(const char *cell, const struct table_layout *layout,
			int width, struct text *out)
{
	for (int column = 0, x = 0; *cell; cell++) {
		int size = (int)strcspn(cell, "\t\n");
		int padding = layout->widths[column] - wrap_columns(cell, size);

		if (!column) {
			text_printf(out, "%.*s%*s", size, cell, padding, "");
			x = layout->widths[0];
		} else if (layout->used[column]) {
			x += GUTTER + layout->widths[column];
			if (x > width) {
				text_char(out, '\n');
				x = GUTTER + layout->widths[column];
			}
			text_printf(out, "%*s%.*s", padding + GUTTER, "", size,
				    cell);
		}
		cell += size;
		if (*cell == '\n')
			text_char(out, '\n');
		column = *cell == '\n' ? 0 : MIN(column + 1, MAX_COLUMNS - 1);
	}
}

void table_print_within(struct report_table *table, struct text *out, int width,
			const char *const *optional)
{
	const char *cells = text_string(table_row(table));
	struct table_layout layout = lay_out(cells);

	for (; optional && *optional && width_of(&layout) > width; optional++)
		hide_column(&layout, cells, *optional);
	if (layout.used[0]) {
		text_char(out, '\n');
		print_cells(cells, &layout, width, out);
	}
	text_free(&table->cells);
}

void table_print(struct report_table *table, struct text *out)
{
	table_print_within(table, out, NO_WRAP, NULL);
}

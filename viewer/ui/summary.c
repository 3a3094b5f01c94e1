// SPDX-License-Identifier: MIT
/* The pane that sums up scheduling over the selection, or else over the window. */
#include "lib/model/review.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/window.h"

#define FIGURE_COLUMNS 9
#define FIGURES 5

struct summary_entry {
	u32 node;
	const struct index_cell *cell;
	s64 weight;
};

/* One of the summary's tables. */
struct summary_table {
	enum row_kind kind;
	const char *title;
	struct {
		const char *title;
		u32 activities;
	} figures[FIGURES];
	u32 ranked_by;
};

#define NOT_KNOWN (BIT(ACT_UNKNOWN) | BIT(ACT_LOST))
#define WAITING (BIT(ACT_READY) | BIT(ACT_INTERRUPT))

static const struct summary_table tables[] = {
	{ ROW_TASK,
	  "task",
	  { { "running", BIT(ACT_RUNNING) },
	    { "ready", WAITING },
	    { "blocked", BIT(ACT_BLOCKED) | BIT(ACT_STOPPED) },
	    { "I/O", BIT(ACT_IO) },
	    { "unknown", NOT_KNOWN } },
	  BIT(ACT_RUNNING) | WAITING | BIT(ACT_IO) },
	{ ROW_CPU,
	  "CPU",
	  { { "user", BIT(ACT_RUNNING) },
	    { "kernel", BIT(ACT_KERNEL) },
	    { "intr", BIT(ACT_INTERRUPT) },
	    { "idle", BIT(ACT_IDLE) },
	    { "unknown", NOT_KNOWN } },
	  0 },
	{ ROW_IRQ,
	  "interrupt",
	  { { "time", BIT(ACT_INTERRUPT) } },
	  BIT(ACT_INTERRUPT) },
};

static s64 time_in(const struct index_cell *cell, u32 activities)
{
	s64 ns = 0;

	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		ns += activities & BIT(i) ? cell->ns[i] : 0;
	return ns;
}

static int compare_entries(const void *left, const void *right)
{
	const struct summary_entry *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return a->cell < b->cell ? -1 : 1;
}

static bool is_summed(const struct view *view, const struct row_node *node)
{
	if (node->row.kind == ROW_TASK)
		return !node->is_event_lane &&
		       model_task(view->model, node->row.id)->idle_cpu ==
			       NO_CPU;
	return node->row.kind == ROW_CPU || node->row.kind == ROW_IRQ;
}

/* Returns the entries, each with its totals over @interval.  The caller frees them. */
static struct summary_entry *sum_up(struct view *view, struct interval interval,
				    size_t *count)
{
	struct window whole = { interval.from_ns, MAX(interval_ns(interval), 1),
				1 };
	const struct rows *rows = &view->rows;
	struct summary_entry *entries =
		new_zeroed(struct summary_entry, rows->sorted.count + 1);
	struct row *wanted = new_zeroed(struct row, rows->sorted.count + 1);
	const struct index_cell *cells;

	*count = 0;
	array_for_each(number, &rows->sorted)
		if (is_summed(view, &rows->nodes.at[*number])) {
			wanted[*count] = rows->nodes.at[*number].row;
			entries[(*count)++].node = *number;
		}
	cells = viewport_cells(view, &view->viewport.summary, &whole, wanted,
			       *count);
	for (size_t i = 0; i < *count; i++)
		entries[i].cell = &cells[i];
	free(wanted);
	return entries;
}

static int name_columns(const struct pen *pen)
{
	return MAX(MIN(pen->clip.width - (FIGURES + 1) * FIGURE_COLUMNS, 28),
		   14);
}

static void end_line(struct view *view, u32 node, struct pen *pen)
{
	*array_push(&view->panes.items) = node;
	pen_newline(pen);
}

/* A figure is drawn whole or not at all: a part of a number is another number. */
static void draw_figure(struct pen *pen, struct tile_style style,
			const char *figure)
{
	int width = MAX(FIGURE_COLUMNS, 1 + canvas_columns(figure));

	if (pen->x + width <= pen->clip.width)
		pen_styled(pen, style, "%*s", width, figure);
}

static void draw_title(struct view *view, const char *title, u32 activities,
		       struct pen *pen)
{
	struct text *text = view_text(view);
	bool is_inferred = false;

	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		is_inferred |= activities & BIT(i) &&
			       model_infers(view->model, i);
	text_printf(text, "%s%s", title, is_inferred ? "*" : "");
	draw_figure(pen, pen->style, text_string(text));
}

static void draw_heading(struct view *view, const struct summary_table *table,
			 struct pen *pen)
{
	pen->style = STYLE(INK_ACCENT, 0);
	pen_fit(pen, table->title, name_columns(pen));
	for (int i = 0; i < FIGURES && table->figures[i].title; i++)
		draw_title(view, table->figures[i].title,
			   table->figures[i].activities, pen);
	if (table->kind == ROW_IRQ)
		draw_figure(pen, pen->style, "longest");
	draw_figure(pen, pen->style, "events");
	pen->style = PLAIN;
}

static void draw_time(s64 ns, struct pen *pen)
{
	draw_figure(pen, ns ? PLAIN : FAINT, ns ? DURATION(ns) : "-");
}

static void draw_entry(struct view *view, const struct summary_table *table,
		       const struct summary_entry *entry, struct pen *pen)
{
	struct text *name = view_text(view);

	text_row(name, view->model, view->rows.nodes.at[entry->node].row);
	pen_fit(pen, text_string(name), name_columns(pen));
	for (int i = 0; i < FIGURES && table->figures[i].title; i++)
		draw_time(time_in(entry->cell, table->figures[i].activities),
			  pen);
	if (table->kind == ROW_IRQ)
		draw_time(entry->cell->high, pen);
	draw_figure(pen, PLAIN, GROUPED(entry->cell->events));
}

static void draw_table(struct view *view, const struct summary_table *table,
		       const struct summary_entry *all, size_t count,
		       struct pen *pen)
{
	ARRAY(struct summary_entry) entries = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct summary_entry entry = all[i];

		entry.weight = time_in(entry.cell, table->ranked_by);
		if (view->rows.nodes.at[entry.node].row.kind == table->kind &&
		    (entry.weight || entry.cell->events || !table->ranked_by))
			*array_push(&entries) = entry;
	}
	if (!entries.count)
		return;
	qsort(entries.at, entries.count, sizeof(*all), compare_entries);
	draw_heading(view, table, pen);
	end_line(view, NO_NODE, pen);
	array_for_each(entry, &entries) {
		if (pen_on_screen(pen))
			draw_entry(view, table, entry, pen);
		end_line(view, entry->node, pen);
	}
	free(entries.at);
}

static void draw_summary(struct view *view, struct pen *pen)
{
	struct interval interval = window_interval(&view->window);
	bool selected = selection_get(view, &interval);
	struct summary_entry *entries;
	size_t count;

	interval.from_ns = MAX(interval.from_ns, 0);
	interval.to_ns = MIN(interval.to_ns, view->status.indexed_ns);
	entries = sum_up(view, interval, &count);
	view->panes.items.count = 0;
	pen_styled(pen, STRONG, "The %s: %s", selected ? "selection" : "window",
		   DURATION(MAX(interval_ns(interval), 0)));
	pen_printf(pen, ", from %s s", SECONDS(interval.from_ns, 6));
	end_line(view, NO_NODE, pen);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		draw_table(view, &tables[i], entries, count, pen);
	free(entries);
}

static void go_to_row(struct view *view, int line)
{
	const struct panes *panes = &view->panes;

	if (line >= panes->items.count || panes->items.at[line] == NO_NODE)
		return;
	rows_reveal(view, panes->items.at[line]);
	pane_leave(view);
}

const struct pane summary_pane = { .title = "Summary",
				   .draw = draw_summary,
				   .choose = go_to_row };

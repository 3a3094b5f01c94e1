// SPDX-License-Identifier: MIT
#include "viewer/ui/window.h"

#include "viewer/ui/travel.h"

int window_column(const struct window *window, s64 ns)
{
	if (ns < window->from_ns)
		return -1;
	return MIN((ns - window->from_ns) / window->cell_ns, window->columns);
}

/* The shortest window on the index's grid that has all of @interval. */
static struct window cover(struct view *view, struct interval interval)
{
	struct window window = { .columns = view->window.columns };
	s64 length = MAX(interval.to_ns - interval.from_ns, 1);

	window.cell_ns = (length - 1) / window.columns;
	do {
		window.from_ns = interval.from_ns;
		window.cell_ns++;
		index_snap(view->index, &window);
	} while (window_interval(&window).to_ns < interval.to_ns);
	return window;
}

struct window window_of_log(struct view *view)
{
	return cover(view,
		     (struct interval){ 0, model_end_ns(view->model) + 1 });
}

void window_shift(struct view *view, s64 columns)
{
	struct window *window = &view->window;
	s64 past_end = model_end_ns(view->model) - window->from_ns;
	s64 most = past_end / window->cell_ns - window->columns + 1;
	s64 least =
		-((window->from_ns + window->cell_ns - 1) / window->cell_ns);

	window->from_ns += MAX(MIN(columns, most), least) * window->cell_ns;
}

void window_refit(struct view *view)
{
	if (view->whole)
		view->window = window_of_log(view);
	else
		index_snap(view->index, &view->window);
}

void window_show(struct view *view, struct interval interval)
{
	s64 end_ns = model_end_ns(view->model);

	view->whole = interval.from_ns <= 0 && interval.to_ns >= end_ns;
	interval.from_ns = MAX(interval.from_ns, 0);
	interval.to_ns = MIN(interval.to_ns, 2 * end_ns + 1);
	view->window = view->whole ? window_of_log(view) :
				     cover(view, interval);
}

void window_resize(struct view *view, unsigned int columns)
{
	struct interval shown = window_interval(&view->window);

	if (columns == view->window.columns)
		return;
	view->window.columns = columns;
	view->window = view->whole ? window_of_log(view) : cover(view, shown);
}

void window_reveal(struct view *view, s64 ns)
{
	const struct window *window = &view->window;
	struct interval shown = window_interval(window);

	if (ns < shown.from_ns || ns >= shown.to_ns)
		window_shift(view, (ns - shown.from_ns) / window->cell_ns -
					   window->columns / 2);
}

void window_zoom_about(struct view *view, s64 ns, int direction)
{
	struct window *window = &view->window;
	int column = window_column(window, ns);

	if (direction > 0 && window->cell_ns == 1) {
		view_say(view, "A column is one nanosecond: no closer zoom");
		return;
	}
	window->cell_ns = direction > 0 ? (window->cell_ns + 1) / 2 :
					  window->cell_ns * 2;
	view->whole = direction < 0 &&
		      window->cell_ns >= window_of_log(view).cell_ns;
	window_refit(view);
	if (view->whole)
		return;
	/* Columns start at multiples of their length, so none is before 0. */
	window->from_ns = (ns / window->cell_ns - column) * window->cell_ns;
	index_snap(view->index, window);
	window_shift(view, 0);
}

void window_zoom(struct view *view, int direction)
{
	window_zoom_about(view, view->cursor.ns, direction);
	window_reveal(view, view->cursor.ns);
}

void window_whole(struct view *view, int unused)
{
	view->whole = true;
	window_refit(view);
}

bool selection_get(const struct view *view, struct interval *interval)
{
	s64 anchor = view->selection.anchor_ns;
	s64 end = view->selection.end_ns;

	if (anchor == NO_TIME)
		return false;
	if (end == NO_TIME)
		end = view->cursor.ns;
	*interval = (struct interval){ MIN(anchor, end), MAX(anchor, end) };
	return true;
}

void selection_mark(struct view *view, int unused)
{
	struct selection *selection = &view->selection;

	if (selection->anchor_ns != NO_TIME && selection->end_ns == NO_TIME)
		selection->end_ns = view->cursor.ns;
	else
		*selection = (struct selection){ view->cursor.ns, NO_TIME };
}

static void go_to_interval(struct view *view, struct interval interval)
{
	view->tailing = false;
	window_show(view, interval);
	travel_into_window(view);
}

/* With no selection, the bar under the cursor is what to look at. */
static bool interval_of_bar(struct view *view, struct interval *interval)
{
	const struct node *node = rows_selected(view);
	struct stretch bar;

	if (!node)
		return false;
	bar = index_state_at(view->index, node->row, view->cursor.ns);
	interval->from_ns = MAX(bar.from_ns, 0);
	interval->to_ns = MIN(bar.to_ns, model_end_ns(view->model));
	return true;
}

void selection_zoom(struct view *view, int unused)
{
	struct interval interval;
	s64 margin;

	if (!selection_get(view, &interval) &&
	    !interval_of_bar(view, &interval))
		return;
	if (interval.from_ns >= interval.to_ns) {
		view_say(view, "The selection is empty: move the cursor first");
		return;
	}
	view->selection =
		(struct selection){ interval.from_ns, interval.to_ns };
	margin = (interval.to_ns - interval.from_ns) / 16 + 1;
	*array_push(&view->intervals) = window_interval(&view->window);
	go_to_interval(view, (struct interval){ interval.from_ns - margin,
						interval.to_ns + margin });
}

void interval_push(struct view *view, int unused)
{
	*array_push(&view->intervals) = window_interval(&view->window);
}

static bool has_interval(struct view *view)
{
	if (!view->intervals.count)
		view_say(view, "No interval has been pushed");
	return view->intervals.count;
}

void interval_pop(struct view *view, int unused)
{
	if (has_interval(view))
		go_to_interval(view,
			       view->intervals.at[--view->intervals.count]);
}

void interval_exchange(struct view *view, int unused)
{
	struct interval shown = window_interval(&view->window);

	if (!has_interval(view))
		return;
	interval_pop(view, 0);
	*array_push(&view->intervals) = shown;
}

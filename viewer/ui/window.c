// SPDX-License-Identifier: MIT
#include "viewer/ui/window.h"

#include "viewer/ui/cursor.h"

int window_column(const struct window *window, s64 ns)
{
	if (ns < window->from_ns)
		return -1;
	return MIN((ns - window->from_ns) / window->cell_ns, window->columns);
}

/* Both grids are of powers of two, so the coarser is on the finer too. */
static void snap(struct view *view, struct window *window)
{
	index_snap(view->index, window);
	if (view->cycles.shown)
		responses_snap(view->cycles.shown, window);
}

/* Returns the shortest window on the index's grid that has all of @interval. */
static struct window cover(struct view *view, struct interval interval)
{
	struct window window = { .columns = view->window.columns };
	s64 length = MAX(interval.to_ns - interval.from_ns, 1);

	window.cell_ns = (length - 1) / window.columns;
	do {
		window.from_ns = interval.from_ns;
		window.cell_ns++;
		snap(view, &window);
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

/*
 * The grid is coarse where the index has not yet been, and each fit widens the
 * window.  So one that has not moved is fitted anew to what was asked for.
 */
static bool is_as_asked(const struct view *view)
{
	return view->window.from_ns == view->asked_window.from_ns &&
	       view->window.cell_ns == view->asked_window.cell_ns;
}

static void fit_to(struct view *view, struct interval interval)
{
	view->asked = interval;
	view->asked_window = view->window = cover(view, interval);
}

void window_refit(struct view *view)
{
	if (view->whole)
		view->window = window_of_log(view);
	else if (is_as_asked(view))
		fit_to(view, view->asked);
	else
		snap(view, &view->window);
}

void window_show(struct view *view, struct interval interval)
{
	s64 end_ns = model_end_ns(view->model);

	view->whole = interval.from_ns <= 0 && interval.to_ns >= end_ns;
	interval.from_ns = MAX(interval.from_ns, 0);
	interval.to_ns = MIN(interval.to_ns, 2 * end_ns + 1);
	if (view->whole)
		view->window = window_of_log(view);
	else
		fit_to(view, interval);
}

void window_resize(struct view *view, unsigned int columns)
{
	struct interval shown = window_interval(&view->window);

	if (columns == view->window.columns)
		return;
	view->window.columns = columns;
	if (view->whole)
		view->window = window_of_log(view);
	else
		fit_to(view, is_as_asked(view) ? view->asked : shown);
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
	snap(view, window);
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

void window_go_to(struct view *view, struct interval interval)
{
	view->tailing = false;
	window_show(view, interval);
	cursor_into_window(view);
}

void window_push(struct view *view, int unused)
{
	*array_push(&view->intervals) = window_interval(&view->window);
}

static bool has_interval(struct view *view)
{
	if (!view->intervals.count)
		view_say(view, "No interval has been pushed");
	return view->intervals.count;
}

void window_pop(struct view *view, int unused)
{
	if (has_interval(view))
		window_go_to(view, view->intervals.at[--view->intervals.count]);
}

void window_exchange(struct view *view, int unused)
{
	struct interval shown = window_interval(&view->window);

	if (!has_interval(view))
		return;
	window_pop(view, 0);
	*array_push(&view->intervals) = shown;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/cursor.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/window.h"

#define WHEEL_LINES 3

static bool is_in(struct rect rect, struct input input)
{
	return rect_contains(rect, input.x, input.y);
}

static int column_of(const struct view *view, struct input input)
{
	int column = input.x - view->layout.bars.x;

	return MAX(MIN(column, (int)view->window.columns - 1), 0);
}

static void turn_wheel(struct view *view, struct input input)
{
	int down = input.key == K_WHEEL_DOWN ? 1 : -1;
	s64 ns = window_time(&view->window, column_of(view, input));

	if (is_in(view->layout.pane, input)) {
		pane_move(view, down * WHEEL_LINES);
	} else if (is_in(view->layout.labels, input)) {
		rows_move(view, down * WHEEL_LINES);
	} else if (input.y < view->layout.key.y) {
		ns = MAX(MIN(ns, model_end_ns(view->model)), 0);
		window_zoom_about(view, ns, -down);
		cursor_into_window(view);
	}
}

static void press_row(struct view *view, struct input input)
{
	int line = rows_line_at(view, input.y - view->layout.bars.y);
	bool again = line == rows_selected_line(view);

	view->panes.focused = false;
	if (line >= 0)
		rows_select_node(view, view->rows.lines.at[line]);
	if (is_in(view->layout.bars, input)) {
		view->drag_column = column_of(view, input);
		cursor_to_column(view, view->drag_column);
	} else if (line >= 0 && again) {
		rows_toggle(view, 0);
	}
}

static void press(struct view *view, struct input input)
{
	const struct screen_layout *layout = &view->layout;
	struct window log;

	if (is_in(layout->pane, input)) {
		pane_choose(view,
			    input.y - layout->pane.y + view->panes.scroll);
	} else if (is_in(layout->tabs, input)) {
		if (pane_of_tab(view, input.x))
			pane_toggle(view, pane_of_tab(view, input.x));
	} else if (is_in(layout->bars, input) || is_in(layout->labels, input)) {
		press_row(view, input);
	} else if (is_in(layout->overview, input)) {
		log = window_of_log(view);
		cursor_remember(view);
		cursor_to_time(view, window_time(&log, column_of(view, input)));
	}
}

static void release(struct view *view, struct input input)
{
	int column = column_of(view, input);
	s64 anchor_ns = view->cursor.ns;

	if (view->drag_column >= 0 && view->drag_column != column) {
		cursor_to_column(view, column);
		view->selection =
			(struct selection){ anchor_ns, view->cursor.ns };
	}
	view->drag_column = -1;
}

void mouse_dispatch(struct view *view, struct input input)
{
	if (input.key == K_PRESS)
		press(view, input);
	else if (input.key == K_RELEASE)
		release(view, input);
	else
		turn_wheel(view, input);
}

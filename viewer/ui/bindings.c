// SPDX-License-Identifier: MIT
#include "viewer/ui/cursor.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/query.h"
#include "viewer/ui/search.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/tail_pane.h"
#include "viewer/ui/why.h"
#include "viewer/ui/window.h"

static void move(struct view *view, int lines)
{
	if (view->panes.focused)
		pane_move(view, lines);
	else
		rows_move(view, lines);
}

static void move_page(struct view *view, int direction)
{
	const struct screen_layout *layout = &view->layout;
	struct rect area = view->panes.focused ? layout->pane : layout->bars;

	move(view, direction * MAX(area.height - 1, 1));
}

static void enter(struct view *view, int unused)
{
	if (view->panes.focused)
		pane_choose(view, view->panes.line);
	else
		rows_toggle(view, 0);
}

static void mark(struct view *view, int unused)
{
	if (view->panes.focused && view->panes.shown == &display_pane)
		enter(view, 0);
	else
		selection_mark(view, 0);
}

static void escape(struct view *view, int unused)
{
	if (view->panes.focused) {
		pane_leave(view);
	} else if (view->query) {
		query_free(view->query);
		view->query = NULL;
	} else if (view->selection.anchor_ns != NO_TIME) {
		view->selection = (struct selection){ NO_TIME, NO_TIME };
	} else {
		view->rows.filter[0] = '\0';
		rows_list(view);
	}
}

static void quit(struct view *view, int unused)
{
	if (view->panes.shown == &help_pane)
		pane_leave(view);
	else
		view->quit = true;
}

static enum urgency when(bool condition, enum urgency urgency)
{
	return condition ? urgency : HINT_NEVER;
}

static enum urgency always(struct view *view)
{
	return HINT_ALWAYS;
}

static enum urgency usually(struct view *view)
{
	return when(!view->panes.focused, HINT_USUAL);
}

static enum urgency if_room(struct view *view)
{
	return when(!view->panes.focused, HINT_IF_ROOM);
}

static enum urgency in_pane(struct view *view)
{
	return when(view->panes.focused, HINT_NOW);
}

static enum urgency out_of_pane(struct view *view)
{
	return when(!view->panes.focused, HINT_NOW);
}

static enum urgency if_zoomed(struct view *view)
{
	return when(!view->whole, if_room(view));
}

static enum urgency if_paused(struct view *view)
{
	return when(view_is_live(view) && !view->tailing, HINT_NOW);
}

static enum urgency if_selected(struct view *view)
{
	return when(view->selection.anchor_ns != NO_TIME, HINT_NOW);
}

static enum urgency if_selecting(struct view *view)
{
	return if_selected(view) && view->selection.end_ns == NO_TIME ?
		       HINT_NOW :
		       if_room(view);
}

static enum urgency if_pushed(struct view *view)
{
	return when(view->intervals.count, HINT_NOW);
}

static enum urgency if_searching(struct view *view)
{
	return view->query ? HINT_NOW : usually(view);
}

static enum urgency if_linked(struct view *view)
{
	struct event_search search;
	u64 seq = view->cursor.seq;

	return when(seq != NO_SEQ &&
			    (index_link(view->index, seq, false, &search) ||
			     index_link(view->index, seq, true, &search)),
		    usually(view));
}

static enum urgency if_explaining(struct view *view)
{
	return view->panes.shown == &why_pane ? HINT_NOW : usually(view);
}

static enum urgency if_late(struct view *view)
{
	if (view->cycles.shown && !view->panes.focused)
		array_for_each(thread, &view->cycles.shown->threads)
			if (thread->is_judged && thread->late)
				return HINT_NOW;
	return HINT_NEVER;
}

static enum urgency if_jumped(struct view *view)
{
	return when(view->jumps.count, if_room(view));
}

static enum urgency if_choosing(struct view *view)
{
	const struct pane *pane = view->panes.shown;

	return when(view->panes.focused && pane->choose && !pane->move,
		    HINT_NOW);
}

static enum urgency if_hidden(struct view *view)
{
	return when(view->rows.hidden_count, HINT_NOW);
}

static enum urgency if_longer(struct view *view)
{
	return when(view->panes.shown && !view->panes.focused &&
			    view->panes.length > view->layout.pane.height,
		    HINT_NOW);
}

static enum urgency if_qualified(struct view *view)
{
	const struct event *event = view_event(view);

	return when(event && event->record.id == EV_USER, if_room(view));
}

static enum urgency if_in_mode(struct view *view)
{
	return when(view->panes.focused || view->query || if_selected(view) ||
			    *view->rows.filter,
		    HINT_NOW);
}

#define GROUP(title)          \
	{                     \
		.help = title \
	}
#define HINT(text, test) .hint = text, .urgency = test

/* clang-format off */
const struct binding bindings[] = {
	GROUP("Time"),
	{ "Zoom in / out about the cursor",
	  { '+', '=' }, { '-' }, window_zoom, HINT("zoom", usually) },
	{ "Move the cursor a column right / left",
	  { K_RIGHT, 'l' }, { K_LEFT, 'h' }, cursor_step_column,
	  HINT("move", usually) },
	{ "Pan right / left by half a window",
	  { 'L', '>' }, { 'H', '<' }, cursor_pan, HINT("pan", if_zoomed) },
	{ "Show the whole log",
	  { 'a' }, .run = window_whole, HINT("all", if_zoomed) },
	{ "Go to the log's end, and follow a live one / to its start",
	  { K_END, '$', 'G' }, { K_HOME, '0' }, cursor_to_end,
	  HINT("follow/start", if_paused) },
	{ "Go to a time",
	  { 'g' }, .run = cursor_ask_time },

	GROUP("Why"),
	{ "Explain the selection, or the cycle at the cursor",
	  { 'w' }, .run = why_explain, HINT("why", usually) },
	{ "Explain the next-worst cycle / the one before",
	  { 'W' }, { 'E' }, why_step, HINT("worst", if_explaining) },
	{ "Explain the next / previous late cycle, in time",
	  { 't' }, { 'T' }, why_step_late, HINT("late", if_late) },

	GROUP("Events"),
	{ "Next / previous event in the row, or match of the search",
	  { 'n' }, { 'p', 'N' }, cursor_step_in_row, HINT("event", if_searching) },
	{ "Next / previous event of the same kind",
	  { 's' }, { 'S' }, .run = cursor_step_same_kind },
	{ "Next / previous event anywhere",
	  { '.' }, { ',' }, .run = cursor_step_anywhere },
	{ "Search by event, task, number, field or duration",
	  { '/' }, .run = search_ask, HINT("search", usually) },
	{ "Follow to the effect (wakee, receiver, child) / the cause",
	  { 'e' }, { 'c' }, cursor_follow_link, HINT("effect/cause", if_linked) },
	{ "Go back to before the last jump",
	  { 'b', K_BACKSPACE }, .run = cursor_back, HINT("back", if_jumped) },

	GROUP("Intervals"),
	{ "Start or end a selection",
	  { 'm', ' ' }, .run = mark, HINT("mark", if_selecting) },
	{ "Push the window; zoom to the selection, or to the bar",
	  { 'z' }, .run = selection_zoom, HINT("zoom to it", if_selected) },
	{ "Push the window's interval",
	  { '[' }, .run = window_push },
	{ "Pop an interval, and show it",
	  { ']' }, .run = window_pop, HINT("pop", if_pushed) },
	{ "Exchange the window's interval with the last pushed",
	  { '\\' }, .run = window_exchange },

	GROUP("Rows"),
	{ "Down / up, among the rows or in the pane",
	  { K_DOWN, 'j' }, { K_UP, 'k' }, move, HINT("move", in_pane) },
	{ "The same by a page",
	  { K_PAGE_DOWN, CONTROL('F') }, { K_PAGE_UP, CONTROL('B') },
	  .run = move_page },
	{ "Open or close the row; in a pane, act on the line",
	  { K_ENTER }, .run = enter, HINT("choose", if_choosing) },
	{ "Change view: CPUs and tasks, CPU view, context view",
	  { 'v' }, .run = rows_next_perspective, HINT("view", if_room) },
	{ "Sort by the next / previous order",
	  { 'o' }, { 'O' }, .run = rows_next_order },
	{ "Filter rows by name",
	  { 'f' }, .run = rows_ask_filter, HINT("filter", if_room) },
	{ "Pin the row to the top, or unpin it",
	  { 'P' }, .run = rows_pin },
	{ "Hide the row",
	  { 'x' }, .run = rows_hide },
	{ "Show the hidden rows again",
	  { 'X' }, .run = rows_unhide, HINT("unhide", if_hidden) },

	GROUP("Panes"),
	{ "Event inspector; again, no pane",
	  { '1', 'i' }, .pane = &inspector_pane },
	{ "Event list",
	  { '2' }, .pane = &events_pane },
	{ "Scheduler summary of the selection, or of the window",
	  { '3' }, .pane = &summary_pane },
	{ "Legend of states and glyphs",
	  { '4' }, .pane = &legend_pane },
	{ "Choose the events and states to display",
	  { '5' }, .pane = &display_pane },
	{ "The last explanation",
	  { '6' }, .pane = &why_pane },
	{ "The tail: the late cycles by cause",
	  { '7' }, .pane = &tail_pane },
	{ "Enlarge the pane and move in it, or leave it",
	  { K_TAB }, .run = pane_focus, HINT("more", if_longer) },
	{ "Show qualifiers in hex, decimal, octal or ASCII",
	  { 'r' }, .run = inspector_next_radix, HINT("radix", if_qualified) },

	GROUP("General"),
	{ "Leave the pane, or end the search, selection or filter",
	  { K_ESCAPE }, .run = escape, HINT("done", if_in_mode) },
	{ "Help",
	  { '?' }, .pane = &help_pane, HINT("help", always) },
	{ "Quit",
	  { 'q' }, .run = quit, HINT("quit", out_of_pane) },
};
/* clang-format on */

const size_t binding_count = ARRAY_SIZE(bindings);

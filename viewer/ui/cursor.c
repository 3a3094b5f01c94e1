// SPDX-License-Identifier: MIT
#include "viewer/ui/cursor.h"

#include <errno.h>

#include "viewer/ui/event_glyphs.h"
#include "viewer/ui/search.h"
#include "viewer/ui/window.h"

static void place(struct view *view, s64 ns, u64 seq)
{
	view->cursor.ns = MAX(MIN(ns, model_end_ns(view->model)), 0);
	view->cursor.seq = seq;
	view->tailing = false;
	window_reveal(view, view->cursor.ns);
}

void cursor_to_time(struct view *view, s64 ns)
{
	place(view, ns, NO_SEQ);
}

static void place_on_event(struct view *view, u64 seq)
{
	const struct event *event = index_event(view->index, seq);

	if (event)
		place(view, event->record.ns, seq);
}

void cursor_to_event(struct view *view, u64 seq)
{
	const struct event *event = index_event(view->index, seq);

	if (!event)
		return;
	rows_follow_event(view, event);
	place_on_event(view, seq);
}

static bool lasted(const struct event *event, void *duration_ns)
{
	return event->duration_ns == *(s64 *)duration_ns;
}

void cursor_to_column(struct view *view, int column)
{
	s64 ns = window_time(&view->window, column);
	struct event_search search = { .seq = index_seq_at(view->index, ns) };
	const struct strip *strip;
	struct record_set kinds = { 0 };
	struct row row;
	s64 longest;

	cursor_to_time(view, ns);
	strip = viewport_selected(view);
	if (!strip || view->cursor.ns != ns)
		return;
	if (strip->glyph_ids[column] == LONG_GLYPH_ID) {
		longest = strip->interrupts[column].high;
		record_set_add(&kinds, EV_INTREXIT);
		search.accept = lasted;
		search.arg = &longest;
	} else if (strip->glyph_ids[column]) {
		record_set_add(&kinds, strip->glyph_ids[column]);
	} else {
		kinds = rows_node_kinds(view, strip->node);
		if (!record_sets_intersect(&kinds, &strip->cells[column].kinds))
			return;
	}
	row = strip->node->row;
	search.row = &row;
	search.kinds = &kinds;
	if (search_run(view, &search) == SEARCH_FOUND)
		place_on_event(view, search.seq);
}

void cursor_start_at(struct view *view, s64 ns)
{
	const struct row_node *node = rows_selected(view);
	struct event_search search = {
		.seq = index_seq_at(view->index, ns),
		.row = node ? &node->row : NULL,
		.kinds = &view->shown,
	};
	const struct event *event = NULL;

	cursor_to_time(view, ns);
	if (index_search(view->index, &search, NSEC_PER_SEC / 4) ==
	    SEARCH_FOUND)
		event = index_event(view->index, search.seq);
	if (event && event->record.ns < window_interval(&view->window).to_ns)
		place_on_event(view, search.seq);
}

void cursor_into_window(struct view *view)
{
	const struct window *window = &view->window;
	int column = window_column(window, view->cursor.ns);

	if (column < 0 || column >= window->columns)
		cursor_to_time(view, window_time(window, window->columns / 2));
}

void cursor_to_tail(struct view *view)
{
	u64 events = view->status.events;

	place(view, view->status.indexed_ns, events ? events - 1 : NO_SEQ);
	view->tailing = true;
}

void cursor_step_column(struct view *view, int direction)
{
	const struct window *window = &view->window;
	int column = window_column(window, view->cursor.ns) + direction;
	s64 ns = window_time(window, column);

	if (ns + window->cell_ns <= 0 || ns > model_end_ns(view->model))
		return;
	if (column < 0 || column >= window->columns)
		window_shift(view, direction * (1 + (int)window->columns / 8));
	cursor_to_column(view, window_column(window, ns));
}

void cursor_pan(struct view *view, int direction)
{
	s64 before = view->window.from_ns;

	window_shift(view, direction * (1 + (int)view->window.columns / 2));
	if (view->window.from_ns != before)
		cursor_to_time(view,
			       view->cursor.ns + view->window.from_ns - before);
	else if (view->whole)
		view_say(view, "The whole log is in view: zoom in first");
	else
		view_say(view, "At the log's %s",
			 direction > 0 ? "end" : "start");
}

void cursor_remember(struct view *view)
{
	*array_push(&view->jumps) = view->cursor;
}

void cursor_back(struct view *view, int unused)
{
	struct cursor before;

	if (!view->jumps.count) {
		view_say(view, "No jump to go back from");
		return;
	}
	before = view->jumps.at[--view->jumps.count];
	rows_select_node(view, before.node);
	place(view, before.ns, before.seq);
}

void cursor_to_end(struct view *view, int direction)
{
	cursor_remember(view);
	if (direction > 0 && view_is_live(view))
		cursor_to_tail(view);
	else
		cursor_to_time(view, direction > 0 ? END_OF_TIME : 0);
}

static int go_to_time(struct view *view, const char *text, struct error *err)
{
	s64 end_ns = model_end_ns(view->model);
	s64 ns;
	int ret = model_parse_time(view->model, text, &ns, err);

	if (ret < 0)
		return ret;
	if (ns < 0 || ns > end_ns)
		return error_set(err, -ERANGE, "the log runs from 0 to %s s",
				 SECONDS(end_ns, 6));
	cursor_remember(view);
	cursor_to_time(view, ns);
	return 0;
}

void cursor_ask_time(struct view *view, int unused)
{
	static const struct question question = {
		"Go to time", "seconds, or @seconds of CLOCK_MONOTONIC",
		go_to_time
	};

	view_ask(view, &question, "");
}

bool cursor_search_from(struct view *view, int direction,
			struct event_search *search)
{
	u64 seq = view->cursor.seq;

	if (seq == NO_SEQ)
		seq = index_seq_at(view->index, view->cursor.ns);
	else if (direction > 0)
		seq++;
	search->backward = direction < 0;
	search->seq = seq - search->backward;
	return seq || !search->backward;
}

static void step(struct view *view, int direction, struct event_search *search,
		 const char *what)
{
	enum search_result result = SEARCH_NONE;

	if (cursor_search_from(view, direction, search))
		result = search_run(view, search);
	if (result == SEARCH_FOUND)
		cursor_to_event(view, search->seq);
	else if (result == SEARCH_NONE)
		view_say(view, "No %s %s", direction > 0 ? "later" : "earlier",
			 what);
}

void cursor_step_in_row(struct view *view, int direction)
{
	const struct row_node *node = rows_selected(view);
	struct record_set kinds;
	struct row row;

	if (view->query) {
		search_again(view, direction);
	} else if (node) {
		row = node->row;
		kinds = rows_node_kinds(view, node);
		step(view, direction,
		     &(struct event_search){ .row = &row, .kinds = &kinds },
		     "event in this row");
	}
}

static const struct event *need_event(struct view *view)
{
	const struct event *event = view_event(view);

	if (!event)
		view_say(view, "The cursor is not on an event");
	return event;
}

void cursor_step_same_kind(struct view *view, int direction)
{
	const struct event *event = need_event(view);
	struct record_set kinds = { 0 };

	if (!event)
		return;
	record_set_add(&kinds, event->record.id);
	step(view, direction, &(struct event_search){ .kinds = &kinds },
	     "event of this kind");
}

void cursor_step_anywhere(struct view *view, int direction)
{
	step(view, direction, &(struct event_search){ .kinds = &view->shown },
	     "event");
}

void cursor_follow_link(struct view *view, int direction)
{
	const char *what = direction > 0 ? "effect" : "cause";
	enum search_result result;
	struct event_search search;

	if (!need_event(view))
		return;
	if (!index_link(view->index, view->cursor.seq, direction > 0,
			&search)) {
		view_say(view, "This event has no %s to follow", what);
		return;
	}
	result = search_run(view, &search);
	if (result == SEARCH_NONE)
		view_say(view, "Its %s is not in the log", what);
	if (result != SEARCH_FOUND)
		return;
	cursor_remember(view);
	place_on_event(view, search.seq);
	rows_select_actor(view, view_event(view));
}

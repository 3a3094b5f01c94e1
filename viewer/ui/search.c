// SPDX-License-Identifier: MIT
#include "viewer/ui/search.h"

#include "viewer/ui/cursor.h"
#include "viewer/ui/query.h"
#include "viewer/ui/status.h"
#include "viewer/ui/terminal.h"

#define SLICE_NS (25 * NSEC_PER_MSEC)

static bool cancelled(struct view *view, u64 seq)
{
	bool cancel = terminal_cancelled();

	view_say(view, "Searching at event %s of %s; Esc cancels", GROUPED(seq),
		 GROUPED(index_status(view->index).events));
	status_draw(view);
	terminal_show(&view->canvas);
	view_say(view, "%s", cancel ? "Search cancelled" : "");
	return cancel;
}

/* What is not indexed yet may have a match, so a search indexes on. */
static bool index_further(struct view *view, struct event_search *search)
{
	struct index_status status = index_status(view->index);

	if (search->backward || status.done)
		return false;
	search->seq = MAX(search->seq, status.events);
	if (file_watch_work(view, SLICE_NS) <= 0)
		return false;
	view_update(view, &view->message);
	return true;
}

enum search_result search_run(struct view *view, struct event_search *search)
{
	for (;;) {
		enum search_result result =
			index_search(view->index, search, SLICE_NS);

		if (result == SEARCH_FOUND ||
		    (result == SEARCH_NONE && !index_further(view, search)))
			return result;
		if (cancelled(view, search->seq))
			return SEARCH_UNFINISHED;
	}
}

static enum search_result wrap_round(struct view *view,
				     struct event_search *search)
{
	enum search_result result;

	search->seq = search->backward ? view->status.events - 1 : 0;
	result = view->status.events ? search_run(view, search) : SEARCH_NONE;
	if (result == SEARCH_FOUND)
		view_say(view, "The search went on from the log's %s",
			 search->backward ? "end" : "start");
	return result;
}

void search_again(struct view *view, int direction)
{
	struct event_search search = query_search(view->query);
	enum search_result result = SEARCH_NONE;

	if (cursor_search_from(view, direction, &search))
		result = search_run(view, &search);
	if (result == SEARCH_NONE)
		result = wrap_round(view, &search);
	if (result == SEARCH_NONE)
		view_say(view, "No event matches %s", query_text(view->query));
	if (result != SEARCH_FOUND)
		return;
	cursor_remember(view);
	cursor_to_event(view, search.seq);
}

static int go_to_number(struct view *view, u64 seq)
{
	struct event_search search = { .seq = seq };
	enum search_result result = search_run(view, &search);

	if (result == SEARCH_NONE)
		view_say(view, "The log has only %s events, counted from 0",
			 GROUPED(index_status(view->index).events));
	if (result == SEARCH_FOUND) {
		cursor_remember(view);
		cursor_to_event(view, seq);
	}
	return 0;
}

static int start_search(struct view *view, const char *text, struct error *err)
{
	const char *start = text + strspn(text, " ");
	struct query *query = NULL;
	int ret = 0;
	u64 seq;

	if (*start == '#' && query_parse_whole(start + 1, &seq))
		return go_to_number(view, seq);
	if (*start)
		ret = query_parse(view->model, view->symbols, text, &query,
				  err);
	if (ret < 0)
		return ret;
	query_free(view->query);
	view->query = query;
	if (query)
		search_again(view, 1);
	return 0;
}

void search_ask(struct view *view, int unused)
{
	static const struct question question = {
		"Search", "sigsend   victim   #48211   id=7 cpu=1   >5ms",
		start_search
	};

	view_ask(view, &question, "");
}

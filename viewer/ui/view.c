// SPDX-License-Identifier: MIT
#include "viewer/ui/view.h"

#include <errno.h>
#include <stdarg.h>

#include "viewer/ui/cursor.h"
#include "viewer/ui/query.h"
#include "viewer/ui/screen.h"
#include "viewer/ui/tail_pane.h"
#include "viewer/ui/why.h"
#include "viewer/ui/window.h"

#define AROUND_TRIGGER_NS (100 * NSEC_PER_MSEC)

static void show_usual_events(struct view *view)
{
	for (int id = 0; id < RECORD_IDS; id++)
		if (id != EV_INTREXIT)
			record_set_add(&view->shown, id);
}

int view_open(struct view *view, const struct ui_options *options,
	      struct error *err)
{
	int ret;

	*view = (struct view){
		.options = options,
		.whole = true,
		.tailing = options->follow,
		.cursor = { .seq = NO_SEQ, .node = NO_NODE },
		.has_moved = options->thread,
		.selection = { NO_TIME, NO_TIME },
		.panes.shown = &inspector_pane,
		.drag_column = -1,
	};
	view->canvas.ascii = !canvas_set_locale() || options->ascii;
	view->scratch.ascii = view->canvas.ascii;
	show_usual_events(view);
	ret = rows_init(&view->rows, options->cpus, err);
	if (ret < 0)
		return ret;
	ret = model_open(options->file, options->follow, &view->model, err);
	if (ret < 0) {
		rows_free(&view->rows);
		return ret;
	}
	view->symbols = symbols_open(model_log(view->model), options->sysroot);
	view->index = index_open(view->model, options->index_source);
	file_watch_start(view);
	return 0;
}

void view_close(struct view *view)
{
	why_close(view);
	tail_pane_close(view);
	cycles_close(&view->cycles);
	query_free(view->query);
	panes_free(&view->panes);
	viewport_free(&view->viewport);
	rows_free(&view->rows);
	canvas_free(&view->canvas);
	text_free(&view->scratch);
	free(view->intervals.at);
	free(view->jumps.at);
	index_close(view->index);
	symbols_close(view->symbols);
	model_close(view->model);
	view->index = NULL;
}

static int seek_wanted_thread(struct view *view, struct error *err)
{
	const char *thread = view->wanted_thread;

	if (!thread || rows_select_thread(view, thread)) {
		view->wanted_thread = NULL;
		return 0;
	}
	if (!view->settled)
		return 0;
	view->wanted_thread = NULL;
	return error_set(err, -ESRCH, "no thread \"%s\" in %s", thread,
			 view->options->path);
}

/* Only the cycles tell which of the threads with that name is the loop. */
static void leave_namesake(struct view *view)
{
	u32 node = view->cursor.node;

	if (!view->may_be_on_namesake || !view->cycles.shown)
		return;
	view->may_be_on_namesake = false;
	rows_select_thread(view, view->options->thread);
	view->wants_first_event |= node != view->cursor.node &&
				   !view->tailing &&
				   model_trigger_ns(view->model) == NO_TIME;
}

static bool window_is_indexed(const struct view *view)
{
	return view->status.done ||
	       (!view->wanted_thread &&
		view->status.indexed_ns >=
			window_interval(&view->window).to_ns);
}

/* Where the cursor starts must not depend on how far the index had got. */
static void seek_first_event(struct view *view)
{
	cursor_start_at(view, view->whole ? 0 : view->asked.from_ns);
	view->wants_first_event =
		!window_is_indexed(view) &&
		(view->wanted_thread || view->cursor.seq == NO_SEQ);
}

int view_update(struct view *view, struct error *err)
{
	struct index_status status = index_status(view->index);
	bool grew = status.events != view->status.events ||
		    status.indexed_ns != view->status.indexed_ns ||
		    status.revised != view->status.revised;
	u32 node = view->cursor.node;
	int ret;

	view->status = status;
	view->settled = status.done && !view_is_live(view);
	view->revision += grew || !view->revision;
	rows_update(view);
	/* Another row has come first, and a snapshot alone has a better place to start. */
	if (!view->has_moved && !view->tailing && node != NO_NODE &&
	    node != view->cursor.node &&
	    model_trigger_ns(view->model) == NO_TIME)
		view->wants_first_event = true;
	screen_lay_out(view);
	window_refit(view);
	if (view->tailing)
		cursor_to_tail(view);
	ret = seek_wanted_thread(view, err);
	leave_namesake(view);
	if (view->wants_first_event && window_is_indexed(view))
		seek_first_event(view);
	return ret;
}

/* A flight recorder's snapshot opens on the moments around its trigger. */
static int start_at_trigger(struct view *view, s64 ns, struct error *err)
{
	struct record_set triggers = {};
	struct event_search search = { .kinds = &triggers };
	int ret = 1;

	while (ret > 0 &&
	       index_status(view->index).indexed_ns <= ns + AROUND_TRIGGER_NS &&
	       !index_status(view->index).done)
		ret = file_watch_work(view, AROUND_TRIGGER_NS);
	ret = view_update(view, err);
	window_show(view, (struct interval){ ns - AROUND_TRIGGER_NS,
					     ns + AROUND_TRIGGER_NS });
	cursor_to_time(view, ns);
	search.seq = index_seq_at(view->index, ns);
	record_set_add(&triggers, EV_TRIGGER);
	if (index_search(view->index, &search, NSEC_PER_SEC) == SEARCH_FOUND)
		cursor_to_event(view, search.seq);
	rows_keep_first(view);
	return ret;
}

int view_start(struct view *view, struct error *err)
{
	const struct ui_options *options = view->options;
	s64 trigger_ns = model_trigger_ns(view->model);
	s64 end_ns = model_end_ns(view->model);
	struct interval first = { 0, end_ns };
	int ret;

	ret = model_parse_time(view->model, options->from, &first.from_ns, err) ?:
		      model_parse_time(view->model, options->to, &first.to_ns,
				       err);
	if (ret < 0)
		return ret;
	if (first.from_ns > end_ns)
		return error_set(err, -ERANGE,
				 "--from %s is after the log's end, at %s s",
				 options->from, SECONDS(end_ns, 6));
	if (first.from_ns > first.to_ns)
		return error_set(err, -ERANGE, "--to %s is before %s",
				 options->to,
				 options->from ? "--from" : "the log's start");

	view->wanted_thread = options->thread;
	view->may_be_on_namesake = options->thread;
	if (trigger_ns != NO_TIME && !options->from && !options->to &&
	    !view->tailing)
		return start_at_trigger(view, trigger_ns, err);
	ret = view_update(view, err);
	if (options->from || options->to) {
		view->tailing = false;
		window_show(view, first);
	}
	if (view->tailing)
		cursor_to_tail(view);
	else
		seek_first_event(view);
	return ret;
}

void view_say(struct view *view, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(view->message.text, sizeof(view->message.text), format, args);
	va_end(args);
}

void view_ask(struct view *view, const struct question *question,
	      const char *text)
{
	view->question = question;
	prompt_set(&view->prompt, text);
}

struct text *view_text(struct view *view)
{
	text_clear(&view->scratch);
	return &view->scratch;
}

const struct event *view_event(struct view *view)
{
	if (view->cursor.seq == NO_SEQ)
		return NULL;
	return index_event(view->index, view->cursor.seq);
}

bool view_is_live(const struct view *view)
{
	return view->options->follow && !view->watch.writer_gone &&
	       !index_status(view->index).failed &&
	       log_status(model_log(view->model)).cut;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/reload.h"

#include <errno.h>

#include "lib/log/change.h"
#include "viewer/ui/cursor.h"
#include "viewer/ui/terminal.h"
#include "viewer/ui/window.h"

#define PAUSE_MS 250
/* A file that keeps growing for so many pauses is opened as it is. */
#define MOST_PAUSES 8

int reload_quietly(struct view *view, struct ui_options *options,
		   struct error *err)
{
	/* If a new index has gone bad, its disk is at fault, so memory is used next. */
	options->index_source = index_status(view->index).cached ?
					INDEX_REBUILT :
					INDEX_IN_MEMORY;
	/* A recorder that has gone cannot be seen to go a second time. */
	options->follow &= options->spool || !view->watch.writer_gone;
	view_close(view);
	return view_open(view, options, err);
}

static void show_notice(const struct ui_options *options, const char *now)
{
	struct canvas canvas = { .ascii = options->ascii };
	struct pen pen;
	char *notice = new_string(
		"%s was truncated or overwritten, and the log that was open is gone. %s",
		options->path, now);

	terminal_fit(&canvas);
	pen = pen_in(&canvas, (struct rect){ 1, 1, MAX(canvas.width - 2, 1),
					     MAX(canvas.height - 1, 0) });
	pen.style = STYLE(INK_READY, BOLD);
	pen_wrap(&pen, notice);
	terminal_show(&canvas);
	canvas_free(&canvas);
	free(notice);
}

/* Returns false if the user quits. */
static bool pause_for_keys(void)
{
	s64 due_ns = index_now_ns() + PAUSE_MS * NSEC_PER_MSEC, left_ns;

	while ((left_ns = due_ns - index_now_ns()) > 0) {
		int key = terminal_read(left_ns / NSEC_PER_MSEC + 1).key;

		if (key == 'q' || key == CONTROL('C'))
			return false;
	}
	return true;
}

static off_t size_of(const char *file)
{
	struct stat status;

	return stat(file, &status) ? -1 : status.st_size;
}

/* A copy that is under way would open as a log that is cut short. */
static int open_new_log(struct view *view, const struct ui_options *options,
			struct error *err)
{
	struct error now = { "Reading what it holds now." };

	for (int pauses = 1;; pauses++) {
		off_t size = size_of(options->file);

		show_notice(options, now.text);
		if (!pause_for_keys())
			return error_set(err, -ESTALE,
					 "%s was truncated or overwritten",
					 options->path);
		if (size != size_of(options->file) && !options->follow &&
		    pauses < MOST_PAUSES)
			continue;
		if (!view_open(view, options, err))
			return 0;
		error_set(&now, 0, "Now %s. Waiting for a log there; q quits.",
			  err->text);
	}
}

/* The command line's times and thread may not be in the log any more. */
static void start_again(struct view *view, struct ui_options *options,
			s64 work_ns)
{
	options->from = options->to = NULL;
	file_watch_work(view, work_ns);
	terminal_fit(&view->canvas);
	view_start(view, &(struct error){});
}

static int reload_log(struct view *view, struct ui_options *options,
		      s64 work_ns, struct error *err)
{
	int ret;

	view_close(view);
	options->index_source = MAX(options->index_source, INDEX_REBUILT);
	options->reloaded = true;
	ret = open_new_log(view, options, err);
	if (ret < 0)
		return ret;
	start_again(view, options, work_ns);
	view_say(
		view,
		"The file was truncated or overwritten; this is what it holds now");
	return 0;
}

int reload_view(struct view *view, struct ui_options *options, s64 work_ns,
		struct error *err)
{
	struct interval shown = window_interval(&view->window);
	bool whole = view->whole, tailing = view->tailing;
	s64 cursor_ns = view->cursor.ns;
	int ret;

	if (log_has_changed(model_log(view->model)))
		return reload_log(view, options, work_ns, err);
	ret = reload_quietly(view, options, err);
	if (ret < 0)
		return ret;
	start_again(view, options, work_ns);
	view->tailing = tailing;
	if (!whole)
		window_show(view, shown);
	if (!tailing)
		cursor_to_time(view, cursor_ns);
	view_say(view, "The log's index was damaged, and is made anew");
	return 0;
}

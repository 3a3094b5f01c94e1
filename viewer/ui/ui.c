// SPDX-License-Identifier: MIT
#include "viewer/ui/ui.h"

#include <errno.h>
#include <unistd.h>

#include "lib/log/change.h"
#include "viewer/ui/frame.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/reload.h"
#include "viewer/ui/terminal.h"
#include "viewer/ui/why.h"

/* Enough for most logs, which then never show a progress bar. */
#define FIRST_WORK_NS (200 * NSEC_PER_MSEC)
/* The longest that a key waits for the index. */
#define WORK_NS (4 * NSEC_PER_MSEC)
/* Between frames that no key has asked for. */
#define REDRAW_MS 100
/* Between looks at the file, when there is nothing else to do. */
#define LOOK_MS 1000
#define LARGEST_FRAME 1000

static s64 now_ms(void)
{
	return index_now_ns() / NSEC_PER_MSEC;
}

static struct input lend_time_to_why(struct view *view, s64 due)
{
	struct input input = { .key = K_NONE };

	while (input.key == K_NONE && why_is_busy(view) && now_ms() < due) {
		why_work(view);
		input = terminal_read(0);
	}
	return input;
}

/* Lends the index all the time until a key comes or a frame is due. */
static struct input wait_for_input(struct view *view)
{
	s64 due = now_ms() + REDRAW_MS;
	struct input input = { .key = K_NONE };
	bool grew = false;
	int ret = 0;

	if (why_is_busy(view) && view->status.done)
		return lend_time_to_why(view, due);
	if (view->settled)
		return terminal_read(LOOK_MS);
	while (input.key == K_NONE && ret >= 0 && now_ms() < due) {
		input = terminal_read(0);
		if (input.key != K_NONE)
			break;
		ret = source_work(view, WORK_NS);
		grew |= ret != 0;
		if (!ret)
			input = terminal_read(MAX(due - now_ms(), 0));
	}
	if (grew || input.key == K_NONE)
		view_update(view, &view->message);
	return input;
}

/* Returns false, before anything wrong is shown, if the view must be made anew. */
static bool browse_view(struct view *view)
{
	while (!view->quit) {
		terminal_fit(&view->canvas);
		if (!source_holds(view))
			return false;
		frame_draw(view);
		if (index_is_invalid(view->index))
			return false;
		terminal_show(&view->canvas);
		keys_dispatch(view, wait_for_input(view));
	}
	return true;
}

static int browse(struct view *view, struct ui_options *options,
		  struct error *err)
{
	int ret;

	log_on_change(NULL);
	source_work(view, FIRST_WORK_NS);
	ret = terminal_open(err);
	if (ret < 0)
		return ret;
	terminal_fit(&view->canvas);
	ret = view_start(view, err);
	/* A spoilt index may only have hidden the thread that was asked for. */
	if (index_is_invalid(view->index))
		ret = 0;
	while (ret >= 0 && !browse_view(view))
		ret = reload_view(view, options, FIRST_WORK_NS, err);
	terminal_close();
	if (ret < 0 || !*view->source.failure.text)
		return ret;
	*err = view->source.failure;
	return -EIO;
}

static int size_from(const char *variable, int usual)
{
	long size = strtol(getenv(variable) ?: "", NULL, 10);

	return size > 0 ? MIN(size, LARGEST_FRAME) : usual;
}

static int draw_only_frame(struct view *view, struct error *err)
{
	int ret;

	do
		ret = source_work(view, NSEC_PER_SEC);
	while (ret > 0 && !index_status(view->index).done);
	if (ret < 0) {
		*err = view->source.failure;
		return ret;
	}
	canvas_reset(&view->canvas, size_from("COLUMNS", 80),
		     size_from("LINES", 24));
	ret = view_start(view, err);
	if (ret >= 0)
		frame_draw(view);
	return ret;
}

static int print_frame(struct view *view, struct ui_options *options,
		       struct error *err)
{
	int ret = draw_only_frame(view, err);

	while (view->index && index_is_invalid(view->index))
		ret = reopen_view(view, options, err) ?:
			      draw_only_frame(view, err);
	if (ret < 0)
		return ret;
	canvas_print(&view->canvas, stdout);
	if (fflush(stdout) || ferror(stdout))
		return error_set(err, -errno, "cannot print the frame: %m");
	return 0;
}

int ui_run(const struct ui_options *given, struct error *err)
{
	struct ui_options copy = *given, *options = &copy;
	struct view view;
	int ret = view_open(&view, options, err);

	if (ret < 0)
		return ret;
	if (options->keys_from_tty && isatty(STDOUT_FILENO) &&
	    !freopen("/dev/tty", "re", stdin))
		ret = error_set(err, -errno,
				"cannot read keys from /dev/tty: %m");
	else if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		ret = browse(&view, options, err);
	else
		ret = print_frame(&view, options, err);
	if (view.index)
		view_close(&view);
	return ret;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/ui.h"

#include <errno.h>
#include <unistd.h>

#include "viewer/ui/frame.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/terminal.h"
#include "viewer/ui/why.h"

/* Enough for most logs, which then never show a progress bar. */
#define FIRST_WORK_NS (200 * NSEC_PER_MSEC)
/* The longest that a key waits for the index. */
#define WORK_NS (4 * NSEC_PER_MSEC)
/* Between frames that no key has asked for. */
#define REDRAW_MS 100
#define LARGEST_FRAME 1000

static s64 now_ms(void)
{
	return now_ns() / NSEC_PER_MSEC;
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
static struct input wait_for_input(struct view *view, bool *failed)
{
	s64 due = now_ms() + REDRAW_MS;
	struct input input = { .key = K_NONE };
	bool grew = false;
	int ret = 0;

	if (why_is_busy(view) && (view->status.done || *failed))
		return lend_time_to_why(view, due);
	if (*failed || view->settled)
		return terminal_read(WAIT_FOREVER);
	while (input.key == K_NONE && ret >= 0 && now_ms() < due) {
		input = terminal_read(0);
		if (input.key != K_NONE)
			break;
		ret = index_work(view->index, WORK_NS, &view->message);
		grew |= ret > 0;
		if (!ret)
			input = terminal_read(MAX(due - now_ms(), 0));
	}
	*failed = ret < 0;
	if (grew || input.key == K_NONE)
		view_update(view, &view->message);
	return input;
}

static int browse(struct view *view, struct error *err)
{
	bool failed = index_work(view->index, FIRST_WORK_NS, &view->message) <
		      0;
	int ret = terminal_open(err);

	if (ret < 0)
		return ret;
	terminal_fit(&view->canvas);
	ret = view_start(view, err);
	while (ret >= 0 && !view->quit) {
		terminal_fit(&view->canvas);
		frame_draw(view);
		terminal_show(&view->canvas);
		keys_dispatch(view, wait_for_input(view, &failed));
	}
	terminal_close();
	return ret;
}

static int size_from(const char *variable, int usual)
{
	long size = strtol(getenv(variable) ?: "", NULL, 10);

	return size > 0 ? MIN(size, LARGEST_FRAME) : usual;
}

static int print_frame(struct view *view, struct error *err)
{
	int ret;

	do
		ret = index_work(view->index, NSEC_PER_SEC, err);
	while (ret > 0 && !index_status(view->index).done);
	if (ret < 0)
		return ret;
	canvas_reset(&view->canvas, size_from("COLUMNS", 80),
		     size_from("LINES", 24));
	ret = view_start(view, err);
	if (ret < 0)
		return ret;
	frame_draw(view);
	canvas_print(&view->canvas, stdout);
	if (fflush(stdout) || ferror(stdout))
		return error_set(err, -errno, "cannot print the frame: %m");
	return 0;
}

int ui_run(const struct ui_options *options, struct error *err)
{
	struct view view;
	int ret = view_open(&view, options, err);

	if (ret < 0)
		return ret;
	if (options->keys_from_tty && isatty(STDOUT_FILENO) &&
	    !freopen("/dev/tty", "re", stdin))
		ret = error_set(err, -errno,
				"cannot read keys from /dev/tty: %m");
	else if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		ret = browse(&view, err);
	else
		ret = print_frame(&view, err);
	view_close(&view);
	return ret;
}

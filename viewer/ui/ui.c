// SPDX-License-Identifier: MIT
#include "viewer/ui/ui.h"

#include <errno.h>
#include <unistd.h>

#include "lib/log/change.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/reload.h"
#include "viewer/ui/screen.h"
#include "viewer/ui/tail_pane.h"
#include "viewer/ui/terminal.h"
#include "viewer/ui/why.h"

/* This is enough to index most logs, which then never show a progress bar. */
#define FIRST_WORK_NS (200 * NSEC_PER_MSEC)
/* A log with fewer events is scanned too quickly to delay the first screen. */
#define FEW_EVENTS 200000
/* A key waits at most this long for the index. */
#define WORK_NS (4 * NSEC_PER_MSEC)
/* While there is work to do, the screen is redrawn this often without a key. */
#define REDRAW_MS 100
/* When there is no work to do, the file is looked at this often. */
#define LOOK_MS 1000
#define LARGEST_SCREEN 1000

static s64 now_ms(void)
{
	return index_now_ns() / NSEC_PER_MSEC;
}

static bool has_cycle_work(const struct view *view)
{
	return cycles_are_due(view) || why_is_ready(view) ||
	       tail_pane_is_busy(view);
}

/* Does one slice of it.  Returns true if that has changed the screen. */
static bool do_cycle_work(struct view *view)
{
	if (why_is_ready(view)) {
		why_work(view);
		return true;
	}
	if (tail_pane_is_busy(view) && !why_is_busy(view))
		return tail_pane_work(view);
	if (!cycles_are_due(view) || !cycles_work(view))
		return false;
	view_update(view, &view->message);
	return true;
}

/* Builds the index, and then finds the cycles, until a key comes or a redraw is due. */
static struct input wait_for_input(struct view *view)
{
	s64 due = now_ms() + REDRAW_MS;
	struct input input = { .key = K_NONE };
	bool grew = false, changed = false;
	int ret = 0;

	if (view->settled && !has_cycle_work(view))
		return terminal_read(LOOK_MS);
	while (input.key == K_NONE && ret >= 0 && !changed && now_ms() < due) {
		input = terminal_read(0);
		if (input.key != K_NONE)
			break;
		ret = view->settled ? 0 : file_watch_work(view, WORK_NS);
		grew |= ret != 0;
		if (has_cycle_work(view))
			changed = do_cycle_work(view);
		else if (!ret)
			input = terminal_read(MAX(due - now_ms(), 0));
	}
	if (!view->settled && (grew || input.key == K_NONE))
		view_update(view, &view->message);
	return input;
}

/* Returns false, before anything wrong is shown, if the view must be made anew. */
static bool browse_view(struct view *view)
{
	while (!view->quit) {
		terminal_fit(&view->canvas);
		if (!file_watch_check(view))
			return false;
		screen_draw(view);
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
	file_watch_work(view, FIRST_WORK_NS);
	if (index_status(view->index).events < FEW_EVENTS)
		cycles_finish(view);
	ret = terminal_open(err);
	if (ret < 0)
		return ret;
	terminal_fit(&view->canvas);
	ret = view_start(view, err);
	/* An invalid index may only have hidden the thread that was asked for. */
	if (index_is_invalid(view->index))
		ret = 0;
	while (ret >= 0 && !browse_view(view))
		ret = reload_view(view, options, FIRST_WORK_NS, err);
	terminal_close();
	if (ret < 0 || !*view->watch.failure.text)
		return ret;
	*err = view->watch.failure;
	return -EIO;
}

static int size_from(const char *variable, int usual)
{
	long size = strtol(getenv(variable) ?: "", NULL, 10);

	return size > 0 ? MIN(size, LARGEST_SCREEN) : usual;
}

static int draw_once(struct view *view, struct error *err)
{
	int ret;

	do
		ret = file_watch_work(view, NSEC_PER_SEC);
	while (ret > 0 && !index_status(view->index).done);
	if (ret < 0) {
		*err = view->watch.failure;
		return ret;
	}
	cycles_finish(view);
	canvas_reset(&view->canvas, size_from("COLUMNS", 80),
		     size_from("LINES", 24));
	ret = view_start(view, err);
	if (ret >= 0)
		screen_draw(view);
	return ret;
}

static int print_screen(struct view *view, struct ui_options *options,
			struct error *err)
{
	int ret = draw_once(view, err);

	while (view->index && index_is_invalid(view->index))
		ret = reload_quietly(view, options, err) ?:
							   draw_once(view, err);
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
		ret = print_screen(&view, options, err);
	if (view.index)
		view_close(&view);
	return ret;
}

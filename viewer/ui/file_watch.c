// SPDX-License-Identifier: MIT
#include "viewer/ui/file_watch.h"

#include <errno.h>

#include "lib/log/change.h"
#include "viewer/input/spool.h"
#include "viewer/ui/view.h"

/* rtmond writes several times a second, even if nothing happens. */
#define SILENCE_NS (5 * NSEC_PER_SEC)

void file_watch_start(struct view *view)
{
	view->watch.grew_ns = index_now_ns();
	view->watch.was_locked = view_is_live(view) &&
				 log_file_is_locked(model_log(view->model));
}

static void fail(struct view *view, const char *subject, const char *what)
{
	error_set(&view->watch.failure, 0, "%s %s", subject, what);
	view->message = view->watch.failure;
}

static bool writer_has_gone(struct view *view)
{
	struct spool *spool = view->options->spool;

	if (!spool)
		return view->watch.was_locked &&
		       !log_file_is_locked(model_log(view->model));
	if (!spool_has_ended(spool))
		return false;
	if (*spool->failure.cause.text)
		fail(view, view->options->path, spool->failure.cause.text);
	return true;
}

int file_watch_work(struct view *view, s64 budget_ns)
{
	struct error err;
	int ret = index_work(view->index, budget_ns, &err);

	if (ret < 0)
		fail(view, view->options->path, err.text);
	else if (ret)
		view->watch.grew_ns = index_now_ns();
	if (ret || !view_is_live(view) || !writer_has_gone(view))
		return ret;
	view->watch.writer_gone = true;
	index_stop_following(view->index);
	return 1;
}

static void look_at_name(struct view *view)
{
	const struct stat *opened = log_file_status(model_log(view->model));
	typeof(view->watch.place) place = FILE_IN_PLACE;
	struct stat now;

	if (stat(view->options->file, &now) < 0)
		place = errno == ENOENT ? FILE_REMOVED : FILE_IN_PLACE;
	else if (now.st_dev != opened->st_dev || now.st_ino != opened->st_ino)
		place = FILE_REPLACED;
	if (place != FILE_IN_PLACE && place != view->watch.place)
		view_say(view,
			 "The file was %s; this is the log that was opened",
			 place == FILE_REMOVED ? "moved or removed" :
						 "replaced");
	view->watch.place = place;
}

bool file_watch_check(struct view *view)
{
	log_look_for_change(model_log(view->model));
	look_at_name(view);
	return !index_is_invalid(view->index);
}

const char *file_watch_shortfall(struct view *view)
{
	const struct spool *spool = view->options->spool;
	struct index_status status = index_status(view->index);
	struct text *text = view_text(view);

	if (status.failed)
		text_printf(text, "only %u%% shown", status.percent);
	else if (*view->watch.failure.text)
		text_add(text, spool->failure.of_writing ?
				       "stopped: TMPDIR is full" :
				       "read in part");
	return text->count ? text_string(text) : NULL;
}

void file_watch_draw(const struct view *view, struct pen *pen)
{
	struct tile_style notice = STYLE(INK_READY, BOLD);
	s64 silent_ns = index_now_ns() - view->watch.grew_ns;

	if (view_is_live(view))
		pen_styled(pen, STYLE(INK_RUNNING, BOLD), " · live%s",
			   view->tailing ? "" : ", paused");
	else if (log_status(model_log(view->model)).cut &&
		 !*view->watch.failure.text)
		pen_styled(pen, STYLE(INK_ALARM, BOLD), " · cut short");
	if (view->watch.place != FILE_IN_PLACE)
		pen_styled(pen, notice, " · file %s",
			   view->watch.place == FILE_REMOVED ? "gone" :
							       "replaced");
	else if (view->options->reloaded)
		pen_styled(pen, notice, " · reloaded");
	if (view_is_live(view) && silent_ns >= SILENCE_NS)
		pen_styled(pen, notice, " · silent %" PRId64 " s",
			   (s64)(silent_ns / NSEC_PER_SEC));
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/source.h"

#include <errno.h>

#include "lib/log/change.h"
#include "viewer/spool.h"
#include "viewer/ui/view.h"

/* rtmond writes several times a second, even if nothing happens. */
#define SILENCE_NS (5 * NSEC_PER_SEC)

void source_open(struct view *view)
{
	view->source.grew_ns = index_now_ns();
	view->source.was_locked = view_is_live(view) &&
				  log_file_is_locked(model_log(view->model));
}

static void fail(struct view *view, const char *subject, const char *what)
{
	error_set(&view->source.failure, 0, "%s %s", subject, what);
	view->message = view->source.failure;
}

static bool writer_has_gone(struct view *view)
{
	struct spool *spool = view->options->spool;

	if (!spool)
		return view->source.was_locked &&
		       !log_file_is_locked(model_log(view->model));
	if (!spool_has_ended(spool))
		return false;
	if (*spool->failure.cause.text)
		fail(view, view->options->path, spool->failure.cause.text);
	return true;
}

int source_work(struct view *view, s64 budget_ns)
{
	struct error err;
	int ret = index_work(view->index, budget_ns, &err);

	if (ret < 0)
		fail(view, view->options->path, err.text);
	else if (ret)
		view->source.grew_ns = index_now_ns();
	if (ret || !view_is_live(view) || !writer_has_gone(view))
		return ret;
	view->source.writer_gone = true;
	index_stop_following(view->index);
	return 1;
}

static void look_at_name(struct view *view)
{
	const struct stat *opened = log_file_status(model_log(view->model));
	typeof(view->source.place) place = FILE_IN_PLACE;
	struct stat now;

	if (stat(view->options->file, &now) < 0)
		place = errno == ENOENT ? FILE_REMOVED : FILE_IN_PLACE;
	else if (now.st_dev != opened->st_dev || now.st_ino != opened->st_ino)
		place = FILE_REPLACED;
	if (place != FILE_IN_PLACE && place != view->source.place)
		view_say(view,
			 "The file was %s; this is the log that was opened",
			 place == FILE_REMOVED ? "moved or removed" :
						 "replaced");
	view->source.place = place;
}

bool source_holds(struct view *view)
{
	log_look_for_change(model_log(view->model));
	look_at_name(view);
	return !index_is_invalid(view->index);
}

const char *source_shortfall(struct view *view)
{
	const struct spool *spool = view->options->spool;
	struct index_status status = index_status(view->index);
	struct text *text = view_text(view);

	if (status.failed)
		text_printf(text, "only %u%% shown", status.percent);
	else if (*view->source.failure.text)
		text_add(text, spool->failure.of_writing ?
				       "stopped: TMPDIR is full" :
				       "read in part");
	return text->count ? text_string(text) : NULL;
}

void source_draw(const struct view *view, struct pen *pen)
{
	struct style notice = STYLE(INK_READY, BOLD);
	s64 silent_ns = index_now_ns() - view->source.grew_ns;

	if (view_is_live(view))
		pen_styled(pen, STYLE(INK_RUNNING, BOLD), " · live%s",
			   view->tailing ? "" : ", paused");
	else if (log_status(model_log(view->model)).cut &&
		 !*view->source.failure.text)
		pen_styled(pen, STYLE(INK_ALARM, BOLD), " · cut short");
	if (view->source.place != FILE_IN_PLACE)
		pen_styled(pen, notice, " · file %s",
			   view->source.place == FILE_REMOVED ? "gone" :
								"replaced");
	else if (view->options->reloaded)
		pen_styled(pen, notice, " · reloaded");
	if (view_is_live(view) && silent_ns >= SILENCE_NS)
		pen_styled(pen, notice, " · silent %" PRId64 " s",
			   (s64)(silent_ns / NSEC_PER_SEC));
}

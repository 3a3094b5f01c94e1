// SPDX-License-Identifier: MIT
#include "viewer/ui/verdict.h"

#define NOTICE STYLE(INK_READY, BOLD)

struct totals {
	size_t threads;
	u64 cycles;
	u64 late;
	const struct loop_cycle *worst; /* of the late ones */
	const struct loop *doubted; /* of the first thread in doubt, or NULL */
};

static struct totals sum_up(const struct responses *responses)
{
	struct totals totals = {};

	array_for_each(thread, &responses->threads) {
		if (!thread->is_judged)
			continue;
		totals.threads++;
		totals.cycles += thread->cycles;
		totals.late += thread->late;
		if (thread->is_in_doubt && !totals.doubted)
			totals.doubted = thread->loop;
		if (thread->late &&
		    (!totals.worst || cycle_ns(&thread->worst_late.cycle) >
					      cycle_ns(&totals.worst->cycle)))
			totals.worst = &thread->worst_late;
	}
	return totals;
}

/* Returns why the log may lack cycles of any thread, or NULL. */
static const char *flaw_of_log(const struct view *view)
{
	const struct log *log = model_log(view->model);

	if (view->status.dropped || view->status.dropped_uncounted)
		return "events were dropped";
	if (view->status.damaged_chunks)
		return "the log is damaged";
	if (view->options->flawed || log_fact(log, "partial"))
		return "the trace was read in part";
	if (log_fact(log, FACT_LOSSES_UNKNOWN))
		return "the trace would not show a loss";
	if (log_status(log).cut && !view_is_live(view))
		return "the log is cut short";
	return NULL;
}

static const char *name_of(struct view *view, const struct loop *loop)
{
	struct text *text = view_text(view);

	text_task(text, view->model, loop->info.task, END_OF_TIME);
	return text_string(text);
}

static void draw_limit(const struct view *view, const char *otherwise,
		       struct pen *pen)
{
	if (view->options->deadline_ns)
		pen_printf(pen, "over %s",
			   DURATION(view->options->deadline_ns));
	else
		pen_text(pen, otherwise);
}

static void draw_late(struct view *view, const struct totals *totals,
		      struct pen *pen)
{
	const struct cycle *cycle = &totals->worst->cycle;
	struct short_text time = format_seconds(cycle->from_ns, 6);

	pen->style = STYLE(INK_ALARM, BOLD);
	pen_printf(pen, "%s%s of %s cycle%s ",
		   totals->doubted || flaw_of_log(view) ? "At least " : "",
		   GROUPED(totals->late), GROUPED(totals->cycles),
		   totals->cycles == 1 ? "" : "s");
	draw_limit(view, "late", pen);
	pen->style = PLAIN;
	pen_printf(pen, " · worst %s%s in %s",
		   cycle_is_whole(cycle) ? "" : "at least ",
		   DURATION(cycle_ns(cycle)),
		   name_of(view, totals->worst->loop));
	if (pen->x + (int)strlen(time.text) + 6 <= pen->clip.width)
		pen_printf(pen, " at %s s", time.text);
}

static void draw_none_late(struct view *view, const struct totals *totals,
			   struct pen *pen)
{
	const char *flaw = flaw_of_log(view);

	if (totals->doubted) {
		pen_styled(pen, NOTICE, "Cannot tell whether %s was late",
			   name_of(view, totals->doubted));
		pen_printf(pen, ": %s", flaw ?: "W on its row says why");
	} else if (flaw) {
		pen_styled(pen, NOTICE, "Cannot tell whether a cycle was late");
		pen_printf(pen, ": %s", flaw);
	} else {
		pen_printf(pen, "None of %s %scycles was ",
			   GROUPED(totals->cycles),
			   view->options->thread ? "" : "real-time ");
		draw_limit(view, "unusually long", pen);
	}
}

void verdict_draw(struct view *view, struct pen *pen)
{
	const struct responses *responses = view->cycles.shown;
	struct totals totals;

	if (!responses) {
		pen_styled(pen, FAINT, "Looking for late cycles: %u%%",
			   cycles_percent(view));
		return;
	}
	totals = sum_up(responses);
	if (*responses->failure.text) {
		struct text *text = view_text(view);

		text_untrusted(text, responses->failure.text, SIZE_MAX);
		pen_styled(pen, NOTICE, "Cannot tell: %s", text_string(text));
	} else if (totals.worst) {
		draw_late(view, &totals, pen);
	} else if (totals.threads) {
		draw_none_late(view, &totals, pen);
	} else {
		pen_styled(
			pen, FAINT,
			"No real-time thread runs in cycles; --thread NAME judges another");
	}
	if (!totals.worst && responses->end_ns < model_end_ns(view->model))
		pen_styled(pen, FAINT, ", up to %s s",
			   SECONDS(responses->end_ns, 1));
}

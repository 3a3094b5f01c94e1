// SPDX-License-Identifier: MIT
#include "viewer/ui/verdict.h"

#define NOTICE STYLE(INK_READY, BOLD)
/* A narrower line does not say which kind of thread was judged. */
#define ROOMY_WIDTH 64

struct totals {
	size_t threads;
	u64 cycles;
	u64 late;
	const struct loop_cycle *worst; /* of the late ones */
	const struct thread_responses *doubted; /* the first in doubt, or NULL */
	s64 deadline_ns; /* if one alone tells all threads' late cycles; or 0 */
	bool has_named; /* a thread of --thread has cycles, or may have */
};

static struct totals sum_up(const struct responses *responses)
{
	struct totals totals = {};

	array_for_each(thread, &responses->threads) {
		if (!thread->is_judged)
			continue;
		if (!totals.threads++)
			totals.deadline_ns = loop_deadline_ns(thread->loop);
		if (loop_deadline_ns(thread->loop) != totals.deadline_ns ||
		    thread->late_from_ns < totals.deadline_ns)
			totals.deadline_ns = 0;
		totals.has_named |=
			(thread->cycles || thread->is_in_doubt) &&
			responses_is_named(responses, thread->loop->info.task);
		totals.cycles += thread->cycles;
		totals.late += thread->late;
		if (thread->is_in_doubt && !totals.doubted)
			totals.doubted = thread;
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

static void draw_limit(const struct view *view, const struct totals *totals,
		       const char *otherwise, struct pen *pen)
{
	s64 ns = view->options->deadline_ns ?: totals->deadline_ns;
	bool is_own = ns && !view->options->deadline_ns;

	if (is_own && pen_phrase(pen, " over the deadline of %s", DURATION(ns)))
		return;
	if (!(ns ? pen_phrase(pen, " over %s", DURATION(ns)) :
		   pen_phrase(pen, " %s", otherwise)))
		pen_text(pen, " late");
}

static void draw_late(struct view *view, const struct totals *totals,
		      struct pen *pen)
{
	const struct loop *loop = totals->worst->loop;
	const struct cycle *cycle = &totals->worst->cycle;

	pen->style = STYLE(INK_ALARM, BOLD);
	if (!pen_phrase(pen, "%s%s of %s",
			totals->doubted || flaw_of_log(view) ? "At least " : "",
			GROUPED(totals->late), GROUPED(totals->cycles)))
		return;
	pen_text(pen, totals->cycles == 1 ? " cycle" : " cycles");
	draw_limit(view, totals, "late", pen);
	pen->style = PLAIN;
	if (!pen_phrase(pen, " · worst %s%s",
			cycle_is_whole(cycle) ? "" : "at least ",
			DURATION(cycle_ns(cycle))) ||
	    !pen_phrase(pen, " in %s", name_of(view, loop)))
		return;
	if (!view->options->deadline_ns && !totals->deadline_ns &&
	    loop_deadline_ns(loop))
		pen_phrase(pen, " (deadline %s)",
			   DURATION(loop_deadline_ns(loop)));
	pen_phrase(pen, " at %s s", SECONDS(cycle->from_ns, 6));
}

static void draw_doubt(struct view *view, const struct thread_responses *thread,
		       struct pen *pen)
{
	const char *reason = thread && thread->is_silent ?
				     "its timer stopped while it lived on" :
				     "W on its row says why";

	pen->style = NOTICE;
	pen_text(pen, "Cannot tell");
	pen_phrase(pen, " whether %s was late",
		   thread ? name_of(view, thread->loop) : "a cycle");
	pen->style = PLAIN;
	pen_printf(pen, ": %s", flaw_of_log(view) ?: reason);
}

static void draw_none_late(struct view *view, const struct totals *totals,
			   struct pen *pen)
{
	const char *kind = view->cycles.shown->judges_normal ?
				   "normal threads' " :
				   "real-time ";

	if (totals->doubted || flaw_of_log(view)) {
		draw_doubt(view, totals->doubted, pen);
		return;
	}
	if (view->options->thread || pen->clip.width < ROOMY_WIDTH)
		kind = "";
	pen_printf(pen, "None of %s %scycles was", GROUPED(totals->cycles),
		   kind);
	draw_limit(view, totals, "unusually long", pen);
}

/* Other threads' cycles must not pass for an all-clear of the one that was named. */
static void draw_without_cycles(struct view *view, const struct totals *totals,
				struct pen *pen)
{
	struct text *text = view_text(view);

	text_untrusted(text, view->options->thread, SIZE_MAX);
	pen_styled(pen, NOTICE, "%s has no cycles to judge", text_string(text));
	if (totals->worst)
		pen_phrase(pen, " · other threads have %s late",
			   GROUPED(totals->late));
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
	} else if (view->options->thread && !totals.has_named) {
		draw_without_cycles(view, &totals, pen);
	} else if (totals.worst) {
		draw_late(view, &totals, pen);
	} else if (totals.threads) {
		draw_none_late(view, &totals, pen);
	} else {
		pen_styled(
			pen, FAINT,
			"No real-time thread runs in cycles; --thread NAME judges another");
	}
	pen->style = FAINT;
	if (!totals.worst && responses->end_ns < model_end_ns(view->model))
		pen_phrase(pen, ", up to %s s", SECONDS(responses->end_ns, 1));
}

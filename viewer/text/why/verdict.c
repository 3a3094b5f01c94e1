// SPDX-License-Identifier: MIT
/* The words with which a verdict opens and ends.  blame.c tells what lies between. */
#include "viewer/text/why/phrase.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"

static void text_failed_frame(struct text *text,
			      const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;
	const struct loop *loop = explanation->loop;

	text_printf(text, " %s minor frame %u (",
		    cycle->fault == FRAME_OVERRUN ? "overran" : "never ran in",
		    cycle->minor);
	text_duration(text, cycle_ns(cycle));
	text_add(text, " at ");
	text_seconds(text, cycle->from_ns, 6);
	text_add(text, " s)");
	if (2 * loop->faults[NO_FAULT] <= loop->cycles)
		return;
	text_add(text, ", where it is usually done in ");
	text_duration(text, cycle_ns(&loop->usual));
}

static void text_verb(struct text *text, const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;
	const struct loop *loop = explanation->loop;
	bool by_latency = loop->options->measure == BY_LATENCY;
	bool is_gap = loop->info.kind == CYCLE_BY_GAP ||
		      loop->info.kind == CYCLE_BY_STARVATION;

	if (cycle->is_possible || cycle->inferences & INFERS_WAKEUP) {
		text_add(text, by_latency ? " may have had a latency of " :
					    " may have taken ");
		return;
	}
	text_add(text, is_gap && explanation->unusual ? " had a gap of " :
		       by_latency && !is_gap	      ? " had a latency of " :
							" took ");
	if (!cycle_is_whole(cycle) && (cycle->release == RELEASE_UNSEEN ||
				       explanation->time.to_ns == cycle->to_ns))
		text_add(text, "at least ");
}

static void text_length(struct text *text,
			const struct explanation *explanation)
{
	text_verb(text, explanation);
	text_duration(text, interval_ns(explanation->time));
	if (explanation->cycle.inferences &
	    (INFERS_QUEUE | INFERS_PERIOD | INFERS_PAIR))
		text_add(text, " (inferred)");
	text_add(text, " at ");
	text_seconds(text, explanation->time.from_ns, 6);
	text_add(text, " s");
	if (explanation->loop->info.kind == CYCLE_BY_STARVATION)
		return;
	text_add(text, ", usually ");
	text_duration(text, explanation_usual_ns(explanation));
}

/* A SCHED_DEADLINE thread is judged by what it has asked for. */
static void text_reservation(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	const struct reservation *own = &loop->info.reservation;

	if (loop_overran_runtime(loop, &explanation->cycle)) {
		text_add(text, ", and overran its runtime of ");
		text_duration(text, own->runtime_ns);
	} else if (own->deadline_ns &&
		   cycle_ns(&explanation->cycle) > own->deadline_ns) {
		text_add(text, ", and missed its deadline of ");
		text_duration(text, own->deadline_ns);
	}
}

/*
 * A thread that is known to be pinned to a recorded CPU has no inferred parts.  If
 * the loop is not a real-time one, such a loop may be on a CPU with no events.
 */
static void text_omitted(struct text *text,
			 const struct explanation *explanation)
{
	const struct model *model = explanation->model;
	const struct review *review = model_get_review(model);
	bool infers = false;

	array_for_each(part, &explanation->parts.all)
		infers |= part->finding.inferred;
	if (CPU_COUNT(&review->silent_cpus) &&
	    ((infers && model_omits(model, OMITS_CPUS)) ||
	     !loop_is_realtime(explanation->loop))) {
		text_add(text, ". But ");
		text_omitted_cpus(text, model);
	}
}

static bool is_worst(const struct explanation *explanation)
{
	const struct cycle *worst = explanation->loop->worst.at;

	return explanation->cycle.from_ns == worst->from_ns &&
	       explanation->cycle.to_ns == worst->to_ns;
}

/* An all-clear names the time that it does not cover. */
static void text_exceptions(struct text *text,
			    const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	/* A cycle that the log's end cuts was on time so far, but may yet miss a deadline. */
	u64 unknown = lateness_count_unknown(loop) -
		      (loop->is_cut_by_end && !loop_deadline_ns(loop));

	if (cycle_ns(&loop->first) ||
	    lateness_of_cycle(loop, &loop->longest_start_up))
		text_add(text, " after its start-up");
	if (loop->longest_gap.release == RELEASE_INTERRUPT &&
	    !model_has_class(explanation->model, CLASS_TIMER))
		text_add(text, " from its wake-ups on");
	if (unknown == 1 && lateness_of_last_is_unknown(loop))
		text_add(text, ", but its last cycle's end is unknown");
	else if (unknown == 1)
		text_add(text, ", but one cycle's length is unknown");
	else if (unknown)
		text_printf(text,
			    ", but %" PRIu64 " cycles' lengths are unknown",
			    unknown);
}

static void text_all_is_well(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": nothing unusual");
	if (is_worst(explanation) && loop->lateness != LATE) {
		text_exceptions(text, explanation);
		text_add(text, ". The worst of its ");
		text_grouped(text, loop->cycles);
		text_printf(text, " %s%s",
			    loop->info.kind == CYCLE_BY_GAP ? "gap" : "cycle",
			    loop->cycles == 1 ? "" : "s");
	} else {
		text_add(text, " here. This cycle");
	}
	text_length(text, explanation);
	text_add(text, ": it ");
}

static void text_clock_in_doubt(struct text *text,
				const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": cannot tell, since the log's clock is in doubt: ");
	text_anomaly(text, explanation->doubt);
	if (explanation->untrusted) {
		text_add(
			text,
			". By that clock, which may have invented it, a cycle");
	} else if (is_worst(explanation)) {
		text_add(text, ". The worst of the ");
		text_grouped(text, loop->cycles - loop->doubted);
		text_add(text, " cycles that can be judged");
	} else {
		text_add(text, ". This cycle");
	}
	text_length(text, explanation);
}

static void text_late_response(struct text *text,
			       const struct explanation *explanation)
{
	const struct cycle *longest =
		lateness_late_response(explanation->loop, &explanation->cycle);

	text_add(text, " started in time, but took ");
	text_duration(text, cycle_ns(longest));
	text_add(text, " at ");
	text_seconds(text, longest->from_ns, 6);
	text_add(text, " s, which why explains without --latency");
	text_add(text, is_worst(explanation) ? ". Its slowest start" :
					       ". This cycle");
	text_length(text, explanation);
}

const char *loop_doubt_words(enum loop_doubt doubt)
{
	static const char *const reasons[] = {
		[DOUBT_CLOCK] = "the log's clock is in doubt",
		[DOUBT_WAKEUPS] = "the log lacks some of its wake-ups",
		[DOUBT_FLAGS] =
			"the log has no flags to tell its cycles from its other waits",
		[DOUBT_LOSS] = "the log does not show all of its cycles",
		[DOUBT_SWITCHES] = "the log misses switches",
		[DOUBT_PAIRS] = "not every item can be paired with its end",
		[DOUBT_POSSIBLE] = "it may have been in a long cycle",
		[DOUBT_CUT] = "the log cuts a cycle that was unusually long",
		[DOUBT_TIMERS] =
			"it was once woken late, and the log has no timers",
		[DOUBT_SILENCE] = "its timer stopped while it lived on",
		[DOUBT_ALONE] = "it has no other gap to compare with",
	};

	return reasons[doubt];
}

static void text_cannot_tell(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": cannot tell, since ");
	if (loop->doubt == DOUBT_WAKEUPS) {
		text_add(text, "the log lacks ");
		text_grouped(text, loop->unwoken);
		text_add(text, " of its wake-ups");
	} else {
		text_add(text, loop_doubt_words(loop->doubt));
	}
	text_add(text, is_worst(explanation) ?
			       ". The worst cycle that it shows" :
			       ". This cycle");
	text_length(text, explanation);
}

static void text_doubt(struct text *text, const struct explanation *explanation)
{
	text_add(text,
		 anomaly_meets(explanation->doubt, explanation->time.from_ns,
			       explanation->time.to_ns) ?
			 ". But the log's clock is in doubt there: " :
			 ". But the log's clock is in doubt elsewhere: ");
	text_anomaly(text, explanation->doubt);
}

static void text_lateness(struct text *text,
			  const struct explanation *explanation)
{
	if (!explanation->is_cycle) {
		text_add(text, ", in the ");
		text_duration(text, interval_ns(explanation->time));
		text_add(text, " from ");
		text_seconds(text, explanation->time.from_ns, 6);
		text_add(text, " s");
	} else if (explanation->cycle.fault) {
		text_failed_frame(text, explanation);
	} else {
		if (explanation->cycle.is_possible)
			text_add(text, ": cannot tell. It");
		text_length(text, explanation);
		text_reservation(text, explanation);
	}
	text_add(text, explanation->cause == CAUSE_INVERSION ?
			       ": a priority inversion. It " :
			       ": it ");
}

static void write_doubt(struct answer *answer, struct text *text)
{
	const struct explanation *explanation = answer->explanation;

	if (explanation->doubt)
		text_clock_in_doubt(text, explanation);
	else if (explanation->loop->doubt == DOUBT_RESPONSE)
		text_late_response(text, explanation);
	else
		text_cannot_tell(text, explanation);
	text_char(text, '.');
	answer_set_verdict(answer, text);
}

void answer_write_verdict(struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	struct text text = { .ascii = answer->ascii }, after = text;

	text_explained_task(&text, explanation, explanation->task);
	if (explanation->unusual) {
		text_lateness(&text, explanation);
		if (explanation->doubt)
			text_doubt(&after, explanation);
	} else if (explanation_lateness(explanation) == NOT_LATE) {
		text_all_is_well(&text, explanation);
		text_omitted(&after, explanation);
	} else {
		write_doubt(answer, &text);
		return;
	}
	answer_write_blame(answer, text_string(&text), text_string(&after));
	text_free(&text);
	text_free(&after);
}

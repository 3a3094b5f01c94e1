// SPDX-License-Identifier: MIT
/* The words with which a verdict opens and ends.  blame.c tells what lies between. */
#include "viewer/text/why/phrase.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"

static void text_failed_frame(struct text *text,
			      const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;
	const struct cycle *usual = &explanation->loop->usual;

	text_printf(text, " %s minor frame %u (",
		    cycle->fault == FRAME_OVERRUN ? "overran" : "never ran in",
		    cycle->minor);
	text_duration(text, cycle_ns(cycle));
	text_add(text, " at ");
	text_seconds(text, cycle->from_ns, 6);
	text_add(text, " s)");
	if (usual->fault)
		return;
	text_add(text, ", where it is usually done in ");
	text_duration(text, cycle_ns(usual));
}

static void text_length(struct text *text,
			const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;

	text_add(text, cycle->unwoken		 ? " may have taken " :
		       cycle->end == ENDS_ASLEEP ? " took " :
						   " took at least ");
	text_duration(text, cycle_ns(cycle));
	text_add(text, " at ");
	text_seconds(text, cycle->from_ns, 6);
	text_add(text, " s, usually ");
	text_duration(text, cycle_ns(&explanation->loop->usual));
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

static void text_all_is_well(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": nothing unusual. ");
	if (explanation->cycle.from_ns == loop->worst.at->from_ns) {
		text_add(text, "The worst of its ");
		text_grouped(text, loop->cycles);
		text_add(text, " cycles");
	} else {
		text_add(text, "This cycle");
	}
	text_length(text, explanation);
	text_add(text, ": it ");
}

static void text_cannot_tell(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": cannot tell, since the log's clock is in doubt: ");
	text_anomaly(text, explanation->doubt);
	if (explanation->untrusted) {
		text_add(
			text,
			". By that clock, which may have invented it, a cycle");
	} else if (explanation->cycle.from_ns == loop->worst.at->from_ns) {
		text_add(text, ". The worst of the ");
		text_grouped(text, loop->cycles - loop->doubted);
		text_add(text, " cycles that can be judged");
	} else {
		text_add(text, ". This cycle");
	}
	text_length(text, explanation);
}

static void text_cannot_see(struct text *text,
			    const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	text_add(text, ": cannot tell, since the log ");
	if (loop->unseen_wakes) {
		text_add(text, "lacks ");
		text_grouped(text, loop->unseen_wakes);
		text_add(text, " of its wake-ups");
	} else if (loop->doubtful_wakes) {
		text_add(
			text,
			"has no flags to tell its cycles from its other waits");
	} else if (!loop->lost) {
		text_add(text, "misses switches");
	} else {
		text_add(text, "does not show all of its cycles");
	}
	text_add(text, explanation->cycle.from_ns == loop->worst.at->from_ns ?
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

void answer_write_verdict(struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	struct text text = { .ascii = answer->ascii }, after = text;

	text_explained_task(&text, explanation, explanation->task);
	if (!explanation->is_cycle) {
		text_add(&text, ", in the ");
		text_duration(&text, interval_ns(explanation->time));
		text_add(&text, " from ");
		text_seconds(&text, explanation->time.from_ns, 6);
		text_add(&text, " s");
	} else if (explanation->cycle.fault) {
		text_failed_frame(&text, explanation);
	} else if (explanation->unusual) {
		text_length(&text, explanation);
	}
	if (!explanation->unusual && explanation_is_open(explanation)) {
		if (explanation->doubt)
			text_cannot_tell(&text, explanation);
		else
			text_cannot_see(&text, explanation);
		text_char(&text, '.');
		answer_set_verdict(answer, &text);
		return;
	}
	if (explanation->unusual) {
		text_add(&text, explanation->cause == CAUSE_INVERSION ?
					": a priority inversion. It " :
					": it ");
		if (explanation->doubt)
			text_doubt(&after, explanation);
	} else {
		text_all_is_well(&text, explanation);
		text_omitted(&after, explanation);
	}
	answer_write_blame(answer, text_string(&text), text_string(&after));
	text_free(&text);
	text_free(&after);
}

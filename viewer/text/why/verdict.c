// SPDX-License-Identifier: MIT
/* The first line of an answer, which says what happened and who is to blame. */
#include "viewer/text/why/phrase.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"

/* Less than this share of the difference is nothing to blame. */
#define NEGLIGIBLE_SHARE 10

static s64 excess_ns(const struct explanation *explanation,
		     const struct part *part)
{
	return part->ns - parts_like(&explanation->usual, part);
}

/*
 * Whether @link says more than @last did.  That a task ran in its handler does
 * not, and nor does a disk's own thread.
 */
static bool adds_to(const struct part *link, const struct part *last)
{
	const struct finding *finding = &link->finding;

	if (finding->is.reason == REASON_CALL ||
	    (last && last->finding.is.reason == REASON_DISK &&
	     finding->is.cause == CAUSE_IO))
		return false;
	return !last || finding->is.reason != REASON_RUNNING ||
	       finding->is.task != last->finding.is.task;
}

static void text_running(struct text *text,
			 const struct explanation *explanation,
			 const struct part *running)
{
	const struct part *call = part_child(&explanation->parts, running, 0);

	if (call->finding.is.id != UNKNOWN_32 && call->ns > running->ns / 2) {
		text_add(text, ", mostly in ");
		text_syscall(text, explanation->model, call->finding.is.id);
	}
	if (explanation->compared &&
	    running->finding.is.task == explanation->task) {
		text_add(text, ", against the usual ");
		text_duration(text, parts_like(&explanation->usual, running));
	}
}

static void text_chain(struct text *text, const struct answer *answer,
		       const struct chain *chain)
{
	const struct part *last = NULL;

	for (size_t i = 0; i < chain->count; i++) {
		const struct part *link = chain->links[i];
		u32 task = link->finding.is.task;

		if (!adds_to(link, last))
			break;
		if (last && task == last->finding.is.task) {
			text_add(text, ", where it ");
		} else if (last && task == last->finding.is.other) {
			text_add(text, ", which ");
		} else if (last) {
			text_add(text, ", while ");
			text_explained_task(text, answer->explanation, task);
			text_char(text, ' ');
		}
		text_part(text, answer, link, link->ns);
		if (link->finding.is.reason == REASON_RUNNING)
			text_running(text, answer->explanation, link);
		last = link;
	}
}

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

static void text_all_is_well(struct text *text, const struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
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
	/* A delay in every cycle is not unusual, but the user may not know of it. */
	if (explanation->cause != CAUSE_RUNNING &&
	    parts_like(&explanation->usual, explanation->chains[0].links[0]) >
		    MAX(loop->period_ns / NEGLIGIBLE_SHARE,
			interval_ns(explanation->time) / 2)) {
		text_add(text, ". Much as usual, it ");
		text_chain(text, answer, &explanation->chains[0]);
	}
	text_omitted(text, explanation);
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

static void text_blame(struct text *text, const struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	const struct part *root = explanation->parts.all.at;
	const struct chain *chains = explanation->chains;

	text_add(text, explanation->cause == CAUSE_INVERSION ?
			       ": a priority inversion. It " :
			       ": it ");
	text_chain(text, answer, &chains[0]);
	if (chains[1].count) {
		text_add(text, ". Besides that, it ");
		text_chain(text, answer, &chains[1]);
	} else if (explanation->cause == CAUSE_RUNNING &&
		   explanation->compared &&
		   excess_ns(explanation, root) -
				   excess_ns(explanation, chains[0].links[0]) <
			   excess_ns(explanation, root) / NEGLIGIBLE_SHARE) {
		text_add(text, "; nothing else in the log is to blame");
	}
}

void answer_write_verdict(struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	struct text text = { .ascii = answer->ascii };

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
	if (explanation->unusual)
		text_blame(&text, answer);
	else if (explanation->doubt)
		text_cannot_tell(&text, explanation);
	else if (explanation->omits_cycles)
		text_cannot_see(&text, explanation);
	else
		text_all_is_well(&text, answer);
	if (explanation->unusual && explanation->doubt)
		text_doubt(&text, explanation);
	text_char(&text, '.');
	answer->verdict = (char *)text_string(&text);
}

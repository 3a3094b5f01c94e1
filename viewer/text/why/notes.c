// SPDX-License-Identifier: MIT
/* The notes that say what a cycle is here, and what the log leaves in doubt. */
#include "lib/cycles/doubts.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"
#include "viewer/text/why/phrase.h"

typedef void note_fn(struct text *text, const struct explanation *explanation);

static bool is_imported(const struct explanation *explanation)
{
	return log_fact(model_log(explanation->model), "imported");
}

static void text_cycle_kind(struct text *text,
			    const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	const struct cycle_options *options =
		cycle_scan_options(explanation->scan);

	if (loop->kind == CYCLE_BY_SPAN) {
		text_add(text, "each is a span named ");
		text_untrusted(text,
			       model_string(explanation->model, loop->key),
			       SIZE_MAX);
		return;
	}
	text_add(text, "each runs from ");
	if (loop->kind == CYCLE_BY_FRAME) {
		text_add(
			text,
			"the start of a minor frame to its yield, or else to the frame's end. It overran ");
		text_grouped(text, loop->faults[FRAME_OVERRUN]);
		text_add(text, " and underran ");
		text_grouped(text, loop->faults[FRAME_UNDERRUN]);
		return;
	}
	if (loop->kind == CYCLE_BY_EVENTS) {
		text_add(text, "user event ");
		text_untrusted(text, options->begin, SIZE_MAX);
		text_add(text, " to ");
		text_untrusted(text, options->end, SIZE_MAX);
		return;
	}
	text_add(text, loop_is_timed(loop) ? "its timer's programmed expiry" :
					     "its wake-up");
	if (loop->kind == CYCLE_BY_TASK) {
		text_add(text, " by ");
		text_explained_task(text, explanation, loop->key);
	}
	text_add(text, " to its next ");
	if (loop->kind == CYCLE_BY_CALL)
		text_syscall(text, explanation->model, loop->call.number);
	else
		text_add(text, "sleep of that kind");
}

static void note_loop(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	s64 deadline_ns = cycle_scan_options(explanation->scan)->deadline_ns;

	text_add(text, "The log has ");
	text_grouped(text, loop->cycles);
	text_add(text, " of its cycles");
	if (loop->period_ns) {
		text_add(text, ", usually ");
		text_duration(text, loop->period_ns);
		text_add(text, " apart");
	}
	text_add(text, "; ");
	text_cycle_kind(text, explanation);
	text_char(text, '.');
	if (loop_is_timed(loop) && loop->period_ns &&
	    cycle_ns(&loop->usual) > loop->period_ns)
		text_add(text, " Even the median cycle overruns that period.");
	if (deadline_ns && !loop_is_all_doubted(loop)) {
		text_add(text, " The deadline of ");
		text_duration(text, deadline_ns);
		text_add(text, " was missed by ");
		if (loop->missed)
			text_grouped(text, loop->missed);
		else
			text_add(text, "none");
		if (loop->doubted || explanation->omits_cycles)
			text_add(text, " of those that can be judged");
		text_char(text, '.');
	}

	if (!loop->timed_wakes && !cycle_kind_is_marked(loop->kind) &&
	    !model_has_class(explanation->model, CLASS_TIMER)) {
		text_add(text, " With ");
		text_recording(text, explanation->model, CLASS_TIMER);
		text_add(text, ", a timer's lateness would count too.");
	}
}

static void note_cycle(struct text *text, const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;

	if (cycle->followers) {
		text_grouped(text, cycle->followers);
		text_printf(text,
			    " more cycle%s began late in the same overrun. ",
			    cycle->followers == 1 ? "" : "s");
	}
	if (cycle->behind)
		text_add(
			text,
			"It was due before the last had ended, so it includes earlier cycles' work. ");
	if (cycle->inferred)
		text_add(
			text,
			"A signal broke into the loop's sleep, so the time that this cycle was due is inferred. ");
	if (cycle->timerless)
		text_add(
			text,
			"Its sleep returned at once, so this cycle is counted from one period after the last (inferred). ");
	if (cycle->unwoken)
		text_add(
			text,
			"Its wake-up is not in the log, so this cycle is counted from when its CPU last had room for it (inferred). ");
	if (cycle->woken_late)
		text_add(
			text,
			"Its wake-up was late, so this cycle is counted from one period after the last (inferred). ");
	if (cycle->timed && explanation->loop->kind == CYCLE_BY_FRAME)
		text_add(
			text,
			"The frame began late, so it is counted from when it was due. ");
	if (cycle->end == ENDS_WITH_LOG)
		text_add(text, "The log ends before this cycle does. ");
	if (cycle->end == ENDS_WITH_LOG &&
	    model_cpu_has_ended(explanation->model, cycle->cpu, cycle->to_ns))
		text_printf(
			text,
			"CPU %d's events end sooner, so its buffer may have filled. ",
			cycle->cpu);
	if (cycle->end == ENDS_AT_FIRST_RUN)
		text_add(
			text,
			"This is its first or last cycle, and counts only until it ran: the rest may be start-up or exit. ");
	text->count -= !!text->count;
}

static void text_interval_flags(struct text *text, const struct cycle *cycle)
{
	text_add(text, "--from ");
	text_seconds(text, cycle->from_ns, 6);
	text_add(text, " --to ");
	text_seconds(text, cycle->to_ns, 6);
}

static void note_start_up(struct text *text,
			  const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (cycle_ns(&loop->first) <= cycle_ns(loop->worst.at) ||
	    !cycle_is_unusual(loop, &loop->first, 0) ||
	    doubt_of_cycle(cycle_scan_options(explanation->scan), loop,
			   &loop->first))
		return;
	text_add(text, "Its first cycle took ");
	text_duration(text, cycle_ns(&loop->first));
	text_add(text, ", and is left out as start-up: ");
	text_interval_flags(text, &loop->first);
	text_add(text, " explains it.");
}

/* A thread that is woken late looks punctual from its wake-up on. */
static void note_gap(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	struct cycle gap = loop->longest_gap;

	if (cycle_kind_is_marked(loop->kind) || gap.timed ||
	    explanation->cycle.woken_late || !loop->period_ns ||
	    gap.gap_ns < 2 * loop->period_ns)
		return;
	gap.to_ns = gap.from_ns;
	gap.from_ns -= gap.gap_ns - loop->period_ns;
	text_add(text, "Once it went ");
	text_duration(text, gap.gap_ns);
	text_add(text, " between wake-ups: ");
	text_interval_flags(text, &gap);
	text_add(text, " follows its waker.");
}

static void note_flags(struct text *text, const struct explanation *explanation)
{
	if (explanation->loop->doubtful_wakes)
		text_add(
			text,
			"The trace has no flags, so a wait for a lock may pass for the end of a cycle. trace-cmd report -l, a trace.dat and perf's CTF have them.");
}

static void note_loss(struct text *text, const struct explanation *explanation)
{
	if (!explanation->loop->lost && cycle_scan_met_loss(explanation->scan))
		text_add(
			text,
			"Events were lost outside its known cycles: a worse one may be missing.");
	if (!explanation->loop->lost)
		return;
	if (!cycle_kind_is_marked(explanation->loop->kind) &&
	    !cycle_scan_met_loss(explanation->scan) &&
	    model_get_review(explanation->model)->revises) {
		text_add(text, "The log loses sight of it, and of cycles, in ");
		text_grouped(text, explanation->loop->lost);
		text_printf(text, " place%s: a worse one may be missing.",
			    explanation->loop->lost == 1 ? "" : "s");
		return;
	}
	text_add(text, "Events were lost, and cycles with them, in ");
	text_grouped(text, explanation->loop->lost);
	text_printf(
		text,
		" place%s: a worse one may be missing. %s gives it a larger buffer.",
		explanation->loop->lost == 1 ? "" : "s",
		is_imported(explanation) ? "A setting of its tracer" :
		explanation->loop->kind == CYCLE_BY_FRAME ? "RTMON_POOL_SIZE" :
							    "rtmond -b");
}

static void note_hidden_loss(struct text *text,
			     const struct explanation *explanation)
{
	if (log_fact(model_log(explanation->model), FACT_LOSSES_UNKNOWN))
		text_add(
			text,
			"This file may hide lost events, and a worse cycle with them: `perf report --stats` counts them.");
}

/* Cycles that a program marks are lost with its events, and leave no trace. */
static void note_program_loss(struct text *text,
			      const struct explanation *explanation)
{
	if (cycle_kind_is_marked(explanation->loop->kind) &&
	    !explanation->loop->lost &&
	    cycle_scan_met_program_loss(explanation->scan))
		text_add(
			text,
			"A program's own events were lost: a worse cycle may be missing. RTMON_POOL_SIZE gives it a larger buffer.");
}

static void note_doubted(struct text *text,
			 const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (!loop->doubted || loop_is_all_doubted(loop))
		return;
	text_add(text, "The clock is in doubt for ");
	text_grouped(text, loop->doubted);
	text_add(text,
		 " of them, which are left out: a worse one may be missing. ");
	text_interval_flags(text, &loop->longest_doubted);
	text_add(text, " shows the one that seems longest.");
}

static void note_steps_back(struct text *text,
			    const struct explanation *explanation)
{
	text_add(text, "In this log ");
	if (text_steps_back(text, log_anomalies(model_log(explanation->model))))
		text_add(text,
			 ". The events there are held at the time before.");
	else
		text_clear(text);
}

/* What the log omits is told only if the answer has had to do without it. */
static bool meets_omissions(const struct explanation *explanation)
{
	if (explanation->omits_cycles ||
	    (!explanation->unusual &&
	     model_omits(explanation->model, OMITS_CPUS)) ||
	    model_omits(explanation->model, OMITS_ANY_STATE |
						    OMITS_INTERRUPT_HALVES |
						    OMITS_CALL_EXITS))
		return true;
	array_for_each(part, &explanation->parts.all) {
		enum reason reason = part->finding.is.reason;

		if (part->finding.inferred || reason == REASON_UNKNOWN ||
		    reason == REASON_UNSEEN_RIVAL || reason == REASON_NO_WAKEUP)
			return true;
	}
	return false;
}

void answer_write_omissions(struct answer *answer)
{
	const struct model *model = answer->explanation->model;
	struct text text = { .ascii = answer->ascii };

	if (!meets_omissions(answer->explanation))
		return;
	for_each_omission(omission, model) {
		text_omission(&text, model, omission);
		answer_add_note(answer, &text);
	}
	text_free(&text);
}

void answer_write_notes(struct answer *answer)
{
	static note_fn *const of_cycles[] = {
		note_cycle,    note_loop,	 note_doubted,
		note_start_up, note_gap,	 note_flags,
		note_loss,     note_hidden_loss, note_program_loss
	};
	const struct explanation *explanation = answer->explanation;
	struct text text = { .ascii = answer->ascii };

	for (size_t i = 0; explanation->is_cycle && i < ARRAY_SIZE(of_cycles);
	     i++) {
		of_cycles[i](&text, explanation);
		answer_add_note(answer, &text);
	}
	note_steps_back(&text, explanation);
	answer_add_note(answer, &text);
	text_free(&text);
}

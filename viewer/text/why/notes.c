// SPDX-License-Identifier: MIT
/* The notes that say what the log leaves out, or in doubt. */
#include "lib/cycles/doubts.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"
#include "viewer/text/why/phrase.h"

static bool is_imported(const struct explanation *explanation)
{
	return log_fact(model_log(explanation->model), "imported");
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
	const struct cycle *cycle = &loop->longest_start_up;

	if (cycle_ns(&loop->first) > cycle_ns(cycle))
		cycle = &loop->first;
	if (!cycle_ns(cycle) || !lateness_of_cycle(loop, cycle) ||
	    doubt_of_cycle(loop->options, loop, cycle))
		return;
	text_add(text, cycle->is_first ?
			       "Its first cycle ran cold, and took " :
			       "Before its loop got going, it once took ");
	text_duration(text, cycle_ns(cycle));
	text_add(text, ", which is left out as start-up: ");
	text_interval_flags(text, cycle);
	text_add(text, " explains it.");
}

static void note_last(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	struct cycle last = loop->last;

	if (loop->lateness == LATE && !loop_deadline_ns(loop))
		return;
	if (!lateness_of_last_may_differ(loop))
		return;
	last.to_ns = last.latest_ns;
	if (!lateness_of_last_is_unknown(loop)) {
		text_add(text, "Its last cycle and its winding up took ");
		text_duration(text, cycle_ns(&last));
		text_add(text, " together, which is within its period.");
		return;
	}
	text_add(
		text,
		"Its last cycle cannot be told from what it did after its loop: ");
	text_interval_flags(text, &last);
	text_add(text, " shows both.");
}

static void note_end(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (loop->is_cut_by_end && loop->lateness == NOT_LATE)
		text_add(
			text,
			"The log ends in its last cycle, which was on time until then.");
}

static void note_other_loops(struct text *text,
			     const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (loop->side_cycles) {
		text_add(text,
			 loop_is_timed(loop) ? "Other events" : "A timer");
		text_add(text, " ended the same wait for ");
		text_grouped(text, loop->side_cycles);
		text_add(text, " more cycles, which are judged apart. ");
	}
	if (loop->other_cycles > loop->side_cycles) {
		text_add(text, "At other times it ran in another loop, for ");
		text_grouped(text, loop->other_cycles - loop->side_cycles);
		text_add(text, " cycles: --from and --to choose a time. ");
	}
	text->count -= !!text->count;
}

static void note_gap(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	struct cycle gap = loop->longest_gap;

	if (!lateness_has_long_gap(loop))
		return;
	gap.to_ns = gap.from_ns;
	gap.from_ns -= gap.gap_ns - loop->period_ns;
	text_add(text, "Once it went ");
	text_duration(text, gap.gap_ns);
	text_add(text, " between releases: ");
	text_interval_flags(text, &gap);
	text_add(text, " follows its waker.");
}

static void note_flags(struct text *text, const struct explanation *explanation)
{
	if (explanation->loop->flagless)
		text_add(
			text,
			"The trace has no flags, so a wait for a lock may pass for the end of a cycle. trace-cmd report -l, a trace.dat and perf's CTF have them.");
}

static void note_loss(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	bool is_marked = cycle_kind_is_marked(loop->info.kind);

	if (!loop->losses && cycle_scan_saw(explanation->scan, EV_DROPPED))
		text_add(text, "Events were lost outside its known cycles.");
	if (!loop->losses)
		return;
	if (is_marked && !is_imported(explanation)) {
		text_add(
			text,
			"A program's own events were lost: a worse cycle may be missing. RTMON_POOL_SIZE gives it a larger buffer.");
		return;
	}
	text_add(text, cycle_scan_saw(explanation->scan, EV_DROPPED) ?
			       "Events were lost, and cycles with them, in " :
			       "The log loses sight of it, and of cycles, in ");
	text_grouped(text, loop->losses);
	text_printf(text, " place%s: a worse one may be missing.",
		    loop->losses == 1 ? "" : "s");
	if (cycle_scan_saw(explanation->scan, EV_DROPPED))
		text_printf(text, " %s gives it a larger buffer.",
			    is_imported(explanation) ?
				    "A setting of its tracer" :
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

/* The longest absence that is likely to be longer than the breakdown says, or NULL. */
static const struct part *open_absence(const struct explanation *explanation)
{
	const struct part *found = NULL;

	array_for_each(part, &explanation->parts.all)
		if (part_is_absence(part) &&
		    part->finding.lead_ns >
			    interval_ns(explanation->time) / NEGLIGIBLE_SHARE &&
		    (!found || part->ns > found->ns))
			found = part;
	return found;
}

static void note_absence(struct text *text,
			 const struct explanation *explanation)
{
	const struct part *part = open_absence(explanation);

	if (!part || !explanation->unusual)
		return;
	text_printf(text, "A late timer shows that CPU %d was away from ",
		    part->finding.cpu);
	text_seconds(text, part->finding.began_ns, 6);
	text_add(text, " s, when it was due. The stall may have begun up to ");
	text_duration(text, part->finding.lead_ns);
	text_add(
		text,
		" sooner, and the breakdown gives that time to what seemed to run.");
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
	if ((explanation->is_cycle && lateness_is_unknown(explanation->loop)) ||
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
		note_cycle, note_loop, note_doubted,	 note_start_up,
		note_last,  note_end,  note_other_loops, note_gap,
		note_flags, note_loss, note_hidden_loss,
	};
	const struct explanation *explanation = answer->explanation;
	struct text text = { .ascii = answer->ascii };

	note_absence(&text, explanation);
	answer_add_note(answer, &text);
	for (size_t i = 0; explanation->is_cycle && i < ARRAY_SIZE(of_cycles);
	     i++) {
		of_cycles[i](&text, explanation);
		answer_add_note(answer, &text);
	}
	note_steps_back(&text, explanation);
	answer_add_note(answer, &text);
	text_free(&text);
}

// SPDX-License-Identifier: MIT
/* The notes that say what a cycle is here, and how this one was measured. */
#include "lib/log/facts.h"
#include "viewer/text/omissions.h"
#include "viewer/text/why/phrase.h"

static void text_release(struct text *text,
			 const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;
	bool is_own = cycle->root == explanation->task;

	if (cycle->release == RELEASE_UNSEEN) {
		text_add(text, "its release");
	} else if (cycle->release == RELEASE_INTERRUPT &&
		   cycle->label != NO_LABEL) {
		text_interrupt(text, explanation->model, cycle->label);
	} else if (is_own) {
		text_add(text, cycle->release == RELEASE_TIMER ?
				       "its timer's programmed expiry" :
				       "its wake-up");
	} else {
		text_add(text, cycle->release == RELEASE_TIMER ?
				       "the timer of " :
				       "the wake-up of ");
		text_explained_task(text, explanation, cycle->root);
	}
}

static void text_cycle_kind(struct text *text,
			    const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	switch (loop->info.kind) {
	case CYCLE_BY_WAIT:
		text_add(text, "each runs from ");
		text_release(text, explanation);
		text_add(text, " to its next ");
		if (loop->info.call.kind == CALL_UNSEEN)
			text_add(text, "wait for one");
		else
			text_syscall(text, explanation->model,
				     loop->info.call.number);
		break;
	case CYCLE_BY_GAP:
		text_add(
			text,
			"it polls, so each is a gap in its running, and only spans would show its own work");
		break;
	case CYCLE_BY_STARVATION:
		text_add(text, "it has no loop, so each is a wait of ");
		text_duration(text, STARVED_NS);
		text_add(text, " or more for a CPU");
		break;
	case CYCLE_BY_SPAN:
		text_add(text, "each is a span named ");
		text_untrusted(
			text, model_string(explanation->model, loop->info.name),
			SIZE_MAX);
		break;
	case CYCLE_BY_EVENTS:
		text_add(text, "each runs from user event ");
		text_untrusted(text, loop->options->marks.begin, SIZE_MAX);
		text_add(text, " to ");
		text_untrusted(text, loop->options->marks.end, SIZE_MAX);
		if (loop->info.name != PAIRED_BY_QUALIFIER)
			break;
		text_add(text, " with the same first qualifier");
		if (explanation->is_cycle &&
		    explanation->cycle.root != NO_TASK &&
		    explanation->cycle.root != explanation->task) {
			text_add(text, ", and ");
			text_explained_task(text, explanation,
					    explanation->cycle.root);
			text_add(text, " began this one");
		}
		break;
	case CYCLE_BY_FRAME:
		text_add(
			text,
			"each runs from the start of a minor frame to its yield, or else to the frame's end. It overran ");
		text_grouped(text, loop->faults[FRAME_OVERRUN]);
		text_add(text, " and underran ");
		text_grouped(text, loop->faults[FRAME_UNDERRUN]);
		break;
	}
}

static void text_missed(struct text *text, const struct loop *loop)
{
	text_add(text, loop->options->deadline_ns ? " The deadline of " :
						    " Its deadline of ");
	text_duration(text, loop_deadline_ns(loop));
	text_add(text, " was missed by ");
	if (loop->missed)
		text_grouped(text, loop->missed);
	else
		text_add(text, "none");
	if (lateness_is_unknown(loop) || lateness_count_unknown(loop))
		text_add(text, " of those that can be judged");
	text_char(text, '.');
}

static void text_unpaired(struct text *text,
			  const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	const struct log *log = model_log(explanation->model);

	if (loop->dropped) {
		text_char(text, ' ');
		text_grouped(text, loop->dropped);
		text_add(text, " never ended, though later ones did.");
	}
	if (!loop->guessed)
		return;
	text_add(text, " Which events belong together is inferred for ");
	text_grouped(text, loop->guessed);
	text_add(text,
		 log_fact(log, FACT_REDACTED) ?
			 ", since a redacted log has no qualifiers." :
		 log_fact(log, "imported") ?
			 ", since another tracer's marks have no qualifiers." :
			 ": give each item a first qualifier of its own.");
}

void note_loop(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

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
	if (loop_deadline_ns(loop) && !loop_is_all_doubted(loop))
		text_missed(text, loop);
	text_unpaired(text, explanation);
	if (loop->skipped) {
		text_char(text, ' ');
		text_grouped(text, loop->skipped);
		text_printf(
			text,
			" more release%s came while it was late, and got no cycle that the log shows.",
			loop->skipped == 1 ? "" : "s");
	}
	if (loop->info.kind == CYCLE_BY_WAIT &&
	    !model_has_class(explanation->model, CLASS_TIMER)) {
		text_add(text, " With ");
		text_recording(text, explanation->model, CLASS_TIMER);
		text_add(text, ", a timer's lateness would count too.");
	}
}

static void text_inferences(struct text *text, u8 inferences)
{
	if (inferences & INFERS_QUEUE)
		text_add(
			text,
			"One run served several releases, so its end is worked out from the thread's usual work (inferred). ");
	if (inferences & INFERS_PERIOD)
		text_add(
			text,
			"No event marks its release, so it is counted from one period after the last (inferred). ");
	if (inferences & INFERS_SIGNAL)
		text_add(
			text,
			"A signal broke into the loop's sleep, so the time that this cycle was due is inferred. ");
	if (inferences & INFERS_WAKEUP)
		text_add(
			text,
			"Its wake-up is not in the log, so this cycle is counted from when its CPU last had room for it (inferred). ");
	if (inferences & INFERS_FREEZE)
		text_add(
			text,
			"It slept in its loop's call with work due, as a frozen thread does, but no event shows a freeze. ");
}

static void text_ends(struct text *text, const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;

	if (cycle->is_possible &&
	    explanation->loop->info.kind == CYCLE_BY_EVENTS)
		text_add(text,
			 "No earlier event has the qualifier of its end. ");
	else if (cycle->is_possible)
		text_add(
			text,
			"The log does not show whether the thread was in its loop then. ");
	else if (cycle->release == RELEASE_UNSEEN)
		text_add(text, "The log does not show this cycle's release. ");
	if (cycle->end == ENDS_IN_LOSS)
		text_add(text,
			 "The log loses sight of this cycle before its end. ");
	if (cycle->end == ENDS_WITH_LOG && !cycle->is_possible)
		text_add(text, "The log ends before this cycle does. ");
	if (cycle->end == ENDS_WITH_LOG &&
	    model_cpu_has_ended(explanation->model, cycle->cpu, cycle->to_ns))
		text_printf(
			text,
			"CPU %d's events end sooner, so its buffer may have filled. ",
			cycle->cpu);
	if (cycle->end == ENDS_WITH_LOOP && !cycle->is_possible)
		text_add(
			text,
			"This is its last cycle, and counts only until it had done its usual work: the rest may be its winding up. ");
}

void note_cycle(struct text *text, const struct explanation *explanation)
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
	text_inferences(text, cycle->inferences);
	if (cycle->release == RELEASE_TIMER &&
	    explanation->loop->info.kind == CYCLE_BY_FRAME)
		text_add(
			text,
			"The frame began late, so it is counted from when it was due. ");
	text_ends(text, explanation);
	text->count -= !!text->count;
}

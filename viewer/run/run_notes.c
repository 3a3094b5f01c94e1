// SPDX-License-Identifier: MIT
/* The sentences that say what a run's counts leave out. */
#include "viewer/run/run_text.h"

#include "viewer/text/why/answer.h"

#define FLAWED_LOGS_NAMED 3

static void begin_sentence(struct text *text, const char *words)
{
	if (text->count)
		text_char(text, ' ');
	text_add(text, words);
}

/* Adds "1 thread" or "2 threads". */
static void text_count(struct text *text, u64 count, const char *noun)
{
	text_grouped(text, count);
	text_printf(text, " %s%s", noun, count == 1 ? "" : "s");
}

void text_run_doubt(struct text *text, const struct whole_run *run,
		    const struct run_thread *thread)
{
	if (!thread->doubt)
		return;
	if (thread->doubt == DOUBT_RESPONSE) {
		begin_sentence(
			text,
			"A response was late, which is explained without --latency.");
		return;
	}
	begin_sentence(text, thread->late ?
				     "More may have been late, since " :
				     "Cycles may have been late, since ");
	if (thread->gaps && thread->doubt == DOUBT_LOSS)
		text_add(text, "it ran on between the logs");
	else
		text_add(text, loop_doubt_words(thread->doubt));
	text_char(text, '.');
	if (!cycle_ns(&thread->doubted.cycle))
		return;
	begin_sentence(text, "That is the ");
	text_duration(text, cycle_ns(&thread->doubted.cycle));
	text_add(text, " from ");
	text_run_place(text, run, &thread->doubted);
	text_add(text, ", which --from or --to can leave out.");
}

static void text_uncounted(struct text *text, const struct whole_run *run,
			   const struct run_thread *thread)
{
	const struct cycle *last = &thread->last.cycle;

	if (cycle_ns(&thread->start_up.cycle)) {
		begin_sentence(text, "A cycle of its start-up took ");
		text_duration(text, cycle_ns(&thread->start_up.cycle));
		text_add(text, " at ");
		text_run_place(text, run, &thread->start_up);
		text_add(text, ", and is not counted as late.");
	}
	if (last->latest_ns) {
		begin_sentence(
			text,
			"Its last cycle cannot be told from what followed its loop: together they took ");
		text_duration(text, last->latest_ns - last->from_ns);
		text_char(text, '.');
	}
}

void text_run_remarks(struct text *text, const struct whole_run *run,
		      const struct run_thread *thread)
{
	u64 cut = thread->unknown - !!thread->last.cycle.latest_ns;

	text_uncounted(text, run, thread);
	if (cut && !thread->doubt) {
		begin_sentence(text, "The length of ");
		text_count(text, cut, "cycle");
		text_add(text, " at a log's edge or a loop's end is unknown.");
	}
	if (thread->long_gap.cycle.gap_ns) {
		begin_sentence(text, "Its releases are no timer's, and once ");
		text_duration(text, thread->long_gap.cycle.gap_ns);
		text_add(text, " passed before the one at ");
		text_run_place(text, run, &thread->long_gap);
		text_char(text, '.');
	}
	if (thread->design_ns && thread->keeps_period &&
	    !run_thread_has_limit(run, thread)) {
		begin_sentence(text, "It takes ");
		text_duration(text, thread->design_ns);
		text_add(
			text,
			" too often for that to be unusual: a limit below it shows the causes.");
	}
	if (thread->silent_ns) {
		begin_sentence(text, "It had no release in a log's last ");
		text_duration(text, thread->silent_ns);
		text_add(text, ": if its loop was meant to stop, give --to.");
	}
	if (thread->lacks_timers)
		begin_sentence(
			text,
			"The log has no timers, so its times leave out a timer's own lateness.");
	if (thread->skipped) {
		begin_sentence(text, "It skipped ");
		text_count(text, thread->skipped, "release");
		text_add(text, " as it fell behind.");
	}
}

static void text_flaw(struct text *text, const struct run_part *part,
		      bool has_flaw, const char *words)
{
	if (!has_flaw)
		return;
	begin_sentence(text, "");
	text_untrusted(text, part->input->log.path, SIZE_MAX);
	text_printf(text, " %s", words);
}

static void text_part_flaws(struct text *text, const struct run_part *part)
{
	const struct run_flaws *flaws = &part->flaws;

	text_flaw(text, part, flaws->has_loss, "lost ");
	if (flaws->dropped)
		text_count(text, flaws->dropped, "event");
	else if (flaws->has_loss)
		text_add(text, "events");
	text_add(text, flaws->has_loss ? "." : "");
	text_flaw(text, part, flaws->is_cut,
		  "is cut short, or is still being written.");
	text_flaw(text, part, flaws->is_damaged, "is damaged.");
	text_flaw(text, part, flaws->is_partial,
		  "is of a trace that could not all be read.");
	text_flaw(text, part, flaws->hides_losses,
		  "is of a trace that would not show a loss of events.");
}

void text_run_flaws(struct text *text, const struct whole_run *run)
{
	size_t flawed = 0;

	array_for_each(part, &run->parts)
		if (run_part_is_flawed(part) && flawed++ < FLAWED_LOGS_NAMED)
			text_part_flaws(text, part);
	if (flawed <= FLAWED_LOGS_NAMED)
		return;
	begin_sentence(text, "Events may be missing from ");
	text_count(text, flawed - FLAWED_LOGS_NAMED, "more log");
	text_char(text, '.');
}

void text_run_logs(struct text *text, const struct whole_run *run)
{
	s64 recorded_ns = 0, end_ns = 0;

	if (run->input.names.count == 1)
		return;
	array_for_each(part, &run->input.all) {
		recorded_ns += part->end_ns - MAX(part->start_ns, end_ns);
		end_ns = part->end_ns;
	}
	begin_sentence(text, "The ");
	text_count(text, run->input.names.count, "log");
	text_add(text, " cover ");
	text_duration(text, recorded_ns);
	if (recorded_ns < run->end_ns) {
		text_add(text, ", and leave out ");
		text_duration(text, run->end_ns - recorded_ns);
		text_add(text, " between them");
	}
	text_char(text, '.');
}

static void text_no_thread(struct text *text, const struct whole_run *run)
{
	const struct run_options *options = &run->options;

	begin_sentence(text, "");
	text_untrusted(text, run->input.path, SIZE_MAX);
	if (!options->thread) {
		text_add(text, " has no thread with ");
	} else {
		text_add(text, run->has_named_thread ? " has a thread '" :
						       " has no thread '");
		text_untrusted(text, options->thread, SIZE_MAX);
		if (!run->has_named_thread) {
			text_add(text, "': `rtview stats` lists them.");
			return;
		}
		text_add(text, "', but it has no ");
	}
	if (options->marks.span)
		text_add(text, options->thread ? "whole span of that name" :
						 "a whole span of that name");
	else if (options->marks.begin)
		text_add(text, options->thread ? "pair of those user events" :
						 "a pair of those user events");
	else
		text_add(text, options->thread ? "cycles" : "a steady loop");
	text_add(text, options->from || options->to || options->cpus ?
			       " there." :
			       ".");
	if (!options->thread && run->omitted.normal)
		text_add(text, " --thread chooses one of the others.");
}

static void text_omitted(struct text *text, const struct whole_run *run)
{
	const struct run_omissions *omitted = &run->omitted;

	if (omitted->late_ns) {
		begin_sentence(text, "Normal threads are left out, but ");
		text_comm(text, omitted->late_comm);
		text_printf(text, " %u was once held up for ",
			    omitted->late_tid);
		text_duration(text, omitted->late_ns);
		text_printf(text, ": --thread %u shows that.",
			    omitted->late_tid);
	} else if (omitted->namesakes) {
		begin_sentence(
			text,
			"Normal threads of that name are left out: give a tid for one of them.");
	}
	if (omitted->without_cycles && run->parts.count == 1) {
		begin_sentence(text, "No cycles were found in ");
		text_count(text, omitted->without_cycles,
			   "other real-time thread");
		text_char(text, '.');
	}
}

/* The logs of a run are mostly recorded alike, so the first that omits anything tells. */
static void text_omissions(struct text *text, const struct whole_run *run)
{
	array_for_each(part, &run->parts) {
		if (part->omissions && *part->omissions) {
			begin_sentence(text, part->omissions + 1);
			return;
		}
	}
}

static bool lacks_states(const struct whole_run *run)
{
	array_for_each(thread, &run->threads)
		if ((*thread)->doubt == DOUBT_WAKEUPS ||
		    (*thread)->doubt == DOUBT_SWITCHES)
			return true;
	return false;
}

void text_run_choice(struct text *text, const struct whole_run *run)
{
	const struct cycle_marks *marks = &run->options.marks;

	if (!run->threads.count) {
		text_no_thread(text, run);
		if (!marks->span && !marks->begin)
			text_omissions(text, run);
		return;
	}
	if (lacks_states(run))
		text_omissions(text, run);
	if (run->choice == RUN_NORMAL)
		begin_sentence(
			text,
			"No real-time thread is seen to run in cycles, so these are the normal ones.");
	text_omitted(text, run);
}

// SPDX-License-Identifier: MIT
#include "rtmond/recorder/losses.h"

#include <rtmon/abi.h>
#include <signal.h>
#include <time.h>

#include "rtmond/core/report.h"

/* A cause of less than this share of the losses would only distract. */
#define MINOR_SHARE 10

static u64 own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (u64)used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

/* signals_catch() blocks SIGCONT, so that it stays to be found. */
static bool has_resumed(void)
{
	sigset_t resumed;

	sigemptyset(&resumed);
	sigaddset(&resumed, SIGCONT);
	return sigtimedwait(&resumed, NULL, &(struct timespec){}) == SIGCONT;
}

static struct drain_gap gap_since_poll(struct losses *losses,
				       const struct recording *recording,
				       const struct log_output *output)
{
	struct poll_mark from = losses->last;
	struct poll_mark to = { clock_now(RTMON_CLOCK_MONOTONIC),
				clock_now(recording->kernel_clock),
				own_cpu_ns(), output->waited_ns,
				sched_getcpu() };
	struct drain_gap gap = { from, to, LOST_TO_BURST };
	s64 spent[LOSS_CAUSES] = {
		[LOST_TO_BURST] = losses->slept_ns,
		[LOST_TO_WORK] = (s64)(to.cpu_ns - from.cpu_ns),
		[LOST_TO_OUTPUT] = (s64)(to.output_ns - from.output_ns) +
				   losses->held_up_ns,
	};

	if (!from.monotonic)
		return gap;
	spent[LOST_TO_STARVATION] = (s64)(to.monotonic - from.monotonic) -
				    spent[LOST_TO_BURST] - spent[LOST_TO_WORK] -
				    spent[LOST_TO_OUTPUT];
	for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++)
		if (spent[cause] > spent[gap.cause])
			gap.cause = cause;
	gap.cause_ns = spent[gap.cause];
	if (gap.cause != LOST_TO_STARVATION)
		return gap;
	losses->was_stopped |= has_resumed();
	if (losses->was_stopped)
		gap.cause = LOST_TO_SIGSTOP;
	return gap;
}

void losses_note_poll(struct losses *losses, const struct recording *recording,
		      const struct log_output *output)
{
	losses->gap = gap_since_poll(losses, recording, output);
	losses->last = losses->gap.to;
	losses->slept_ns = losses->held_up_ns = 0;
	losses->was_stopped = false;
}

static bool is_longest(const struct losses *losses)
{
	const struct drain_gap *gap = &losses->gap;

	return gap->cause_ns > losses->totals[gap->cause].longest_ns;
}

static void blame_gap(struct losses *losses, enum loss_place place, u64 dropped)
{
	const struct drain_gap *gap = &losses->gap;
	struct loss_total *total = &losses->totals[gap->cause];

	total->count[place] += dropped - losses->seen[place];
	losses->seen[place] = dropped;
	if (!is_longest(losses))
		return;
	total->longest_ns = gap->cause_ns;
	losses->found_longest |= gap->cause == LOST_TO_STARVATION;
}

/* The wait may have come since the poll began, in the very read of a buffer. */
static void take_longer_gap(struct losses *losses,
			    const struct recording *recording,
			    const struct log_output *output)
{
	struct drain_gap reading = gap_since_poll(losses, recording, output);

	if (reading.cause_ns <= losses->gap.cause_ns)
		return;
	/* A search of the gap before would name the wrong task. */
	if (reading.from.monotonic != losses->gap.from.monotonic)
		losses->is_searching = false;
	losses->gap = reading;
}

void losses_count(struct losses *losses, const struct recording *recording,
		  const struct log_output *output,
		  const u64 dropped[LOSS_PLACES])
{
	for (enum loss_place place = 0; place < LOSS_PLACES; place++) {
		if (dropped[place] <= losses->seen[place])
			continue;
		take_longer_gap(losses, recording, output);
		blame_gap(losses, place, dropped[place]);
	}
}

static void begin_search(struct losses *losses,
			 const struct recording *recording)
{
	const struct drain_gap *gap = &losses->gap;

	hog_search_free(&losses->search);
	hog_search_begin(&losses->search, recording->kernel_clock,
			 gap->from.clock, gap->to.clock,
			 (int[]){ gap->from.cpu, gap->to.cpu });
}

/* Some sources learn of a loss only as they are flushed. */
bool losses_begin_search(struct losses *losses,
			 const struct recording *recording,
			 const struct log_output *output)
{
	take_longer_gap(losses, recording, output);
	losses->is_searching = losses->gap.cause == LOST_TO_STARVATION &&
			       (losses->found_longest || is_longest(losses));
	if (losses->is_searching)
		begin_search(losses, recording);
	return losses->is_searching;
}

void losses_end_search(struct losses *losses, const struct recording *recording)
{
	if (losses->found_longest) {
		/* After a wait within the flush, only /proc is left to ask. */
		if (!losses->is_searching)
			begin_search(losses, recording);
		free(losses->hog);
		losses->hog = hog_search_result(&losses->search,
						losses->gap.cause_ns);
	}
	hog_search_free(&losses->search);
	losses->is_searching = losses->found_longest = false;
}

static char *larger_buffer(const struct recording_config *config)
{
	if (config->buffer_size >= RTMON_RING_MAX)
		return new_string("record fewer classes");
	return new_string("give a larger -b than %s, or fewer classes",
			  figure_bytes(config->buffer_size).text);
}

/*
 * Bursts in pools get no advice here: the user source names the pools to
 * enlarge.
 */
static void advise(const struct losses *losses, enum loss_cause cause,
		   const struct recording_config *config)
{
	const struct loss_total *total = &losses->totals[cause];
	u64 in_buffers = total->count[IN_BUFFERS];
	struct figure all = figure_count(in_buffers + total->count[IN_POOLS]);
	struct figure longest = figure_time(total->longest_ns);
	char *larger = larger_buffer(config);

	if (cause == LOST_TO_BURST && in_buffers)
		report_line(
			"%s events were lost in bursts that filled a CPU's buffer between two polls: %s",
			figure_count(in_buffers).text, larger);
	else if (cause == LOST_TO_WORK && in_buffers)
		report_line(
			"%s events were lost while rtmond was busy with those before: %s%s",
			figure_count(in_buffers).text, larger,
			config->compress ? ", or no -z" : "");
	else if (cause == LOST_TO_OUTPUT)
		report_line(
			"%s events were lost while rtmond waited up to %s for the log's disk or reader: write to a faster one%s",
			all.text, longest.text,
			config->compress ? "" : ", or give -z");
	else if (cause == LOST_TO_STARVATION)
		report_line(
			"%s events were lost while rtmond was starved for up to %s%s%s: give rtmond another CPU (taskset) or a higher priority (chrt)",
			all.text, longest.text, losses->hog ? ", when " : "",
			losses->hog ?: "");
	else if (cause == LOST_TO_SIGSTOP)
		report_line(
			"%s events were lost while rtmond was stopped by a signal, for up to %s",
			all.text, longest.text);
	free(larger);
}

void losses_advise(const struct losses *losses,
		   const struct recording_config *config)
{
	for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++) {
		const u64 *count = losses->totals[cause].count;
		bool matters = false;

		for (enum loss_place place = 0; place < LOSS_PLACES; place++)
			matters |= count[place] * MINOR_SHARE >
				   losses->seen[place];
		if (matters)
			advise(losses, cause, config);
	}
}

void losses_free(struct losses *losses)
{
	free(losses->hog);
}

// SPDX-License-Identifier: MIT
#include "rtmond/losses.h"

#include <rtmon/abi.h>
#include <signal.h>
#include <time.h>

#include "rtmond/report.h"

/* A cause of less than this share of the losses would only distract. */
#define MINOR_SHARE 10

static u64 own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (u64)used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

/* catch_signals() blocks SIGCONT, so that it stays to be found. */
static bool was_stopped(void)
{
	sigset_t resumed;

	sigemptyset(&resumed);
	sigaddset(&resumed, SIGCONT);
	return sigtimedwait(&resumed, NULL, &(struct timespec){}) == SIGCONT;
}

static void find_cause(struct losses *losses)
{
	const struct poll_mark *from = &losses->before, *to = &losses->last;
	s64 spent[LOSS_CAUSES] = {
		[LOST_TO_BURST] = losses->slept_ns,
		[LOST_TO_WORK] = (s64)(to->cpu_ns - from->cpu_ns),
		[LOST_TO_OUTPUT] = (s64)(to->output_ns - from->output_ns) +
				   losses->held_up_ns,
	};

	spent[LOST_TO_RIVAL] = (s64)(to->monotonic - from->monotonic) -
			       spent[LOST_TO_BURST] - spent[LOST_TO_WORK] -
			       spent[LOST_TO_OUTPUT];
	losses->cause = LOST_TO_BURST;
	for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++)
		if (spent[cause] > spent[losses->cause])
			losses->cause = cause;
	losses->cause_ns = spent[losses->cause];
	if (losses->cause == LOST_TO_RIVAL && was_stopped())
		losses->cause = LOST_TO_SIGSTOP;
}

void losses_note_poll(struct losses *losses, const struct recording *recording,
		      const struct outlet *outlet)
{
	losses->before = losses->last;
	losses->last = (struct poll_mark){ clock_now(RTMON_CLOCK_MONOTONIC),
					   clock_now(recording->clock),
					   own_cpu_ns(), outlet->waited_ns,
					   sched_getcpu() };
	if (losses->before.monotonic)
		find_cause(losses);
	losses->slept_ns = losses->held_up_ns = 0;
}

static bool is_longest(const struct losses *losses)
{
	return losses->cause_ns > losses->totals[losses->cause].longest_ns;
}

void losses_count(struct losses *losses, const u64 dropped[LOSS_PLACES])
{
	struct loss_total *total = &losses->totals[losses->cause];

	for (enum loss_place place = 0; place < LOSS_PLACES; place++) {
		if (dropped[place] <= losses->seen[place])
			continue;
		total->count[place] += dropped[place] - losses->seen[place];
		losses->seen[place] = dropped[place];
		if (!is_longest(losses))
			continue;
		total->longest_ns = losses->cause_ns;
		losses->found_longest |= losses->cause == LOST_TO_RIVAL;
	}
}

/* Some sources learn of a loss only as they are flushed. */
bool losses_begin_search(struct losses *losses, enum rtmon_clock clock)
{
	losses->is_searching = losses->cause == LOST_TO_RIVAL &&
			       (losses->found_longest || is_longest(losses));
	if (losses->is_searching)
		rival_search_begin(&losses->search, clock, losses->before.clock,
				   losses->last.clock,
				   (int[]){ losses->before.cpu,
					    losses->last.cpu });
	return losses->is_searching;
}

void losses_end_search(struct losses *losses)
{
	if (losses->is_searching && losses->found_longest) {
		free(losses->rival);
		losses->rival =
			rival_search_result(&losses->search, losses->cause_ns);
	}
	rival_search_free(&losses->search);
	losses->is_searching = losses->found_longest = false;
}

static char *larger_buffer(const struct recording_config *config)
{
	if (config->buffer_size >= RTMON_RING_MAX)
		return new_string("record fewer classes");
	return new_string("give a larger -b than %s, or fewer classes",
			  in_bytes(config->buffer_size).text);
}

/* The user source says which pools were too small, and that is all of their cure. */
static void advise(const struct losses *losses, enum loss_cause cause,
		   const struct recording_config *config)
{
	const struct loss_total *total = &losses->totals[cause];
	u64 in_buffers = total->count[IN_BUFFERS];
	struct figure all = grouped(in_buffers + total->count[IN_POOLS]);
	struct figure longest = in_time(total->longest_ns);
	char *larger = larger_buffer(config);

	if (cause == LOST_TO_BURST && in_buffers)
		report("%s events were lost in bursts that filled a CPU's buffer between two polls: %s",
		       grouped(in_buffers).text, larger);
	else if (cause == LOST_TO_WORK && in_buffers)
		report("%s events were lost while rtmond was busy with those before: %s%s",
		       grouped(in_buffers).text, larger,
		       config->compress ? ", or no -z" : "");
	else if (cause == LOST_TO_OUTPUT)
		report("%s events were lost while rtmond waited up to %s for the log's disk or reader: write to a faster one%s",
		       all.text, longest.text,
		       config->compress ? "" : ", or give -z");
	else if (cause == LOST_TO_RIVAL)
		report("%s events were lost while rtmond was starved for up to %s%s%s: give rtmond another CPU (taskset) or a higher priority (chrt)",
		       all.text, longest.text, losses->rival ? ", when " : "",
		       losses->rival ?: "");
	else if (cause == LOST_TO_SIGSTOP)
		report("%s events were lost while rtmond was stopped by a signal, for up to %s",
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
	free(losses->rival);
}

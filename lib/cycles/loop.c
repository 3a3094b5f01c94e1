// SPDX-License-Identifier: MIT
#include "lib/cycles/loop.h"

#include <math.h>
#include <string.h>

#include "lib/base/sorted.h"
#include "lib/cycles/doubts.h"

#define SAMPLE_SIZE 255
#define FEWEST_CYCLES 2
/* A loop may pause before it gets going. */
#define SETTLING_CYCLES 3
/* doc/reference/why.md gives these rules. */
#define ALWAYS_NOTABLE_NS (10 * NSEC_PER_MSEC)
#define NEVER_NOTABLE_NS (50 * NSEC_PER_USEC)
#define OUTLIER_FACTOR 20

static bool is_worse(const struct cycle *a, const struct cycle *b)
{
	return a->fault != b->fault ? a->fault > b->fault :
				      cycle_ns(a) > cycle_ns(b);
}

static void keep_if_bad(struct loop *loop, const struct cycle *cycle,
			unsigned int limit)
{
	size_t at = loop->worst.count;

	while (at && is_worse(cycle, &loop->worst.at[at - 1]))
		at--;
	if (at >= limit)
		return;
	if (loop->worst.count < limit)
		array_push(&loop->worst);
	memmove(loop->worst.at + at + 1, loop->worst.at + at,
		(loop->worst.count - at - 1) * sizeof(*cycle));
	loop->worst.at[at] = *cycle;
}

static void end_overrun(struct loop *loop, const struct cycle_options *options)
{
	if (cycle_ns(&loop->overrun))
		keep_if_bad(loop, &loop->overrun, options->worst);
	loop->overrun = (struct cycle){};
}

/* Reservoir sampling, by a hash and not by chance, so that every run agrees. */
static void sample(struct loop *loop, struct cycle cycle, s64 last_to_ns)
{
	u64 hash = ++loop->sampled * 0x9e3779b97f4a7c15, place;

	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
	place = (hash >> 32) * loop->sampled >> 32;
	if (last_to_ns < cycle.to_ns)
		cycle.from_ns = MAX(cycle.from_ns, last_to_ns);
	if (loop->sample.count < SAMPLE_SIZE)
		*array_push(&loop->sample) = cycle;
	else if (place < SAMPLE_SIZE)
		loop->sample.at[place] = cycle;
}

static s64 distance(const struct cycle *cycle, s64 ns)
{
	return MAX(MAX(cycle->from_ns - ns, ns - cycle->to_ns), 0);
}

static bool is_chosen(const struct cycle_options *options,
		      const struct cycle *cycle)
{
	return cycle->to_ns > options->from_ns &&
	       cycle->from_ns <= options->to_ns &&
	       (!options->cpus ||
		(cycle->cpu != NO_CPU && CPU_ISSET(cycle->cpu, options->cpus)));
}

/* A new thread's first cycle runs cold, and may hold all of its setting up. */
static bool survives_start_up(struct loop *loop, struct cycle *cycle)
{
	bool is_first = !cycle_ns(&loop->first);

	/* A backlog that grows is an overload. */
	if (!is_first &&
	    (!cycle->behind || cycle_ns(cycle) > loop->backlog_ns)) {
		loop->starting = false;
		return true;
	}
	loop->backlog_ns = cycle_ns(cycle);
	if (is_first)
		loop->first = *cycle;
	if (cycle->behind || cycle->ran_ns == NO_TIME)
		return false;
	cycle->to_ns = MIN(cycle->to_ns, cycle->ran_ns);
	cycle->end = ENDS_AT_FIRST_RUN;
	return true;
}

static void count_cycle(struct loop *loop, const struct cycle_options *options,
			struct cycle cycle)
{
	loop->cycles++;
	if (unlikely(options->doubts.list.count) &&
	    doubt_of_cycle(options, loop, &cycle)) {
		loop->doubted++;
		if (is_worse(&cycle, &loop->longest_doubted))
			loop->longest_doubted = cycle;
		return;
	}
	loop->faults[cycle.fault]++;
	loop->missed += options->deadline_ns &&
			cycle_ns(&cycle) > options->deadline_ns;
	if (cycle.gap_ns > loop->longest_gap.gap_ns && !cycle.behind &&
	    cycle.idle_ns > cycle.gap_ns / 2 && cycle.end == ENDS_ASLEEP &&
	    loop->cycles > SETTLING_CYCLES &&
	    !doubt_between(options, loop, cycle.from_ns - cycle.gap_ns,
			   cycle.from_ns))
		loop->longest_gap = cycle;
	if (cycle.behind && cycle_ns(&loop->overrun)) {
		cycle.followers = ++loop->overrun.followers;
		if (cycle_ns(&cycle) > cycle_ns(&loop->overrun))
			loop->overrun = cycle;
		return;
	}
	end_overrun(loop, options);
	loop->overrun = cycle;
}

void loop_add_cycle(struct loop *loop, const struct cycle_options *options,
		    struct cycle cycle)
{
	s64 last_to_ns = loop->added_to_ns;

	if (cycle_ns(&cycle) <= 0)
		return;
	loop->added_to_ns = cycle.to_ns;
	if (unlikely(options->near_ns) &&
	    (!cycle_ns(&loop->nearest) ||
	     distance(&cycle, options->near_ns) <
		     distance(&loop->nearest, options->near_ns)))
		loop->nearest = cycle;
	if (unlikely(loop->starting) && !survives_start_up(loop, &cycle))
		return;
	loop->all_cycles++;
	/* Late cycles stay out of the sample, unless the thread is never on time. */
	if (cycle.end == ENDS_ASLEEP && (!cycle.behind || !loop->sampled))
		sample(loop, cycle, last_to_ns);
	if (is_chosen(options, &cycle))
		count_cycle(loop, options, cycle);
}

static int by_length(const void *a, const void *b)
{
	return COMPARE(cycle_ns(a), cycle_ns(b));
}

static int by_gap(const void *left, const void *right)
{
	const struct cycle *a = left, *b = right;

	return COMPARE(a->gap_ns, b->gap_ns);
}

static int by_idle(const void *left, const void *right)
{
	const struct cycle *a = left, *b = right;

	return COMPARE(a->idle_ns, b->idle_ns);
}

static struct cycle *sort_sample(struct loop *loop,
				 int (*compare)(const void *, const void *))
{
	qsort(loop->sample.at, loop->sample.count, sizeof(struct cycle),
	      compare);
	return loop->sample.at;
}

/* The longest tenth is left out, so that a wait to be started counts for little. */
static double mean_idle_ns(struct loop *loop)
{
	const struct cycle *cycles = sort_sample(loop, by_idle);
	size_t count = MAX(loop->sample.count * 9 / 10, 1);
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (double)cycles[i].idle_ns;
	return sum / (double)count;
}

/* A sleep on an absolute timer is most likely the loop's, and one on a lock least. */
static double weight_of(const struct loop *loop)
{
	if (cycle_kind_is_marked(loop->kind))
		return 1e-9;
	if (loop->kind == CYCLE_BY_ANY_SLEEP)
		return 0.5;
	if (loop->kind == CYCLE_BY_KERNEL_SLEEP || call_is_lock(&loop->call))
		return 0.02;
	if (2 * loop->timed_wakes < loop->wakes)
		return 1;
	return loop->call.kind == CALL_SLEEP_FOR ? 3 : 20;
}

static s64 lateness_ns(const struct loop *loop)
{
	return cycle_ns(loop->worst.at) - cycle_ns(&loop->usual);
}

int loop_compare_lateness(const struct loop *a, const struct loop *b)
{
	return COMPARE(a->worst.at->fault, b->worst.at->fault) ?:
		       COMPARE(loop_is_all_doubted(b), loop_is_all_doubted(a)) ?:
		       COMPARE(lateness_ns(a), lateness_ns(b));
}

bool loop_is_realtime(const struct loop *loop)
{
	return 2 * loop->realtime_wakes > loop->wakes;
}

bool cycle_is_unusual(const struct loop *loop, const struct cycle *cycle,
		      s64 deadline_ns)
{
	s64 usual_ns = cycle_ns(&loop->usual);
	s64 excess_ns = cycle_ns(cycle) - usual_ns;

	if (cycle->fault)
		return true;
	if (deadline_ns)
		return cycle_ns(cycle) > deadline_ns;
	if (loop_is_timed(loop) && loop->period_ns &&
	    cycle_ns(cycle) > loop->period_ns)
		return true;
	if (excess_ns < MAX(NEVER_NOTABLE_NS, usual_ns / 4))
		return false;
	return excess_ns > MIN(loop->period_ns / 2, ALWAYS_NOTABLE_NS) ||
	       excess_ns / OUTLIER_FACTOR > usual_ns;
}

/*
 * From its wake-up on, a thread that is woken late looks punctual.  If its other
 * wake-ups are regular, and no cycle is unusual, the longest gap is its worst cycle.
 */
static void check_longest_gap(struct loop *loop,
			      const struct cycle_options *options,
			      s64 spread_ns)
{
	struct cycle cycle = loop->longest_gap;

	if (!loop->worst.count || cycle.timed || cycle.unwoken ||
	    cycle_kind_is_marked(loop->kind) || options->deadline_ns ||
	    spread_ns >= loop->period_ns / 4 ||
	    cycle.gap_ns < 2 * loop->period_ns ||
	    cycle_is_unusual(loop, loop->worst.at, 0))
		return;
	cycle.from_ns -= cycle.gap_ns - loop->period_ns;
	cycle.woken_late = true;
	keep_if_bad(loop, &cycle, options->worst);
}

double loop_finish(struct loop *loop, const struct cycle_options *options)
{
	size_t count = loop->sample.count;
	bool chosen = options->span || options->begin ||
		      loop->kind == CYCLE_BY_FRAME;
	double cycles = (double)loop->sampled;
	const struct cycle *sorted;

	end_overrun(loop, options);
	if (loop->doubted && loop_is_all_doubted(loop))
		keep_if_bad(loop, &loop->longest_doubted, options->worst);
	if (options->only)
		return loop->kind == options->only->kind &&
		       loop->key == options->only->key &&
		       cycle_ns(&loop->nearest);
	if (!count || (!chosen && loop->all_cycles < FEWEST_CYCLES))
		return 0;
	loop->usual = sort_sample(loop, by_length)[(count - 1) / 2];
	sorted = sort_sample(loop, by_gap);
	loop->period_ns = sorted[count / 2].gap_ns;
	check_longest_gap(loop, options,
			  sorted[count * 3 / 4].gap_ns -
				  sorted[count / 4].gap_ns);
	if (loop->kind == CYCLE_BY_FRAME)
		return INFINITY;
	/* A loop spends most of its sleep waiting for its next cycle. */
	return weight_of(loop) * (mean_idle_ns(loop) + 1) * cycles *
	       log2(cycles + 1);
}

void loop_free(struct loop *loop)
{
	free(loop->worst.at);
	free(loop->sample.at);
}

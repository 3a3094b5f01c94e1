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

static void keep_if_bad(struct rhythm *rhythm, const struct cycle *cycle,
			unsigned int limit)
{
	size_t at = rhythm->worst.count;

	while (at && is_worse(cycle, &rhythm->worst.at[at - 1]))
		at--;
	if (at >= limit)
		return;
	if (rhythm->worst.count < limit)
		array_push(&rhythm->worst);
	memmove(rhythm->worst.at + at + 1, rhythm->worst.at + at,
		(rhythm->worst.count - at - 1) * sizeof(*cycle));
	rhythm->worst.at[at] = *cycle;
}

static void end_episode(struct rhythm *rhythm,
			const struct cycle_options *options)
{
	if (cycle_ns(&rhythm->episode))
		keep_if_bad(rhythm, &rhythm->episode, options->worst);
	rhythm->episode = (struct cycle){};
}

/* A reservoir, with a hash for its dice so that every run gives one answer. */
static void sample(struct rhythm *rhythm, struct cycle cycle, s64 last_to_ns)
{
	u64 dice = ++rhythm->sampled * 0x9e3779b97f4a7c15, place;

	dice = (dice ^ dice >> 32) * 0xbf58476d1ce4e5b9;
	place = (dice >> 32) * rhythm->sampled >> 32;
	if (last_to_ns < cycle.to_ns)
		cycle.from_ns = MAX(cycle.from_ns, last_to_ns);
	if (rhythm->sample.count < SAMPLE_SIZE)
		*array_push(&rhythm->sample) = cycle;
	else if (place < SAMPLE_SIZE)
		rhythm->sample.at[place] = cycle;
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
static bool survives_start_up(struct rhythm *rhythm, struct cycle *cycle)
{
	bool is_first = !cycle_ns(&rhythm->first);

	/* A backlog that grows is an overload. */
	if (!is_first &&
	    (!cycle->behind || cycle_ns(cycle) > rhythm->backlog_ns)) {
		rhythm->starting = false;
		return true;
	}
	rhythm->backlog_ns = cycle_ns(cycle);
	if (is_first)
		rhythm->first = *cycle;
	if (cycle->behind || cycle->ran_ns == NO_TIME)
		return false;
	cycle->to_ns = MIN(cycle->to_ns, cycle->ran_ns);
	cycle->end = ENDS_AT_FIRST_RUN;
	return true;
}

static void count_cycle(struct rhythm *rhythm,
			const struct cycle_options *options, struct cycle cycle)
{
	rhythm->cycles++;
	if (unlikely(options->doubts.list.count) &&
	    doubt_of_cycle(options, rhythm, &cycle)) {
		rhythm->doubted++;
		if (is_worse(&cycle, &rhythm->longest_doubted))
			rhythm->longest_doubted = cycle;
		return;
	}
	rhythm->faults[cycle.fault]++;
	rhythm->missed += options->deadline_ns &&
			  cycle_ns(&cycle) > options->deadline_ns;
	if (cycle.gap_ns > rhythm->longest_gap.gap_ns && !cycle.behind &&
	    cycle.idle_ns > cycle.gap_ns / 2 && cycle.end == ENDS_ASLEEP &&
	    rhythm->cycles > SETTLING_CYCLES &&
	    !doubt_between(options, rhythm, cycle.from_ns - cycle.gap_ns,
			   cycle.from_ns))
		rhythm->longest_gap = cycle;
	if (cycle.behind && cycle_ns(&rhythm->episode)) {
		cycle.followers = ++rhythm->episode.followers;
		if (cycle_ns(&cycle) > cycle_ns(&rhythm->episode))
			rhythm->episode = cycle;
		return;
	}
	end_episode(rhythm, options);
	rhythm->episode = cycle;
}

void rhythm_add(struct rhythm *rhythm, const struct cycle_options *options,
		struct cycle cycle)
{
	s64 last_to_ns = rhythm->added_to_ns;

	if (cycle_ns(&cycle) <= 0)
		return;
	rhythm->added_to_ns = cycle.to_ns;
	if (unlikely(options->near_ns) &&
	    (!cycle_ns(&rhythm->nearest) ||
	     distance(&cycle, options->near_ns) <
		     distance(&rhythm->nearest, options->near_ns)))
		rhythm->nearest = cycle;
	if (unlikely(rhythm->starting) && !survives_start_up(rhythm, &cycle))
		return;
	rhythm->all_cycles++;
	/* A thread that is never on time has only its own share of a backlog. */
	if (cycle.end == ENDS_ASLEEP && (!cycle.behind || !rhythm->sampled))
		sample(rhythm, cycle, last_to_ns);
	if (is_chosen(options, &cycle))
		count_cycle(rhythm, options, cycle);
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

static struct cycle *sort_sample(struct rhythm *rhythm,
				 int (*compare)(const void *, const void *))
{
	qsort(rhythm->sample.at, rhythm->sample.count, sizeof(struct cycle),
	      compare);
	return rhythm->sample.at;
}

/* Without the longest, so that a wait for the start signal counts for little. */
static double mean_idle_ns(struct rhythm *rhythm)
{
	const struct cycle *cycles = sort_sample(rhythm, by_idle);
	size_t count = MAX(rhythm->sample.count * 9 / 10, 1);
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (double)cycles[i].idle_ns;
	return sum / (double)count;
}

/* Whoever sets a timer by the clock means to be periodic; nobody locks to be. */
static double weight_of(const struct rhythm *rhythm)
{
	if (rhythm->beat >= BEAT_SPAN)
		return 1e-9;
	if (rhythm->beat == BEAT_ANY)
		return 0.5;
	if (rhythm->beat == BEAT_KERNEL || call_is_lock(&rhythm->call))
		return 0.02;
	if (2 * rhythm->timed_wakes < rhythm->wakes)
		return 1;
	return rhythm->call.kind == CALL_SLEEP_FOR ? 3 : 20;
}

static s64 lateness_ns(const struct rhythm *loop)
{
	return cycle_ns(loop->worst.at) - cycle_ns(&loop->usual);
}

int loop_compare_lateness(const struct rhythm *a, const struct rhythm *b)
{
	return COMPARE(a->worst.at->fault, b->worst.at->fault) ?:
		       COMPARE(loop_is_all_doubted(b), loop_is_all_doubted(a)) ?:
		       COMPARE(lateness_ns(a), lateness_ns(b));
}

bool loop_is_realtime(const struct rhythm *loop)
{
	return 2 * loop->realtime_wakes > loop->wakes;
}

bool cycle_is_unusual(const struct rhythm *loop, const struct cycle *cycle,
		      s64 deadline_ns)
{
	s64 usual_ns = cycle_ns(&loop->usual);
	s64 excess_ns = cycle_ns(cycle) - usual_ns;

	if (cycle->fault)
		return true;
	if (deadline_ns)
		return cycle_ns(cycle) > deadline_ns;
	if (rhythm_is_timed(loop) && loop->period_ns &&
	    cycle_ns(cycle) > loop->period_ns)
		return true;
	if (excess_ns < MAX(NEVER_NOTABLE_NS, usual_ns / 4))
		return false;
	return excess_ns > MIN(loop->period_ns / 2, ALWAYS_NOTABLE_NS) ||
	       excess_ns / OUTLIER_FACTOR > usual_ns;
}

/*
 * From its wake-up on, a thread that is woken late looks punctual.  If it is
 * otherwise woken like clockwork, and nothing else is wrong, that is the news.
 */
static void weigh_longest_gap(struct rhythm *rhythm,
			      const struct cycle_options *options,
			      s64 spread_ns)
{
	struct cycle cycle = rhythm->longest_gap;

	if (!rhythm->worst.count || cycle.timed || rhythm->beat >= BEAT_SPAN ||
	    options->deadline_ns || spread_ns >= rhythm->period_ns / 4 ||
	    cycle.gap_ns < 2 * rhythm->period_ns ||
	    cycle_is_unusual(rhythm, rhythm->worst.at, 0))
		return;
	cycle.from_ns -= cycle.gap_ns - rhythm->period_ns;
	cycle.woken_late = true;
	keep_if_bad(rhythm, &cycle, options->worst);
}

double rhythm_settle(struct rhythm *rhythm, const struct cycle_options *options)
{
	size_t count = rhythm->sample.count;
	bool chosen = options->span || options->begin ||
		      rhythm->beat == BEAT_FRAME;
	double cycles = (double)rhythm->sampled;
	const struct cycle *sorted;

	end_episode(rhythm, options);
	if (rhythm->doubted && loop_is_all_doubted(rhythm))
		keep_if_bad(rhythm, &rhythm->longest_doubted, options->worst);
	if (options->only)
		return rhythm->beat == options->only->beat &&
		       rhythm->key == options->only->key &&
		       cycle_ns(&rhythm->nearest);
	if (!count || (!chosen && rhythm->all_cycles < FEWEST_CYCLES))
		return 0;
	rhythm->usual = sort_sample(rhythm, by_length)[(count - 1) / 2];
	sorted = sort_sample(rhythm, by_gap);
	rhythm->period_ns = sorted[count / 2].gap_ns;
	weigh_longest_gap(rhythm, options,
			  sorted[count * 3 / 4].gap_ns -
				  sorted[count / 4].gap_ns);
	if (rhythm->beat == BEAT_FRAME)
		return INFINITY;
	/* A loop spends most of its sleep waiting for its next cycle. */
	return weight_of(rhythm) * (mean_idle_ns(rhythm) + 1) * cycles *
	       log2(cycles + 1);
}

void rhythm_free(struct rhythm *rhythm)
{
	free(rhythm->worst.at);
	free(rhythm->sample.at);
}

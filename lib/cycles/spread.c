// SPDX-License-Identifier: MIT
#include "lib/cycles/spread.h"

#include <math.h>

#include "lib/base/sorted.h"

/* This has forty of the cycles that are just not rare. */
#define SAMPLE_SIZE 1023

static s64 undisturbed_ns(const struct sampled_cycle *cycle,
			  enum cycle_measure measure)
{
	return MAX(cycle->ns[measure] - cycle->slower_ns, 0);
}

static void add_to_segment(struct spread *spread,
			   const struct sampled_cycle *cycle)
{
	s64(*longest_ns)[CYCLE_MEASURES] = spread->longest_ns;

	if (spread->count >> spread->shift == SPREAD_SEGMENTS) {
		for (size_t i = 0; i < SPREAD_SEGMENTS; i++)
			for (size_t m = 0; m < CYCLE_MEASURES; m++)
				longest_ns[i][m] =
					2 * i < SPREAD_SEGMENTS ?
						MAX(longest_ns[2 * i][m],
						    longest_ns[2 * i + 1][m]) :
						0;
		spread->shift++;
	}
	longest_ns += spread->count >> spread->shift;
	for (size_t m = 0; m < CYCLE_MEASURES; m++)
		(*longest_ns)[m] =
			MAX((*longest_ns)[m], undisturbed_ns(cycle, m));
}

/* Reservoir sampling, by a hash and not by chance, so that every run agrees. */
void spread_add(struct spread *spread, struct sampled_cycle cycle)
{
	u64 hash = (spread->count + 1) * 0x9e3779b97f4a7c15, place;

	add_to_segment(spread, &cycle);
	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
	place = hash % ++spread->count;
	if (spread->sample.count < SAMPLE_SIZE)
		*array_push(&spread->sample) = cycle;
	else if (place < SAMPLE_SIZE)
		spread->sample.at[place] = cycle;
}

void spread_free(struct spread *spread)
{
	free(spread->sample.at);
	*spread = (struct spread){};
}

static int by_member(const void *left, const void *right, void *offset)
{
	const struct sampled_cycle *a = left, *b = right;
	const s64 *a_ns = left + *(size_t *)offset;
	const s64 *b_ns = right + *(size_t *)offset;

	return COMPARE(*a_ns, *b_ns) ?: COMPARE(a->from_ns, b->from_ns);
}

static const struct sampled_cycle *sort_by(struct spread *spread, size_t offset)
{
	qsort_r(spread->sample.at, spread->sample.count,
		sizeof(*spread->sample.at), by_member, &offset);
	return spread->sample.at;
}

static const struct sampled_cycle *sort_by_length(struct spread *spread,
						  enum cycle_measure measure)
{
	return sort_by(spread, offsetof(struct sampled_cycle, ns) +
				       measure * sizeof(s64));
}

struct sampled_cycle spread_median(struct spread *spread,
				   enum cycle_measure measure)
{
	return sort_by_length(spread, measure)[(spread->sample.count - 1) / 2];
}

s64 spread_period_ns(struct spread *spread, bool *is_kept)
{
	const struct sampled_cycle *sorted =
		sort_by(spread, offsetof(struct sampled_cycle, gap_ns));
	size_t count = spread->sample.count, odd = count / EXCEPTION_SHARE;
	s64 ns = sorted[count / 2].gap_ns;

	*is_kept = count > HABIT_VOTES && ns &&
		   sorted[count - 1 - odd].gap_ns - sorted[odd].gap_ns <=
			   ns / OFF_PERIOD_SHARE;
	return ns;
}

/* Most of a poller's gaps may be another thread's cycles. */
s64 spread_wakeup_ns(struct spread *spread, enum cycle_kind kind)
{
	size_t place = (spread->sample.count - 1) /
		       (kind == CYCLE_BY_GAP ? RARE_SHARE : 2);

	return sort_by(spread, offsetof(struct sampled_cycle, wakeup_ns))[place]
		.wakeup_ns;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)a, *(const s64 *)b);
}

/* The length that cycles reach in more than half of the run's segments. */
static s64 widespread_ns(const struct spread *spread,
			 enum cycle_measure measure)
{
	size_t count = spread->count >> spread->shift;
	s64 longest_ns[SPREAD_SEGMENTS];

	for (size_t i = 0; i < count; i++)
		longest_ns[i] = spread->longest_ns[i][measure];
	qsort(longest_ns, count, sizeof(*longest_ns), by_value);
	return longest_ns[(count - 1) / 2];
}

/*
 * How much longer cycles get as they become half as frequent, around the one that
 * has @longer above it.  A step to a longer kind of cycle may lie on either side, so
 * the gentler side counts.
 */
static double tail_step_ns(const struct sampled_cycle *sorted, size_t count,
			   size_t longer, enum cycle_measure measure)
{
	const struct sampled_cycle *top = sorted + count - 1;
	s64 ns = (top - longer)->ns[measure];
	double below =
		(double)(ns -
			 (top - MIN(2 * longer + 1, count - 1))->ns[measure]);

	if (longer <= FEWEST_CYCLES)
		return below;
	return MIN(below, (double)(top[-1].ns[measure] - ns) /
				  log2((double)(longer + 1) / 2));
}

/*
 * What a loop does often, and all through its run, is its design.  Jitter adds a tail
 * to that, which is taken to thin out beyond there as it does before.  It
 * is never a whole period long.
 */
struct spread_limit spread_limit(struct spread *spread,
				 enum cycle_measure measure, s64 noise_ns,
				 s64 period_ns)
{
	const struct sampled_cycle *sorted;
	size_t count = spread->sample.count;
	size_t longer =
		MAX(count / RARE_SHARE, MIN(RARE_CYCLES, (count - 1) / 2));
	s64 ns = widespread_ns(spread, measure);
	double halvings, tail_ns;

	array_for_each(cycle, &spread->sample)
		cycle->ns[measure] = undisturbed_ns(cycle, measure);
	sorted = sort_by_length(spread, measure);
	while (longer + 1 < count &&
	       sorted[count - 1 - longer].ns[measure] > ns)
		longer++;
	ns = sorted[count - 1 - longer].ns[measure];
	halvings = log2((double)(longer + 1) * (double)spread->count /
			(double)count * FALSE_ALARM_ODDS);
	tail_ns = MIN(halvings * tail_step_ns(sorted, count, longer, measure),
		      (double)(period_ns ?: ns));
	noise_ns = MAX(noise_ns, ns / NOISE_WORK_SHARE);
	return (struct spread_limit){ ns + (s64)tail_ns + noise_ns,
				      (s64)tail_ns, noise_ns };
}

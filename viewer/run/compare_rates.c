// SPDX-License-Identifier: MIT
/* Tests whether one run's cycles do something more often than the other's. */
#include "viewer/run/compare_tests.h"

/* The share of a run's cycles that pass a level, or that miss. */
struct share {
	double cycles;
	double hits;
	/* By how much the hits vary more than if each came alone; at least 1. */
	double clustering;
	bool is_widespread; /* most segments have a hit */
};

u64 count_over(const struct histogram *histogram, s64 level_ns)
{
	struct histogram_bin bin;
	u64 count = 0;

	for (size_t at = 0; histogram_next(histogram, &at, &bin);)
		count += bin.ns > level_ns ? bin.count : 0;
	return count;
}

static struct share share_of(const struct run_sample *sample,
			     const u64 hits[SAMPLE_SEGMENTS])
{
	size_t count = ((sample->cycles - 1) >> sample->shift) + 1;
	struct share share = { (double)sample->cycles, 0, 1 };
	double rate, squares = 0;
	size_t segments_hit = 0;

	for (size_t i = 0; i < count; i++) {
		share.hits += (double)hits[i];
		segments_hit += !!hits[i];
	}
	share.is_widespread = 2 * segments_hit > count;
	rate = share.hits / share.cycles;
	if (count == 1 || rate == 0 || rate == 1)
		return share;
	for (size_t i = 0; i < count; i++) {
		double expected =
			rate * (double)sample->segments[i].times->count;

		squares += pow((double)hits[i] - expected, 2);
	}
	share.clustering = MAX(squares / (share.hits * (1 - rate)) *
				       (double)count / (double)(count - 1),
			       1);
	return share;
}

static struct share share_over(const struct run_sample *sample,
			       enum cycle_measure measure, s64 level_ns)
{
	u64 hits[SAMPLE_SEGMENTS];

	for (size_t i = 0; i < SAMPLE_SEGMENTS; i++)
		hits[i] = count_over(&sample->segments[i].times[measure],
				     level_ns);
	return share_of(sample, hits);
}

static struct share share_missed(const struct run_sample *sample)
{
	u64 hits[SAMPLE_SEGMENTS];

	for (size_t i = 0; i < SAMPLE_SEGMENTS; i++)
		hits[i] = sample->segments[i].missed;
	return share_of(sample, hits);
}

static double log_likelihood(double hits, double cycles)
{
	double others = cycles - hits;

	return (hits > 0 ? hits * log(hits / cycles) : 0) +
	       (others > 0 ? others * log(others / cycles) : 0);
}

/*
 * A likelihood-ratio test of two binomial rates.  A burst of hits counts as one.  The
 * clustering is known only from a few segments, which is allowed for as in Student's t.
 */
static bool share_is_higher(struct share high, struct share low)
{
	double ratio =
		log_likelihood(high.hits, high.cycles) +
		log_likelihood(low.hits, low.cycles) -
		log_likelihood(high.hits + low.hits, high.cycles + low.cycles);

	ratio /= MAX(high.clustering, low.clustering);
	return high.hits / high.cycles > low.hits / low.cycles &&
	       evidence_is_significant(SPREAD_SEGMENTS *
				       log1p(ratio / SPREAD_SEGMENTS));
}

/* A load's odd phase may last for several segments, but not for most of them. */
bool passes_more_often(const struct figure_test *test, s64 high_ns, s64 low_ns)
{
	struct share high = share_over(test->high, test->measure, high_ns);

	return (high.is_widespread || !test->has_background) &&
	       share_is_higher(high,
			       share_over(test->low, test->measure, low_ns));
}

/* In long runs any difference is significant, so it must also be more than slight. */
bool misses_more_often(const struct run_sample *high,
		       const struct run_sample *low)
{
	struct share fewer = share_missed(low);

	fewer.hits +=
		MIN(fewer.hits, fewer.cycles - fewer.hits) / EXCEPTION_SHARE;
	return share_is_higher(share_missed(high), fewer);
}

bool compare_absence_is_telling(u64 incidents, const struct run_sample *sample,
				const struct run_sample *other)
{
	return evidence_is_significant(
		(double)incidents *
		log1p((double)other->cycles / (double)sample->cycles));
}

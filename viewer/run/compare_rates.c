// SPDX-License-Identifier: MIT
/* Tests whether one run's cycles do something more often than the other's. */
#include "viewer/run/compare_tests.h"

/* The share of a run's cycles that pass a level, or that miss. */
struct share {
	double cycles;
	double hits;
	/* By how much the hits vary more than if each came alone; at least 1. */
	double clustering;
	double behind; /* the run's cycles that only follow an overrun */
	bool is_widespread; /* most segments have a hit, or the hits are no exception */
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
	struct share share = { (double)sample->cycles, 0, 1,
			       (double)sample->behind };
	double rate, squares = 0;
	size_t segments_hit = 0;

	for (size_t i = 0; i < count; i++) {
		share.hits += (double)hits[i];
		segments_hit += !!hits[i];
	}
	share.is_widespread = 2 * segments_hit > count ||
			      share.hits * EXCEPTION_SHARE > share.cycles;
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

static bool is_times_higher(struct share high, struct share low, int times)
{
	return high.hits / high.cycles > times * low.hits / low.cycles;
}

/*
 * What fills a good part of one run, and next to none of the other, is no burst.  But a
 * far shorter run may just have fallen between two such stretches.
 */
static bool is_lasting(struct share high, struct share low)
{
	/* One long delay makes many cycles late, so those count only if they are no exception. */
	double hits = high.hits * EXCEPTION_SHARE > high.cycles ?
			      high.hits :
			      high.hits - high.behind;

	return hits > BRIEF_CYCLES && hits * RARE_SHARE > high.cycles &&
	       low.cycles * EXCEPTION_SHARE >= high.cycles &&
	       is_times_higher(high, low, NEGLIGIBLE_SHARE);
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

	if (!is_lasting(high, low))
		ratio /= MAX(high.clustering, low.clustering);
	return is_times_higher(high, low, 1) &&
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

bool misses_may_be_more(const struct run_sample *high,
			const struct run_sample *low)
{
	struct share more = share_missed(high), fewer = share_missed(low);

	more.clustering = fewer.clustering = 1;
	return is_times_higher(more, fewer, EXCEPTION_SHARE) &&
	       (!low->missed || share_is_higher(more, fewer));
}

bool compare_absence_is_telling(u64 incidents, const struct run_sample *sample,
				const struct run_sample *other)
{
	return evidence_is_significant(
		(double)incidents *
		log1p((double)other->cycles / (double)sample->cycles));
}

// SPDX-License-Identifier: MIT
/* Tests whether a run's few longest cycles are more than both runs' tail would give. */
#include "lib/base/sorted.h"
#include "viewer/run/compare_tests.h"

/*
 * A tail is taken to be a power law, which is the cautious guess.  On this scale it is
 * then exponential.  The cycles' usual work is no part of it, and noise is a small step.
 */
static double tail_scale(const struct figure_test *test, s64 ns)
{
	enum cycle_measure measure = test->measure;
	s64 usual_ns = MIN(test->high->figures_ns[measure][FIGURE_MEDIAN],
			   test->low->figures_ns[measure][FIGURE_MEDIAN]);

	return log((double)MAX(ns - usual_ns, 0) + (double)test->noise_ns);
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)b, *(const s64 *)a);
}

/*
 * Hill's estimate of how heavy the tail is, from the longest peaks that both runs reach.
 * The first few may be lone delays, and are passed over.  Sets @steps to how many it uses.
 */
static double tail_weight(const struct figure_test *test, size_t *steps)
{
	const struct histogram *both[] = { &test->high->peaks[test->measure],
					   &test->low->peaks[test->measure] };
	/* Like runs have about half this many above, and those count in a peak's rank. */
	double rank = MIN((double)count_over(both[0], both[1]->max_ns),
			  2 * (double)both[0]->count / (double)both[1]->count);
	ARRAY(s64) peaks = {};
	struct histogram_bin bin;
	double sum = 0;
	size_t first;

	for (size_t i = 0; i < ARRAY_SIZE(both); i++)
		for (size_t at = 0; histogram_next(both[i], &at, &bin);)
			for (u64 n = MIN(bin.count,
					 RARE_CYCLES + BRIEF_CYCLES + 1);
			     n && bin.ns <= both[1]->max_ns; n--)
				*array_push(&peaks) = bin.ns;
	array_sort(&peaks, longest_first);
	first = MIN(RARE_CYCLES, peaks.count / EXCEPTION_SHARE);
	*steps = 0;
	for (size_t i = first + 1; i < peaks.count && *steps < BRIEF_CYCLES;
	     i++) {
		sum += (rank + (double)i) * (tail_scale(test, peaks.at[i - 1]) -
					     tail_scale(test, peaks.at[i]));
		++*steps;
	}
	free(peaks.at);
	return MAX(sum / (double)MAX(*steps, 1), 1.0 / NOISE_WORK_SHARE);
}

/* How far the higher run goes beyond @level_ns, summed over its segments. */
static double tail_excess(const struct figure_test *test, s64 level_ns)
{
	double excess = 0;

	for (size_t i = 0; i < SAMPLE_SEGMENTS; i++) {
		s64 ns = test->high->segments[i].times[test->measure].max_ns;

		excess += tail_scale(test, MAX(ns, level_ns)) -
			  tail_scale(test, level_ns);
	}
	return excess;
}

/*
 * A real tail has steps, from one kind of delay to the next.  So an excess must pass the
 * step from the noise to the lower run's own maximum, or else be tenfold.
 */
static bool passes_known_step(const struct figure_test *test, double excess)
{
	s64 low_ns = test->low->peaks[test->measure].max_ns;

	return excess > MIN(tail_scale(test, low_ns) - tail_scale(test, 0),
			    log(NEGLIGIBLE_SHARE));
}

/* Whether the lower run's cycles are as one, beside their distance to the higher maximum. */
static bool dwarfs_spread(const struct figure_test *test, s64 level_ns)
{
	const s64 *low_ns = test->low->figures_ns[test->measure];
	s64 high_ns = test->high->figures_ns[test->measure][FIGURE_MAX];

	return test->low->cycles > BRIEF_CYCLES && high_ns / 2 > level_ns &&
	       (high_ns - low_ns[FIGURE_MAX]) / NEGLIGIBLE_SHARE >
		       low_ns[FIGURE_MAX] - low_ns[FIGURE_MEDIAN];
}

/*
 * In like runs, the number of one's peaks above all of the other's is geometric, and each
 * is above by an exponential step.  So their sum is exponential too.
 */
bool outliers_stand_out(const struct figure_test *test, s64 level_ns,
			double share)
{
	double excess = tail_excess(test, level_ns);
	size_t steps;
	double score = (1 - share) * excess / tail_weight(test, &steps);

	if (steps < BRIEF_CYCLES && dwarfs_spread(test, level_ns))
		return true;
	return steps && passes_known_step(test, excess) &&
	       evidence_is_significant((double)steps *
					       log1p(score / (double)steps) -
				       log(share));
}

bool outliers_lack_a_tail(const struct figure_test *test, s64 level_ns)
{
	s64 high_ns = test->high->figures_ns[test->measure][FIGURE_MAX];
	size_t steps;

	tail_weight(test, &steps);
	return steps < BRIEF_CYCLES &&
	       (high_ns / 2 > level_ns ||
		passes_known_step(test, tail_excess(test, level_ns)));
}

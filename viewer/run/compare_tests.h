/* SPDX-License-Identifier: MIT */
/*
 * The rule's statistical tests.  Each asks whether the run with the higher figure is the
 * worse.  Evidence is minus the logarithm of the chance that like runs differ as much.
 */
#ifndef RUN_COMPARE_TESTS_H
#define RUN_COMPARE_TESTS_H

#include <math.h>

#include "viewer/run/compare_rule.h"

struct figure_test {
	const struct run_sample *high;
	const struct run_sample *low;
	enum cycle_measure measure;
	s64 noise_ns;
	bool has_background; /* in the higher run, as in struct sample_pair */
};

/* Either run may be the worse, by either measure. */
static inline bool evidence_is_significant(double evidence)
{
	return evidence > log(FALSE_ALARM_ODDS * RUN_SIDES * CYCLE_MEASURES);
}

/* compare_rates.c */

u64 count_over(const struct histogram *histogram, s64 level_ns);
/* Whether the higher run passes @high_ns more often than the lower passes @low_ns. */
bool passes_more_often(const struct figure_test *test, s64 high_ns, s64 low_ns);
bool misses_more_often(const struct run_sample *high,
		       const struct run_sample *low);
/* Whether only the higher run misses, or far more often, be that in one burst. */
bool misses_may_be_more(const struct run_sample *high,
			const struct run_sample *low);

/*
 * compare_outliers.c.  For the higher run's cycles over @level_ns, which may be only one.
 * That run has @share of both runs' cycles.
 */
bool outliers_stand_out(const struct figure_test *test, s64 level_ns,
			double share);
/* Whether they are far out, in runs that are too short to show their tail. */
bool outliers_lack_a_tail(const struct figure_test *test, s64 level_ns);

#endif

// SPDX-License-Identifier: MIT
/*
 * A periodic cause need not make a cycle late each time that it comes, so the gaps
 * between its occurrences are whole multiples of its period.  Each gap is tried as the
 * period, and the best is believed only if chance would seldom fit so many gaps.
 */
#include "viewer/run/recurrence.h"

#include <math.h>

#include "lib/base/sorted.h"
#include "lib/cycles/thresholds.h"

#define MOST_GAPS 64

struct period_fit {
	double ns;
	double error_ns; /* of the gap that it fits worst */
	double log_chance;
};

void recurrence_add(struct recurrence *recurrence, size_t boot, s64 ns)
{
	s64 gap_ns = ns - recurrence->last_ns;

	if (recurrence->has_occurred && recurrence->last_boot == boot &&
	    gap_ns > 0) {
		/* Reservoir sampling, by a hash, so that every run agrees. */
		u64 hash = ++recurrence->gap_count * 0x9e3779b97f4a7c15;
		u64 place = (hash ^ hash >> 32) % recurrence->gap_count;

		recurrence->gaps_ns += gap_ns;
		if (recurrence->gaps.count < MOST_GAPS)
			*array_push(&recurrence->gaps) = gap_ns;
		else if (place < MOST_GAPS)
			recurrence->gaps.at[place] = gap_ns;
	}
	recurrence->last_ns = ns;
	recurrence->last_boot = boot;
	recurrence->has_occurred = true;
}

static double error_of(s64 gap_ns, double period_ns)
{
	return fabs((double)gap_ns -
		    MAX(round((double)gap_ns / period_ns), 1) * period_ns);
}

/* Returns the mean period of the gaps that are near a multiple of @period_ns. */
static double refine(const struct recurrence *recurrence, double period_ns)
{
	double ns = 0, periods = 0;

	array_for_each(gap, &recurrence->gaps) {
		if (error_of(*gap, period_ns) > period_ns / OFF_PERIOD_SHARE)
			continue;
		ns += (double)*gap;
		periods += round((double)*gap / period_ns);
	}
	return periods ? ns / periods : period_ns;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/*
 * A gap that is left to chance is as near to a multiple as the worst that fits with the
 * odds of @odds.  The gap that gave the period proves nothing, so it is not counted.
 */
static double log_chance_of(size_t fitted, size_t count, double odds)
{
	return lgamma((double)count) - lgamma((double)fitted) -
	       lgamma((double)(count - fitted + 1)) +
	       (double)(fitted - 1) * log(odds);
}

static struct period_fit fit(const struct recurrence *recurrence,
			     double period_ns, s64 grid_ns)
{
	struct period_fit best = { period_ns };
	size_t count = recurrence->gaps.count;
	double errors[MOST_GAPS];

	for (size_t i = 0; i < count; i++)
		errors[i] = error_of(recurrence->gaps.at[i], period_ns);
	qsort(errors, count, sizeof(*errors), by_value);
	for (size_t fitted = count - count / EXCEPTION_SHARE; fitted <= count;
	     fitted++) {
		double width_ns = 2 * errors[fitted - 1] + (double)grid_ns;
		double log_chance = log_chance_of(fitted, count,
						  MAX(width_ns, 1) / period_ns);

		if (errors[fitted - 1] <= period_ns / OFF_PERIOD_SHARE &&
		    log_chance < best.log_chance)
			best = (struct period_fit){ period_ns,
						    errors[fitted - 1],
						    log_chance };
	}
	return best;
}

/* "Every 10 ms" is untrue of what lets most of those times pass. */
static bool is_usual_gap(const struct recurrence *recurrence, double period_ns)
{
	size_t single = 0;

	array_for_each(gap, &recurrence->gaps)
		single += lround((double)*gap / period_ns) == 1;
	return 2 * single >= recurrence->gaps.count;
}

/* If it has let none pass, the mean of all gaps is finer than that of the sample. */
static double sharpen(const struct recurrence *recurrence,
		      const struct period_fit *fit)
{
	double mean_ns =
		(double)recurrence->gaps_ns / (double)recurrence->gap_count;

	return fabs(mean_ns - fit->ns) <=
			       2 * fit->error_ns /
				       sqrt((double)recurrence->gaps.count) ?
		       mean_ns :
		       fit->ns;
}

s64 recurrence_period_ns(const struct recurrence *recurrence, s64 grid_ns)
{
	size_t count = recurrence->gaps.count;
	struct period_fit best = {};

	/* Any two occurrences have a period, and a third may agree by luck. */
	if (count < HABIT_VOTES)
		return 0;
	array_for_each(gap, &recurrence->gaps) {
		double period_ns = refine(recurrence, (double)*gap);
		struct period_fit next;

		/* What happens in every cycle has no period but the loop's. */
		if (2 * period_ns < 3 * (double)grid_ns ||
		    !is_usual_gap(recurrence, period_ns))
			continue;
		next = fit(recurrence, refine(recurrence, period_ns), grid_ns);
		if (next.log_chance < best.log_chance)
			best = next;
	}
	return best.log_chance < -log((double)(FALSE_ALARM_ODDS * count)) ?
		       llround(sharpen(recurrence, &best)) :
		       0;
}

void recurrence_free(struct recurrence *recurrence)
{
	free(recurrence->gaps.at);
}

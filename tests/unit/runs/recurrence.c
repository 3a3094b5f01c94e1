// SPDX-License-Identifier: MIT
/* A period is found where there is one, and seldom where there is none. */
#include <criterion/criterion.h>
#include <math.h>

#include "lib/base/times.h"
#include "tests/unit/chaos.h"
#include "viewer/run/recurrence.h"

#define GRID_NS NSEC_PER_MSEC

static double uniform(struct chaos *chaos)
{
	return (double)(chaos_below(chaos, 1 << 30) + 1) / (1 << 30);
}

static void occur(struct recurrence *recurrence, double ns)
{
	recurrence_add(recurrence, 0, (s64)(ns / GRID_NS) * GRID_NS);
}

static s64 period_of(struct recurrence *recurrence)
{
	s64 ns = recurrence_period_ns(recurrence, GRID_NS);

	recurrence_free(recurrence);
	*recurrence = (struct recurrence){};
	return ns;
}

Test(recurrence, finds_a_period_that_is_off_the_loops_grid)
{
	static const double periods[] = { 2e9, 100.3e6, 16.67e6, 5e6 };
	static const int counts[] = { 14, 100, 5000 };
	struct recurrence recurrence = {};

	for (size_t p = 0; p < ARRAY_SIZE(periods); p++) {
		for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
			for (int i = 0; i < counts[c]; i++)
				occur(&recurrence, 3e5 + i * periods[p]);
			cr_expect_leq(fabs((double)period_of(&recurrence) -
					   periods[p]),
				      (double)GRID_NS / (counts[c] - 1),
				      "%g, %d times", periods[p], counts[c]);
		}
	}
}

Test(recurrence, allows_for_times_let_pass_and_for_strays)
{
	struct recurrence recurrence = {};

	for (int i = 0; i < 40; i++) {
		if (i % 5 != 2)
			occur(&recurrence, i * 2e9);
		if (i == 11 || i == 30)
			occur(&recurrence, i * 2e9 + 7e8);
	}
	cr_expect_eq(period_of(&recurrence), 2 * NSEC_PER_SEC);
}

Test(recurrence, needs_four_occurrences_of_one_boot)
{
	struct recurrence recurrence = {};

	for (int count = 3; count <= 4; count++) {
		for (int i = 0; i < count; i++)
			occur(&recurrence, i * 1e9);
		cr_expect_eq(period_of(&recurrence),
			     count == 4 ? NSEC_PER_SEC : 0);
	}
	for (int i = 0; i < 10; i++)
		recurrence_add(&recurrence, i, i * NSEC_PER_SEC);
	cr_expect_eq(period_of(&recurrence), 0);
}

Test(recurrence, is_not_the_loops_own_period_or_a_mere_divisor)
{
	static const int slots[] = { 0, 1, 5, 9, 26, 37, 40 };
	struct recurrence recurrence = {};

	for (int i = 0; i < 500; i++)
		occur(&recurrence, (double)i * GRID_NS);
	cr_expect_eq(period_of(&recurrence), 0);
	for (size_t i = 0; i < ARRAY_SIZE(slots); i++)
		occur(&recurrence, slots[i] * 110e6);
	cr_expect_eq(period_of(&recurrence), 0);
}

Test(recurrence, is_seldom_seen_in_chance)
{
	static const double means[] = { 2e6, 5e6, 50e6, 2e9 };
	static const int counts[] = { 4, 5, 7, 12, 30, 200 };
	struct recurrence recurrence = {};
	struct chaos chaos = { 1 };

	for (size_t m = 0; m < ARRAY_SIZE(means); m++) {
		for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
			int found = 0;

			for (int trial = 0; trial < 300; trial++) {
				double ns = 0;

				for (int i = 0; i < counts[c]; i++)
					occur(&recurrence,
					      ns -=
					      means[m] * log(uniform(&chaos)));
				found += !!period_of(&recurrence);
			}
			cr_expect_leq(found, 3, "%d of 300 at %g, %d times",
				      found, means[m], counts[c]);
		}
	}
}

// SPDX-License-Identifier: MIT
/* A sync is a reading of the clocks that nothing interrupted. */
#include <criterion/criterion.h>

#include "rtmond/core/clock.h"

static u64 readings, interrupted_readings, ticks_needed = 100;

/* An interrupted reading has a counter that is off by half of the pause. */
static u64 read_scripted(struct rec_sync *sync)
{
	u64 pause = readings < interrupted_readings ? 50000 + readings : 0;

	readings++;
	*sync = (struct rec_sync){ .counter = pause / 2 };
	return ticks_needed + pause;
}

static u64 error_after(u64 interrupted, u64 *usual_ticks)
{
	readings = 0;
	interrupted_readings = interrupted;
	return clock_best_reading(read_scripted, usual_ticks).counter;
}

Test(clock, interrupted_readings_are_repeated)
{
	u64 usual_ticks = 0;

	cr_assert_eq(error_after(5, &usual_ticks), 0);
	cr_assert_eq(error_after(30, &usual_ticks), 0);
	cr_assert_eq(readings, 31);
}

Test(clock, the_best_is_taken_if_all_are_interrupted)
{
	u64 usual_ticks = 0;

	error_after(0, &usual_ticks);
	cr_assert_eq(error_after(UINT64_MAX, &usual_ticks), 25000);
	cr_assert_eq(error_after(10, &usual_ticks), 0);
}

Test(clock, one_reading_will_do_even_on_a_coarse_counter)
{
	u64 usual_ticks = 0;

	ticks_needed = 0;
	error_after(0, &usual_ticks);
	ticks_needed = 1;
	error_after(0, &usual_ticks);
	cr_assert_eq(readings, 1);
}

// SPDX-License-Identifier: MIT
/* A loss is put down to the wait that caused it, whichever read finds it. */
#include <criterion/criterion.h>

#include "rtmond/recorder/losses.h"

/* No real delay of the test comes near it. */
#define LONG_WAIT_NS (3600 * NSEC_PER_SEC)

static struct recording recording = { .kernel_clock = RTMON_CLOCK_MONOTONIC };
static struct log_output output;
static struct losses losses;

static void begin_poll(void)
{
	losses_note_poll(&losses, &recording, &output);
}

static void find_lost(u64 so_far)
{
	losses_count(&losses, &recording, &output,
		     (u64[LOSS_PLACES]){ [IN_POOLS] = so_far });
}

static u64 lost_to(enum loss_cause cause)
{
	return losses.totals[cause].count[IN_POOLS];
}

Test(losses, a_wait_is_blamed_in_its_own_poll_and_the_next_only)
{
	begin_poll();
	losses_note_sleep(&losses, LONG_WAIT_NS / 2, false);
	begin_poll();
	output.waited_ns += LONG_WAIT_NS;
	find_lost(100);
	cr_assert_eq(lost_to(LOST_TO_OUTPUT), 100);

	begin_poll();
	find_lost(130);
	cr_assert_eq(lost_to(LOST_TO_OUTPUT), 130);

	losses_note_sleep(&losses, LONG_WAIT_NS, false);
	begin_poll();
	find_lost(135);
	cr_assert_eq(lost_to(LOST_TO_OUTPUT), 130);
	cr_assert_eq(lost_to(LOST_TO_BURST), 5);
}

Test(losses, a_short_wait_in_the_poll_does_not_hide_a_long_one_before_it)
{
	begin_poll();
	losses_note_sleep(&losses, LONG_WAIT_NS, false);
	begin_poll();
	output.waited_ns += LONG_WAIT_NS / 2;
	find_lost(7);
	cr_assert_eq(lost_to(LOST_TO_BURST), 7);
}

Test(losses, a_flush_searches_for_the_rival_of_a_wait_since_the_poll)
{
	begin_poll();
	losses_note_sleep(&losses, LONG_WAIT_NS / 2, false);
	begin_poll();
	cr_assert_not(losses_begin_search(&losses, &recording, &output));

	losses.last.monotonic -= LONG_WAIT_NS;
	cr_assert(losses_begin_search(&losses, &recording, &output));
	cr_assert_eq(losses.search.from, losses.last.clock);
}

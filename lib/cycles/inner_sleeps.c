// SPDX-License-Identifier: MIT
#include "lib/cycles/inner_sleeps.h"

/* After this many odd sleeps, the loop has rather changed its period. */
#define MOST_HELD (2 * HABIT_VOTES)

static bool is_loops_sleep(const struct wait_loop *loop,
			   const struct wait *wait)
{
	return wait->by == BY_TIMER && !wait->by_interval_timer &&
	       wait->slept_ns != NO_TIME &&
	       (call_is_sleep(&wait->call) || wait->call.kind == CALL_UNSEEN) &&
	       loop->pattern.like.by == BY_TIMER &&
	       !loop->pattern.takes_timeouts &&
	       wait_pattern_matches(&loop->pattern, wait);
}

/* Returns in how many periods the loop's schedule has @wait; 0 if it does not. */
static s64 periods_until(const struct wait_loop *loop, const struct wait *wait)
{
	const struct loop_habits *habits = &loop->habits;

	if (habits_is_relative(habits) ||
	    wait_timeout_ns(wait) > habits_period_ns(habits))
		return 0;
	return habits_periods_in(habits,
				 wait->release.ns - loop->at.release.ns);
}

static bool is_usual(const struct wait_loop *loop, const struct wait *wait)
{
	return wait->release.behind || periods_until(loop, wait) ||
	       habits_is_usual_timeout(&loop->habits, wait_timeout_ns(wait));
}

/* A loop that has overrun may begin a new schedule. */
static bool should_be_usual(const struct wait_loop *loop,
			    const struct wait *wait)
{
	const struct loop_habits *habits = &loop->habits;
	const struct loop_position *at = &loop->at;

	return at->is_open && at->release.kind == RELEASE_TIMER &&
	       !at->is_starting && at->last_from_ns != NO_TIME &&
	       MAX(habits->period.votes, habits->timeout.votes) >
		       2 * HABIT_VOTES &&
	       (!habits_period_ns(habits) ||
		wait->slept_ns < at->release.ns + habits_period_ns(habits));
}

/* The loop's own sleeps each have one cycle's work between them. */
static bool lacks_cycles(const struct wait_loop *loop, const struct wait *usual,
			 s64 runs)
{
	s64 ran_ns = usual->ran_ns - loop->at.opener.ran_ns;

	return 2 * ran_ns < (2 * runs - 1) * habits_least_run_ns(&loop->habits);
}

/* A loop that computes its relative sleeps returns to its schedule. */
static bool has_kept_schedule(const struct wait_loop *loop,
			      const struct wait *odd, const struct wait *usual)
{
	s64 period_ns = habits_period_ns(&loop->habits);
	s64 periods = periods_until(loop, usual);
	s64 ran_ns = usual->ran_ns - loop->at.opener.ran_ns;

	if (odd->call.kind != CALL_SLEEP_FOR || !periods ||
	    is_near_period(odd->release.ns - loop->at.release.ns, period_ns,
			   OFF_PERIOD_SHARE))
		return false;
	/* Any long time seems on schedule, but not with all of its work made up. */
	return periods <= ON_PERIOD_SHARE ||
	       2 * ran_ns / periods >= habits_least_run_ns(&loop->habits);
}

static void judge(struct inner_sleeps *sleeps, const struct wait_loop *loop,
		  const struct wait *usual)
{
	s64 runs = 1;

	array_for_each(wait, &sleeps->held)
		runs += is_loops_sleep(loop, wait);
	if (!lacks_cycles(loop, usual, runs) &&
	    !has_kept_schedule(loop, sleeps->held.at, usual))
		return;
	array_for_each(wait, &sleeps->held)
		wait->is_inner_sleep = is_loops_sleep(loop, wait);
}

bool inner_sleeps_hold(struct inner_sleeps *sleeps,
		       const struct wait_loop *loop, const struct wait *wait)
{
	if (likely(!sleeps->held.count)) {
		if (wait->by != BY_TIMER || wait->type != WAIT_WOKEN ||
		    wait->slept_ns == NO_TIME || !should_be_usual(loop, wait) ||
		    is_usual(loop, wait) || !is_loops_sleep(loop, wait))
			return false;
	} else if (is_loops_sleep(loop, wait) && is_usual(loop, wait)) {
		judge(sleeps, loop, wait);
		return false;
	} else if (sleeps->held.count == MOST_HELD ||
		   wait->type > WAIT_PASSED) {
		return false;
	}
	*array_push(&sleeps->held) = *wait;
	return true;
}

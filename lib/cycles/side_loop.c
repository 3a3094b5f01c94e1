// SPDX-License-Identifier: MIT
/*
 * An event loop serves a timer and other events from one wait.  They are two loops,
 * each with its own period and its own usual work.
 */
#include "lib/cycles/threads.h"

static void begin_side_loop(struct cycle_thread *thread)
{
	struct wait_loop *main = &thread->learning.loop;
	struct wait_loop *side = new_zeroed(struct wait_loop, 1);
	struct loop_info *info;

	wait_loop_init(side, thread, false);
	side->pattern = main->pattern;
	side->has_pattern = side->has_side = side->is_side = true;
	side->number = cycle_thread_add_loop(thread, CYCLE_BY_WAIT);
	info = cycle_thread_loop(thread, side->number);
	info->rank = main->pattern.like.rank;
	info->call = main->pattern.like.call;
	info->is_side = true;
	thread->learning.side = side;
}

/* The run of @busy ends where @other, whose release came meanwhile, took over. */
static bool take_in_turn(struct wait_loop *other, struct wait_loop *busy,
			 const struct wait *wait)
{
	struct wait shorter = *wait;
	bool is_own;

	other->taken_over_ns = NO_TIME;
	is_own = wait_loop_take(other, wait);
	if (other->taken_over_ns > busy->at.cycle.started_ns &&
	    !wait_is_stop(wait)) {
		shorter.slept_ns = other->taken_over_ns;
		shorter.ran_ns =
			MAX(wait->ran_ns - (wait->slept_ns - shorter.slept_ns),
			    busy->at.opener.ran_ns);
	}
	return wait_loop_take(busy, &shorter) || is_own;
}

static bool take_in_both(struct loop_learning *learning,
			 const struct wait *wait)
{
	struct wait_loop *main = &learning->loop, *side = learning->side;

	side->is_replaying = main->is_replaying;
	cycle_thread_loop(side->thread, side->number)->main_period_ns =
		habits_period_ns(&main->habits);
	if (side->at.is_open)
		return take_in_turn(main, side, wait);
	return wait->type == WAIT_FOUND ? wait_loop_take(main, wait) :
					  take_in_turn(side, main, wait);
}

bool side_loop_take(struct cycle_thread *thread, const struct wait *wait)
{
	struct loop_learning *learning = &thread->learning;
	struct wait_loop *main = &learning->loop;
	bool is_start = main->at.is_starting && !main->at.is_open;

	if (unlikely(learning->side))
		return take_in_both(learning, wait);
	if (likely(!wait_pattern_is_other_kind(&main->pattern, wait)) ||
	    !wait_pattern_matches(&main->pattern, wait))
		return wait_loop_take(main, wait);
	begin_side_loop(thread);
	take_in_both(learning, wait);
	/* A thread may be told to start in the wait of its loop. */
	learning->side->at.cycle.is_start_up = is_start;
	return true;
}

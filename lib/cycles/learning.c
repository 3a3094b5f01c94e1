// SPDX-License-Identifier: MIT
#include <string.h>

#include "lib/cycles/threads.h"

void loop_learning_free(struct loop_learning *learning)
{
	free(learning->former);
	free(learning->guess);
	free(learning->side);
	free(learning->inner_sleeps.held.at);
	free(learning->held.at);
}

void loop_learning_begin(struct cycle_thread *thread, bool is_from_start)
{
	struct loop_learning *learning = &thread->learning;

	loop_learning_free(learning);
	*learning = (struct loop_learning){ .is_from_start = is_from_start };
	wait_loop_init(&learning->loop, thread, is_from_start);
}

static struct loop_info *info_of(const struct wait_loop *loop)
{
	return cycle_thread_loop(loop->thread, loop->number);
}

static void drop_side(struct loop_learning *learning)
{
	free(learning->side);
	learning->side = NULL;
}

static void take_learned(struct cycle_thread *thread, const struct wait *wait);

/* The held waits are gone through twice: first for the habits, and then for the cycles. */
static void begin_loop(struct cycle_thread *thread,
		       const struct wait_pattern *pattern, size_t first,
		       bool is_starting)
{
	struct loop_learning *learning = &thread->learning;
	typeof(learning->held) held = learning->held;
	struct wait_loop *loop = &learning->loop;

	learning->held = (typeof(held)){};
	learning->unbroken = learning->own_waits = 0;
	drop_side(learning);
	wait_loop_init(loop, thread, is_starting);
	loop->pattern = *pattern;
	loop->has_pattern = loop->has_side = loop->is_replaying = true;
	for (size_t i = first; i < held.count; i++)
		wait_loop_take(loop, &held.at[i]);

	loop->habits.other_waker = NO_TASK;
	loop->number = cycle_thread_add_loop(thread, CYCLE_BY_WAIT);
	info_of(loop)->rank = pattern->like.rank;
	info_of(loop)->call = pattern->like.call;
	info_of(loop)->is_outermost = is_starting && !learning->is_learned;
	learning->is_learned = true;
	wait_loop_rewind(loop, is_starting);
	for (size_t i = first; i < held.count; i++)
		take_learned(thread, &held.at[i]);
	loop->is_replaying = false;
	free(held.at);
}

/* A loop of higher rank may be the true one, and the other a long wait inside it. */
static bool outranks(const struct wait_loop *a, const struct wait_loop *b)
{
	return a->pattern.like.rank >= b->pattern.like.rank;
}

static void stop_former(struct loop_learning *learning, const struct wait *stop)
{
	struct wait left = *stop;

	if (!learning->former)
		return;
	if (left.type != WAIT_CUT ||
	    outranks(&learning->loop, learning->former))
		left.type = WAIT_LEFT;
	left.slept_ns = NO_TIME;
	wait_loop_take(learning->former, &left);
}

/* The waits of a lower loop may be inside the higher one's cycles, so it is not resumed. */
static void resume_former(struct loop_learning *learning,
			  const struct wait *wait)
{
	struct wait_loop other = learning->loop, *former = learning->former;

	if (!outranks(former, &other))
		stop_former(learning, wait);
	else if (wait->release.behind && wait->by == BY_TIMER)
		info_of(&other)->is_superseded = true;
	else
		former->at.cycle.is_possible = true;
	drop_side(learning);
	learning->loop = *former;
	learning->loop.at.last_from_ns = NO_TIME;
	learning->held.count = learning->unbroken = 0;
	*former = other;
	if (!outranks(&other, &learning->loop)) {
		free(former);
		learning->former = NULL;
	}
}

/* A cycle may retry something many times, in less time than a few periods. */
static bool may_be_in_cycle(const struct wait_loop *loop,
			    const struct wait_pattern *pattern, s64 ns)
{
	return pattern->like.rank <= loop->pattern.like.rank &&
	       loop->at.is_open &&
	       (ns - loop->at.cycle.from_ns) / BRIEF_CYCLES <
		       habits_period_ns(&loop->habits) / 2;
}

/* Another loop has taken over, if the thread has long waited in it alone. */
static bool try_later_loop(struct cycle_thread *thread, size_t fewest)
{
	struct loop_learning *learning = &thread->learning;
	size_t first = learning->held.count - learning->unbroken;
	struct wait_pattern pattern;

	if (learning->unbroken < fewest ||
	    !wait_pattern_choose(&pattern, learning->held.at + first,
				 learning->unbroken) ||
	    may_be_in_cycle(
		    &learning->loop, &pattern,
		    learning->held.at[learning->held.count - 1].woken_ns))
		return false;
	stop_former(learning, &learning->held.at[first]);
	learning->former = learning->former ?: new_zeroed(struct wait_loop, 1);
	*learning->former = learning->loop;
	begin_loop(thread, &pattern, first, true);
	return true;
}

/* Waits that came in only a small part of a loop's run are delays, however long. */
static bool are_delays(const struct loop_learning *learning,
		       const struct wait_pattern *pattern)
{
	const struct wait_loop *loop = &learning->loop;
	size_t between = learning->before_last - learning->before_first;

	if (loop->pattern.like.rank == RANK_INNER ||
	    between * EXCEPTION_SHARE >= learning->own_waits)
		return false;
	return habits_period_ns(&loop->habits) ||
	       (pattern->like.rank == RANK_DELAY &&
		learning->held.count < LEARNING_WAITS);
}

/* A slow loop with many waits in each cycle shows itself only after those. */
static bool try_outer_loop(struct cycle_thread *thread)
{
	struct loop_learning *learning = &thread->learning;
	enum wait_rank rank = learning->loop.pattern.like.rank;
	struct wait_pattern pattern;

	/* The waits of a replay have been weighed already, and all together. */
	if (rank == RANK_SCHEDULE || learning->loop.is_replaying ||
	    wait_pattern_choose(&pattern, learning->held.at,
				learning->held.count) <=
		    wait_rank_weigh(rank, learning->own_ns) ||
	    pattern.like.rank <= rank || are_delays(learning, &pattern) ||
	    learning->held.count - learning->unbroken < FEWEST_CYCLES)
		return false;
	info_of(&learning->loop)->is_superseded = true;
	if (learning->side)
		info_of(learning->side)->is_superseded = true;
	begin_loop(thread, &pattern, 0, learning->is_from_start);
	return true;
}

static void reconsider(struct cycle_thread *thread, size_t fewest)
{
	struct loop_learning *learning = &thread->learning;
	size_t kept = learning->unbroken < fewest ? learning->unbroken : 0;

	if (!learning->held.count || try_outer_loop(thread) ||
	    try_later_loop(thread, fewest))
		return;
	memmove(learning->held.at,
		learning->held.at + learning->held.count - kept,
		kept * sizeof(struct wait));
	learning->held.count = learning->unbroken = kept;
	learning->own_ns = 0;
	learning->before_first = learning->own_waits;
}

static void take_stop(struct cycle_thread *thread, const struct wait *stop)
{
	struct loop_learning *learning = &thread->learning;

	reconsider(thread, BRIEF_CYCLES);
	learning->held.count = learning->unbroken = 0;
	stop_former(learning, stop);
	side_loop_take(thread, stop);
	info_of(&learning->loop)->is_outermost |= stop->type == WAIT_LEFT;
}

static void take_judged(struct cycle_thread *thread, const struct wait *wait)
{
	struct loop_learning *learning = &thread->learning;

	if (unlikely(wait_is_stop(wait))) {
		take_stop(thread, wait);
		return;
	}
	if (unlikely(learning->former) && !learning->loop.is_replaying &&
	    wait_pattern_matches(&learning->former->pattern, wait) &&
	    !wait_pattern_matches(&learning->loop.pattern, wait))
		resume_former(learning, wait);
	if (likely(side_loop_take(thread, wait))) {
		learning->own_ns += wait_ns(wait);
		learning->own_waits++;
		learning->unbroken = 0;
		return;
	}
	if (wait->type != WAIT_WOKEN || wait->rank == RANK_INNER)
		return;
	if (!learning->held.count) {
		learning->own_ns = 0;
		learning->before_first = learning->own_waits;
	}
	learning->before_last = learning->own_waits;
	*array_push(&learning->held) = *wait;
	learning->unbroken++;
	if (learning->held.count == LEARNING_WAITS)
		reconsider(thread, LEARNING_WAITS / 2);
}

static void take_learned(struct cycle_thread *thread, const struct wait *wait)
{
	struct inner_sleeps *sleeps = &thread->learning.inner_sleeps;

	if (inner_sleeps_hold(sleeps, &thread->learning.loop, wait))
		return;
	if (unlikely(sleeps->held.count)) {
		typeof(sleeps->held) held = sleeps->held;

		*sleeps = (struct inner_sleeps){};
		array_for_each(earlier, &held)
			take_judged(thread, earlier);
		free(held.at);
	}
	take_judged(thread, wait);
}

static void take_unlearned(struct cycle_thread *thread, const struct wait *wait)
{
	struct loop_learning *learning = &thread->learning;
	struct wait_loop *loop = &learning->loop;
	size_t count = learning->held.count + 1;
	bool is_last = count == LEARNING_WAITS || wait->type > WAIT_LOST;
	struct wait_pattern pattern;

	if (!wait_loop_take(loop, wait) && wait->type == WAIT_PASSED)
		return;
	*array_push(&learning->held) = *wait;
	/* The guess is renewed each time that the evidence has doubled. */
	if (!is_last && count & (count - 1) &&
	    (loop->has_pattern || count > BRIEF_CYCLES))
		return;
	if (!wait_pattern_choose(&pattern, learning->held.at, count)) {
		learning->held.count = is_last ? 0 : count;
	} else if (is_last) {
		begin_loop(thread, &pattern, 0, learning->is_from_start);
	} else {
		loop->pattern = pattern;
		loop->has_pattern = true;
	}
}

/*
 * Whether @wait, which the loop has not taken, is more likely another loop's than a
 * delay.  After a delay the thread passes its release on, and waits as usual again.
 */
static bool leaves_loop(const struct loop_learning *learning,
			const struct wait *wait)
{
	const struct wait_loop *loop = &learning->loop;
	enum wait_rank rank = loop->pattern.like.rank;

	if (rank == RANK_INNER ||
	    (rank < wait->rank && wait->rank == RANK_SCHEDULE &&
	     !habits_period_ns(&loop->habits)))
		return true;
	return loop->at.has_passed_on &&
	       loop->at.other_waits > 1 + loop->habits.inner_waits.value;
}

/* Those that it wakes cannot wait until a new loop has been learned. */
static void follow_departure(struct cycle_thread *thread,
			     const struct wait *wait)
{
	struct loop_learning *learning = &thread->learning;

	if (!learning->loop.at.other_waits || !learning->loop.has_pattern) {
		learning->has_left = false;
		return;
	}
	if (!learning->has_left) {
		if (wait->type != WAIT_WOKEN || wait->rank == RANK_INNER ||
		    !leaves_loop(learning, wait))
			return;
		learning->guess = learning->guess ?:
					  new_zeroed(struct wait_loop, 1);
		wait_loop_init(learning->guess, thread, false);
		learning->has_left = true;
	}
	wait_loop_take(learning->guess, wait);
}

void loop_learning_take(struct cycle_thread *thread, const struct wait *wait)
{
	if (likely(thread->learning.is_learned))
		take_learned(thread, wait);
	else
		take_unlearned(thread, wait);
	follow_departure(thread, wait);
}

/* After an odd sleep, a second wake-up may well be of the thread's next cycle. */
void loop_learning_pass_on(struct loop_learning *learning,
			   struct release *release)
{
	struct wait_loop *loop = loop_learning_present(learning);

	if (unlikely(learning->inner_sleeps.held.count) && loop->at.has_woken)
		*release = no_release;
	else
		wait_loop_pass_on(loop, release);
}

// SPDX-License-Identifier: MIT
/*
 * With no FREEZE event, a frozen thread seems to wait in its loop's call until some task
 * wakes it, which a healthy event loop does too.  So the signs of a freeze here only add
 * a possible cycle, and leave the loop's own cycles as they are.
 */
#include "lib/cycles/threads.h"

static bool is_timed(const struct wait_loop *loop)
{
	return loop->pattern.like.by == BY_TIMER;
}

/* Whether a task that does not feed the loop has ended @wait, as one that thaws would. */
static bool is_from_outsider(const struct wait_loop *loop,
			     const struct wait *wait)
{
	const struct habit *waker = &loop->habits.waker;

	if (wait->by != BY_TASK || wait->is_blocked || wait->is_frozen ||
	    wait->is_flagless || wait->is_reply ||
	    (wait->is_interrupted && !wait->may_be_frozen) ||
	    model_task(loop->thread->finder->model, wait->waker)->kernel)
		return false;
	return loop->pattern.like.by != BY_TASK ||
	       (habit_is_firm(waker) && waker->value != wait->waker);
}

static void add_possible(const struct wait_loop *loop, struct interval time)
{
	struct cycle cycle;

	cycle_ends_begin(&cycle, &loop->at.freeze.last, time.to_ns,
			 loop->at.cycle.cpu);
	cycle.from_ns = time.from_ns;
	cycle.to_ns = time.to_ns;
	cycle.behind = false;
	cycle.inferences = INFERS_FREEZE;
	cycle.is_possible = true;
	if (loop->number != NO_LOOP)
		cycle_thread_put(loop->thread, loop->number, &cycle);
}

static bool has_left_work(const struct wait_loop *loop, const struct wait *wait)
{
	const struct loop_position *at = &loop->at;

	return at->is_open && !at->freeze.follows_outsider &&
	       at->cycle.release != RELEASE_UNSEEN && !at->cycle.behind &&
	       2 * (wait->ran_ns - at->opener.ran_ns) <
		       habits_least_run_ns(&loop->habits);
}

/* The first release after @wait began, if the loop keeps a schedule. */
static s64 scheduled_ns(const struct wait_loop *loop, const struct wait *wait)
{
	s64 period_ns = habits_period_ns(&loop->habits);
	s64 last_ns = loop->at.freeze.last.ns;

	return last_ns + period_ns +
	       MAX(wait->slept_ns - last_ns, 0) / period_ns * period_ns;
}

/* An event starts a relative timeout afresh, but none is longer than the period. */
static s64 latest_due_ns(const struct wait_loop *loop, const struct wait *wait)
{
	const struct habit *is_relative = &loop->habits.is_relative;

	if (wait_has_timeout(&loop->pattern.like) &&
	    (!is_relative->votes || is_relative->value))
		return wait->slept_ns + habits_period_ns(&loop->habits);
	return scheduled_ns(loop, wait);
}

static bool outlasts(const struct wait_loop *loop, const struct wait *wait,
		     s64 due_ns)
{
	return wait->woken_ns - due_ns >
	       habits_period_ns(&loop->habits) / ON_PERIOD_SHARE;
}

/* A device or a thread may have had nothing to give, unless the log has its release. */
static bool expects_release(const struct wait_loop *loop,
			    const struct wait *wait)
{
	struct release next;

	return is_timed(loop) || loop->at.freeze.follows_outsider ||
	       (chains_find_pending(loop, wait->woken_ns, &next) &&
		!next.inferences);
}

/* A loop may pause, so a release that never came is a sign only if events are lacking. */
static void take_outsider(struct wait_loop *loop, const struct wait *wait)
{
	struct unseen_freeze *freeze = &loop->at.freeze;
	s64 due_ns = latest_due_ns(loop, wait);
	s64 ns = MAX(wait->woken_ns, wait->started_ns);

	if (has_left_work(loop, wait) &&
	    !(habit_is_firm(&freeze->outsider) &&
	      freeze->outsider.value == wait->waker)) {
		add_possible(loop, (struct interval){ freeze->last.ns, ns });
		return;
	}
	if (!loop->thread->finder->sees_freezes &&
	    outlasts(loop, wait, due_ns) && expects_release(loop, wait)) {
		add_possible(loop, (struct interval){ due_ns, ns });
		if (due_ns == scheduled_ns(loop, wait))
			return;
	}
	due_ns = scheduled_ns(loop, wait);
	if ((is_timed(loop) || !loop->thread->finder->sees_freezes) &&
	    outlasts(loop, wait, due_ns) &&
	    ns - due_ns > interval_ns(freeze->overslept))
		freeze->overslept = (struct interval){ due_ns, ns };
}

/* A loop that comes back to its schedule has slept through releases of it. */
static void take_release(struct wait_loop *loop, const struct wait *wait)
{
	struct unseen_freeze *freeze = &loop->at.freeze;

	if (!is_timed(loop) ||
	    (!habits_is_relative(&loop->habits) &&
	     habits_periods_in(&loop->habits,
			       wait->release.ns - freeze->last.ns) > 1))
		add_possible(loop, freeze->overslept);
	freeze->overslept = (struct interval){};
}

/* A loop that has merely stopped looks the same, so the freeze's start must show too. */
static void take_end(struct wait_loop *loop, const struct wait *stop)
{
	const struct unseen_freeze *freeze = &loop->at.freeze;
	s64 from_ns = latest_due_ns(loop, stop);

	if (loop->thread->finder->sees_freezes || stop->is_blocked ||
	    stop->may_be_frozen || !outlasts(loop, stop, from_ns))
		return;
	if (has_left_work(loop, stop))
		from_ns = freeze->last.ns;
	else if (!freeze->follows_outsider)
		return;
	add_possible(loop, (struct interval){ from_ns, stop->woken_ns });
}

static bool may_hide_freeze(const struct wait_loop *loop,
			    const struct wait *wait)
{
	return loop->at.freeze.last.ns != NO_TIME &&
	       habits_period_ns(&loop->habits) > 0 &&
	       wait->slept_ns != NO_TIME &&
	       (wait->call.kind == CALL_UNSEEN ?
			wait->type == WAIT_CUT :
			wait_pattern_has_call(&loop->pattern, wait));
}

void unseen_freezes_take(struct wait_loop *loop, const struct wait *wait)
{
	struct unseen_freeze *freeze = &loop->at.freeze;
	bool is_outsider = wait->type == WAIT_WOKEN &&
			   is_from_outsider(loop, wait);

	if (likely(!is_outsider && wait->type != WAIT_CUT &&
		   !freeze->follows_outsider && !freeze->overslept.to_ns))
		return;
	/* An outsider's wake-up may pass for a release, and is none of the schedule. */
	if (!freeze->follows_outsider && !freeze->overslept.to_ns)
		freeze->last = loop->at.release;
	if (wait->type == WAIT_CUT && may_hide_freeze(loop, wait))
		take_end(loop, wait);
	else if (is_outsider && may_hide_freeze(loop, wait))
		take_outsider(loop, wait);
	else if (freeze->overslept.to_ns && wait->by == loop->pattern.like.by &&
		 wait_pattern_matches(&loop->pattern, wait))
		take_release(loop, wait);
	if (is_outsider)
		habit_vote(&freeze->outsider, wait->waker);
	/* A kernel lock may come between any two steps of a freeze. */
	if (!wait->is_blocked)
		freeze->follows_outsider = is_outsider;
}

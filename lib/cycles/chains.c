// SPDX-License-Identifier: MIT
/*
 * Decides whether a cycle has its waker's release.  It does if each run of the waker
 * leads to one wake-up, and not if the waker runs freely or wakes many times a run.
 * A normal thread's command to a real-time loop counts only from when it is sent.
 */
#include "lib/cycles/threads.h"

bool chains_is_shared(const struct wait_loop *loop)
{
	u32 source = loop->at.release.source;

	return source != NO_SOURCE &&
	       source != SOURCE_OF_TASK(loop->thread->task);
}

static bool find_numbered(const struct wait_loop *loop,
			  const struct release *last, s64 ns,
			  struct release *release)
{
	struct releases *releases = &loop->thread->finder->releases;
	const struct habit *stride = &loop->habits.stride;

	if (!chains_is_shared(loop) || !habit_is_firm(stride) ||
	    stride->value <= 0 ||
	    releases_source(releases, last->source)->count <
		    last->number + stride->value)
		return false;
	*release = releases_after(releases, last, stride->value);
	return release->ns <= ns;
}

bool chains_find_pending(const struct wait_loop *loop, s64 ns,
			 struct release *release)
{
	s64 period_ns = habits_period_ns(&loop->habits);
	const struct release *last = &loop->at.release;

	if (find_numbered(loop, last, ns, release))
		return true;
	if (period_ns <= 0 || last->ns == NO_TIME || last->ns + period_ns > ns)
		return false;
	*release = *last;
	release->ns += period_ns;
	release->number += MAX(loop->habits.stride.value, 1);
	release->inferences = INFERS_PERIOD;
	release->behind = true;
	return true;
}

static struct release wakeup_release(const struct wait *wait)
{
	struct release release = no_release;

	release.ns = wait->woken_ns;
	release.kind = RELEASE_WAKEUP;
	release.inferences = wait->time_unknown ? INFERS_WAKEUP : 0;
	return release;
}

/* A task that wakes the thread just once, as to stop it, is no part of its loop. */
static bool is_stranger(struct loop_habits *habits, u32 waker)
{
	bool is_new = habit_is_firm(&habits->waker) &&
		      habits->waker.value != waker &&
		      habits->other_waker != waker;

	habit_vote(&habits->waker, waker);
	if (is_new)
		habits->other_waker = waker;
	return is_new;
}

/* A waker that is behind passes on several releases in one run. */
static bool find_forwarded(struct wait_loop *loop, const struct wait *wait,
			   struct release *release)
{
	if (!chains_is_shared(loop) ||
	    !chains_find_pending(loop, wait->woken_ns, release))
		return false;
	loop->at.is_odd = release->inferences & INFERS_PERIOD;
	if (loop->at.is_odd)
		habits_take_wakeup(&loop->habits, true);
	return true;
}

/* A waker on another CPU may have passed on more than it had to wake the thread for. */
void chains_catch_up(struct wait_loop *loop, const struct wait *wait,
		     struct release *release)
{
	struct release newest = *release, next;

	while (find_numbered(loop, &newest, wait->woken_ns, &next))
		newest = next;
	cycle_ends_finish_run(loop, wait, &newest);
	if (find_numbered(loop, &loop->at.release, wait->woken_ns, &next))
		*release = next;
}

static bool follow_waker(struct wait_loop *loop, const struct wait *wait,
			 struct release *release)
{
	struct loop_habits *habits = &loop->habits;
	struct loop_position *at = &loop->at;
	bool wakes_once = habits->repeats <= 0, may_be_mutex;

	at->wakeups = wait->is_repeat ? at->wakeups + 1 : 1;
	if (wait->is_repeat && wakes_once &&
	    find_forwarded(loop, wait, release))
		return true;
	/* Who is woken through a condition variable then waits for its mutex. */
	may_be_mutex = wait->may_be_lock && at->wakeups == 2;
	if (may_be_mutex && wakes_once && at->is_open)
		return false;
	if (!may_be_mutex)
		habits_take_wakeup(habits, wait->is_repeat);
	at->is_odd = is_stranger(habits, wait->waker) ||
		     (wait->is_repeat && wakes_once);
	if (wakes_once && !at->is_odd && wait->release.ns != NO_TIME &&
	    wait->release.source != SOURCE_OF_TASK(loop->thread->task) &&
	    !wait->is_reply && !(loop->is_side && wait->is_from_normal))
		*release = wait->release;
	else
		*release = wakeup_release(wait);
	at->is_odd |= release->may_be_stop;
	return true;
}

bool chains_find_release(struct wait_loop *loop, const struct wait *wait,
			 struct release *release)
{
	if (wait->by == BY_TASK && !wait->is_flagless && !wait->is_blocked)
		return follow_waker(loop, wait, release);
	loop->at.is_odd = false;
	*release = wait->by == BY_TIMER || wait->by == BY_INTERRUPT ?
			   wait->release :
			   wakeup_release(wait);
	return true;
}

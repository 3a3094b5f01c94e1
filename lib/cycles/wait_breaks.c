// SPDX-License-Identifier: MIT
/*
 * A signal, or an event of another kind, may break into a loop's wait.  What the
 * thread then does is in none of the loop's cycles, but can make the next one late.
 */
#include "lib/cycles/threads.h"

static bool keeps_schedule(const struct wait_loop *loop)
{
	const struct habit *is_relative = &loop->habits.is_relative;
	const struct wait *like = &loop->pattern.like;

	return like->by == BY_TIMER &&
	       (like->call.kind == CALL_SLEEP_UNTIL ||
		like->by_interval_timer ||
		(is_relative->votes && !is_relative->value));
}

/* A schedule tells which release @wait was for, though that did not end it. */
static struct release awaited_release(const struct wait_loop *loop,
				      const struct wait *wait)
{
	s64 period_ns = habits_period_ns(&loop->habits);
	s64 last_ns = loop->at.release.ns;
	struct release next = no_release;

	if (period_ns > 0 && last_ns != NO_TIME && wait->slept_ns > last_ns &&
	    keeps_schedule(loop))
		next.ns = last_ns + period_ns +
			  (wait->slept_ns - last_ns) / period_ns * period_ns;
	return next;
}

void wait_breaks_begin(struct wait_loop *loop, const struct wait *wait)
{
	struct release next = awaited_release(loop, wait);
	struct loop_position *at = &loop->at;

	if (at->broken_ns != NO_TIME && at->opener.is_interrupted &&
	    wait->slept_ns != NO_TIME)
		at->handlers_ns += wait->slept_ns - at->broken_ns;
	cycle_ends_finish_run(loop, wait, &next);
	at->broken_ns = wait->woken_ns;
	at->opener = *wait;
}

s64 wait_breaks_busy_since(const struct wait_loop *loop)
{
	const struct loop_position *at = &loop->at;
	const struct habit *is_relative = &loop->habits.is_relative;
	s64 lead_ns = habits_period_ns(&loop->habits);

	if (!at->opener.is_interrupted && !chains_is_shared(loop)) {
		if (at->release.kind == RELEASE_WAKEUP ||
		    (is_relative->votes && is_relative->value))
			return END_OF_TIME;
		lead_ns /= ON_PERIOD_SHARE;
	}
	return MAX(MAX(at->release.ns, at->opener.slept_ns),
		   at->broken_ns - lead_ns);
}

/* A timeout that keeps the loop's period was set for an absolute time. */
static bool is_relative(const struct wait_loop *loop, const struct wait *wait)
{
	if (call_is_sleep(&wait->call))
		return wait->call.kind == CALL_SLEEP_FOR;
	return wait_has_timeout(wait) &&
	       !habits_periods_in(&loop->habits,
				  wait->release.ns - loop->at.release.ns);
}

static bool has_worked_since_handler(const struct wait_loop *loop,
				     const struct wait *wait)
{
	return wait->handled_ran_ns > loop->at.opener.ran_ns &&
	       loop->habits.runs &&
	       2 * (wait->ran_ns - wait->handled_ran_ns) >=
		       habits_least_run_ns(&loop->habits);
}

/*
 * A signal ends a relative sleep.  If the loop's work followed the handler, that was a
 * cycle.  If not, the sleep was put off by as long as the handlers took.
 */
void wait_breaks_end(struct wait_loop *loop, const struct wait *wait,
		     struct release *release)
{
	struct loop_position *at = &loop->at;
	struct wait signal = at->opener;
	struct release own = no_release;

	if (!signal.is_interrupted || wait->slept_ns == NO_TIME ||
	    at->release.ns == NO_TIME || !is_relative(loop, wait))
		return;
	if (has_worked_since_handler(loop, wait)) {
		own.ns = at->broken_ns;
		own.kind = RELEASE_WAKEUP;
		wait_loop_open_cycle(loop, &signal, &own);
	} else {
		release->ns -= at->handlers_ns + wait->slept_ns - at->broken_ns;
		release->inferences |= INFERS_SIGNAL;
	}
}

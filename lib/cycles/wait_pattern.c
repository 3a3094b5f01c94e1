// SPDX-License-Identifier: MIT
#include "lib/cycles/wait_pattern.h"

static bool is_uninterruptible(const struct sleep *sleep)
{
	return sleep->state != STATE_SLEEPING &&
	       sleep->state != STATE_RUNNABLE && sleep->state != STATE_IDLE;
}

/* No event names the signal that ends a process's other threads. */
static bool was_interrupted(const struct sleep *sleep)
{
	if (sleep->is_cut_by_freeze)
		return true;
	if (call_is_sleep(&sleep->call))
		return sleep->signal ||
		       (sleep->by == BY_TASK && !sleep->context_unknown);
	return sleep->signal && sleep->call.kind != CALL_SIGNAL_WAIT &&
	       (sleep->by != BY_TIMER || sleep->call.kind != CALL_UNSEEN);
}

static enum wait_rank rank_of(const struct wait *wait)
{
	enum call_kind call = wait->call.kind;

	if (wait->is_blocked || wait->is_frozen)
		return RANK_INNER;
	if (wait->is_interrupted ||
	    (wait->by != BY_TIMER && !call_is_sleep(&wait->call)))
		return RANK_EVENT;
	return call == CALL_SLEEP_FOR || (call == CALL_UNSEEN &&
					  !wait->by_interval_timer) ?
		       RANK_DELAY :
		       RANK_SCHEDULE;
}

void wait_init(struct wait *wait, const struct sleep *sleep, bool shows_calls)
{
	/* A softirq that a task runs for its own packet is that task's doing. */
	bool by_task = sleep->by == BY_TASK ||
		       (sleep->by == BY_INTERRUPT && sleep->task != NO_TASK);
	bool unseen = sleep->call.kind == CALL_UNSEEN;

	*wait = blank_wait;
	wait->slept_ns = sleep->from_ns;
	wait->woken_ns = sleep->woken_ns;
	wait->release = no_release;
	wait->call = sleep->call;
	wait->waker = by_task ? sleep->task : sleep->label;
	wait->cpu = sleep->cpu;
	wait->by = by_task ? BY_TASK : sleep->by;
	wait->by_interval_timer = sleep->by_interval_timer;
	wait->is_blocked = is_uninterruptible(sleep) ||
			   call_is_lock(&sleep->call);
	wait->is_kernel_lock =
		sleep->kernel_lock ||
		(is_uninterruptible(sleep) && sleep->boosted != NO_TASK);
	wait->is_frozen = sleep->freeze && !sleep->signal;
	wait->hides_call = unseen && (sleep->state == STATE_RUNNABLE ||
				      sleep->from_ns == NO_TIME);
	wait->may_be_lock = unseen && !shows_calls;
	wait->is_flagless = unseen && sleep->context_unknown &&
			    sleep->by == BY_TASK;
	wait->may_be_remote = sleep->may_be_remote;
	wait->time_unknown = sleep->time_unknown;
	wait->is_interrupted = !wait->is_blocked && was_interrupted(sleep);
	wait->rank = rank_of(wait);
}

static bool is_same_call(const struct call *a, const struct call *b)
{
	return a->kind == b->kind &&
	       (a->kind == CALL_UNSEEN || a->number == b->number);
}

bool wait_pattern_has_call(const struct wait_pattern *pattern,
			   const struct wait *wait)
{
	const struct wait *like = &pattern->like;

	if (like->is_blocked != wait->is_blocked)
		return false;
	if (like->hides_call || wait->hides_call ||
	    (like->rank == RANK_SCHEDULE && like->by == BY_TIMER &&
	     wait->call.kind == CALL_SLEEP_UNTIL))
		return true;
	if (pattern->takes_timeouts && wait->call.kind == CALL_FUTEX)
		return true;
	return is_same_call(&like->call, &wait->call) &&
	       (call_signature(&like->call) == call_signature(&wait->call) ||
		like->by == BY_TIMER || pattern->is_wide);
}

/* One interrupt's work is done now in a softirq, and now in a thread. */
static bool has_same_origin(const struct wait *a, const struct wait *b)
{
	return wait_has_same_waker(a, b) ||
	       (a->release.kind == RELEASE_INTERRUPT &&
		b->release.kind == RELEASE_INTERRUPT &&
		a->release.label == b->release.label);
}

/* Where the log has no call, a wait is known by what ends it. */
static bool matches_by_waker(const struct wait_pattern *pattern,
			     const struct wait *wait)
{
	const struct wait *like = &pattern->like;

	if (has_same_origin(like, wait))
		return true;
	if (like->call.kind != wait->call.kind && wait->by != BY_UNSEEN)
		return false;
	if (wait->by == BY_UNSEEN || wait->is_flagless ||
	    (like->may_be_remote && wait->may_be_remote))
		return true;
	/* No program sets an interval timer for a delay inside a cycle. */
	if (wait->by == BY_TIMER)
		return wait->rank == RANK_SCHEDULE && like->by != BY_TIMER;
	return pattern->is_wide;
}

static bool brings_new_release(const struct wait *wait)
{
	return !wait->is_repeat && (wait->release.kind == RELEASE_TIMER ||
				    wait->release.kind == RELEASE_INTERRUPT);
}

/* A program may wait on another futex in each cycle. */
static bool matches_by_call(const struct wait_pattern *pattern,
			    const struct wait *wait)
{
	const struct wait *like = &pattern->like;

	if (like->by == BY_TIMER && wait->by == BY_TIMER)
		return wait_pattern_has_call(pattern, wait);
	if (!is_same_call(&like->call, &wait->call))
		return false;
	return call_signature(&like->call) == call_signature(&wait->call) ||
	       (wait_has_same_waker(like, wait) &&
		(pattern->is_wide || brings_new_release(wait)));
}

bool wait_pattern_matches(const struct wait_pattern *pattern,
			  const struct wait *wait)
{
	const struct wait *like = &pattern->like;

	if (wait->type != WAIT_WOKEN || like->is_blocked != wait->is_blocked ||
	    like->is_interrupted != wait->is_interrupted ||
	    (wait->is_reply && !like->is_reply) || wait->is_inner_sleep ||
	    wait->is_frozen ||
	    (wait->by == BY_TIMER && wait->step_ns < pattern->least_step_ns))
		return false;
	if (like->call.kind != CALL_UNSEEN && wait->call.kind != CALL_UNSEEN)
		return matches_by_call(pattern, wait);
	return (like->call.kind == wait->call.kind || like->hides_call ||
		like->may_be_lock || wait->hides_call) &&
	       matches_by_waker(pattern, wait);
}

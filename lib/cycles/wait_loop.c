// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

void wait_loop_rewind(struct wait_loop *loop, bool is_starting)
{
	loop->at = (struct loop_position){ .release = no_release,
					   .opener.call.number = UNKNOWN_32,
					   .left_ns = NO_TIME,
					   .last_from_ns = NO_TIME,
					   .broken_ns = NO_TIME,
					   .is_starting = is_starting };
}

void wait_loop_init(struct wait_loop *loop, struct cycle_thread *thread,
		    bool is_starting)
{
	*loop = (struct wait_loop){ thread, .number = NO_LOOP,
				    .habits.other_waker = NO_TASK };
	wait_loop_rewind(loop, is_starting);
}

/* No source has numbered an unseen release, so its time stands for its number. */
struct release wait_loop_release(const struct wait_loop *loop)
{
	const struct cycle *cycle = &loop->at.cycle;
	struct release release = no_release;

	if (!loop->at.is_open)
		return release;
	if (cycle->release != RELEASE_UNSEEN)
		return loop->at.release;
	release.ns = cycle->from_ns;
	release.source = SOURCE_OF_TASK(loop->thread->task);
	release.number = ~(u64)cycle->from_ns;
	release.is_possible = cycle->is_possible;
	return release;
}

void wait_loop_pass_on(struct wait_loop *loop, struct release *release)
{
	struct loop_position *at = &loop->at;

	*release = wait_loop_release(loop);
	release->may_be_stop |= at->has_woken &&
				at->other_waits >
					loop->habits.inner_waits.value;
	rival_time_add(&release->rivals, &at->opener.rivals,
		       &loop->thread->rivals.total);
	at->has_woken |= !at->other_waits;
	at->has_passed_on = at->other_waits;
}

static void open_cycle(struct wait_loop *loop, const struct wait *wait,
		       const struct release *release)
{
	struct loop_position *at = &loop->at;

	at->release = *release;
	at->opener = *wait;
	cycle_ends_begin(&at->cycle, release, wait->started_ns, wait->cpu);
	at->started_ran_ns = wait->ran_ns;
	at->is_open = true;
	at->inner_waits = at->other_waits = 0;
	at->has_woken = at->has_passed_on = at->has_started = false;
	at->left_ns = at->broken_ns = NO_TIME;
	at->handlers_ns = 0;
}

/* The thread may be in a cycle, which was released before the log could show it. */
static void open_unseen_cycle(struct wait_loop *loop, const struct wait *wait,
			      s64 from_ns)
{
	open_cycle(loop, wait, &no_release);
	loop->at.cycle.from_ns = from_ns;
	loop->at.is_odd = false;
}

/* The way to a wake-up is no longer than the way from it: the rest is slack. */
static s64 wakeup_cost_ns(const struct wait *wait,
			  const struct release *release)
{
	if (wait->started_ns == NO_TIME)
		return 0;
	return MIN(wait->started_ns - release->ns,
		   2 * (wait->started_ns - wait->woken_ns));
}

/* A thread that follows no other begins a chain, and numbers its releases. */
static void begin_chain(struct wait_loop *loop, const struct wait *wait,
			struct release *release)
{
	struct releases *releases = &loop->thread->finder->releases;

	if (release->root == NO_TASK) {
		release->root = loop->thread->task;
		release->wakeup_ns = wakeup_cost_ns(wait, release);
	}
	if (release->source != NO_SOURCE)
		return;
	release->source = SOURCE_OF_TASK(loop->thread->task);
	release->number =
		loop->is_replaying ?
			releases_source(releases, release->source)->count :
			releases_add(releases, release->source, release->ns);
}

void wait_loop_open_cycle(struct wait_loop *loop, const struct wait *wait,
			  const struct release *release)
{
	open_cycle(loop, wait, release);
	begin_chain(loop, wait, &loop->at.release);
	loop->at.cycle.root = loop->at.release.root;
	loop->at.cycle.wakeup_ns = loop->at.release.wakeup_ns;
}

/* Whether the open cycle was only a pause between two steps of one wait. */
static bool is_pause(const struct wait_loop *loop, const struct wait *wait)
{
	const struct wait *opener = &loop->at.opener;

	return wait->call.kind == CALL_SLEEP_UNTIL && opener->by == BY_TIMER &&
	       (opener->call.kind == CALL_FUTEX ||
		(opener->hides_call && loop->pattern.takes_timeouts)) &&
	       2 * (wait->ran_ns - opener->ran_ns) <
		       loop->habits.after_sleep_ns;
}

/* A thread that is late from the first step of its wait does not take the second. */
static void add_lost_step(const struct wait_loop *loop, const struct wait *wait,
			  struct release *release)
{
	s64 due_ns = release->ns + loop->habits.lead_ns;
	s64 last_ns = loop->at.release.ns;

	if (wait->call.kind != CALL_FUTEX || wait->by != BY_TIMER ||
	    wait->started_ns < due_ns || last_ns == NO_TIME ||
	    habits_periods_in(&loop->habits, release->ns - last_ns) ||
	    !habits_periods_in(&loop->habits, due_ns - last_ns))
		return;
	release->ns = due_ns;
	release->inferences |= INFERS_PERIOD;
}

/* When a cycle is longer, either the next sleep is shorter, or the period is longer. */
static void take_timeout(struct wait_loop *loop, const struct wait *wait)
{
	struct loop_habits *habits = &loop->habits;
	s64 ns = wait_timeout_ns(wait), period_ns = habits_period_ns(habits);

	if (period_ns > 0 && loop->at.release.ns != NO_TIME) {
		s64 gap_ns = wait->release.ns - loop->at.release.ns;
		s64 off_ns = llabs((gap_ns + period_ns / 2) % period_ns -
				   period_ns / 2) -
			     llabs(ns - habits->timeout.value);

		if (2 * llabs(off_ns) > habits->wakeup_ns)
			habit_vote(&habits->is_relative, off_ns > 0);
	}
	habit_vote_near(&habits->timeout, ns);
}

static void begin_cycle(struct wait_loop *loop, const struct wait *wait,
			struct release *release)
{
	struct loop_position *at = &loop->at;
	bool is_on_period;

	if (wait_has_timeout(wait))
		take_timeout(loop, wait);
	if (unlikely(at->broken_ns != NO_TIME))
		wait_breaks_end(loop, wait, release);
	if (unlikely(loop->habits.lead_ns))
		add_lost_step(loop, wait, release);
	if (unlikely(is_pause(loop, wait))) {
		loop->habits.lead_ns = release->ns - at->release.ns;
		at->is_open = false;
	} else if (unlikely(wait->is_repeat && release->behind &&
			    at->cycle.behind)) {
		chains_catch_up(loop, wait, release);
	} else {
		cycle_ends_finish_run(loop, wait, release);
	}
	if (release->source != NO_SOURCE && !release->behind &&
	    release->source == at->release.source)
		habit_vote(&loop->habits.stride,
			   (s64)(release->number - at->release.number));
	is_on_period = at->last_from_ns == NO_TIME ||
		       habits_periods_in(&loop->habits,
					 release->ns - at->last_from_ns);
	at->is_odd |= release->kind == RELEASE_WAKEUP && !is_on_period &&
		      habits_period_ns(&loop->habits);
	wait_loop_open_cycle(loop, wait, release);
	at->cycle.is_flagless = wait->is_flagless && !is_on_period;
}

/*
 * On PREEMPT_RT a thread often preempts its waker, and at once needs a lock that the
 * waker holds.  It has then not yet returned from its wait.
 */
static void put_off_start(struct loop_position *at, const struct wait *wait)
{
	bool is_at_once = wait->ran_ns - at->started_ran_ns <=
			  2 * at->cycle.wakeup_ns;

	if (!is_at_once || at->has_started ||
	    at->cycle.release == RELEASE_UNSEEN)
		return;
	at->cycle.started_ns = wait->started_ns;
	at->started_ran_ns = wait->ran_ns;
}

static void take_inner_wait(struct wait_loop *loop, const struct wait *wait)
{
	struct loop_position *at = &loop->at;

	if (unlikely(wait->is_kernel_lock) && at->is_open)
		put_off_start(at, wait);
	at->has_started |= !wait->is_kernel_lock;
	if (!at->is_open && !at->is_starting && wait->slept_ns == NO_TIME &&
	    !loop->is_side && at->last_from_ns == NO_TIME)
		open_unseen_cycle(loop, wait, wait->seen_ns);
	at->inner_waits++;
	if (wait->rank == RANK_INNER)
		return;
	at->other_waits++;
	at->other_ran_ns = wait->ran_ns;
	if (at->left_ns == NO_TIME)
		at->left_ns = wait->slept_ns;
	/* Such a wait may as well be part of the thread's start-up. */
	at->cycle.is_possible |= at->cycle.release == RELEASE_UNSEEN;
}

/*
 * Without flags, a wake-up on an idle CPU is still surely an interrupt's.  In a
 * steady loop of those, one that is off the period, and may be a task's, ends some
 * other wait that began in the cycle.
 */
static bool is_off_period(const struct wait_loop *loop, const struct wait *wait)
{
	s64 period_ns = habits_period_ns(&loop->habits);
	s64 from_ns = loop->at.release.ns;

	return wait->is_flagless && !loop->pattern.like.is_flagless &&
	       period_ns && loop->at.is_open && from_ns != NO_TIME &&
	       wait->slept_ns < from_ns + period_ns &&
	       !is_near_period(wait->woken_ns - from_ns, period_ns,
			       OFF_PERIOD_SHARE);
}

static bool is_own_wait(const struct wait_loop *loop, const struct wait *wait)
{
	if (unlikely(!loop->has_pattern))
		return wait->rank != RANK_INNER && !wait->is_interrupted;
	return wait_pattern_matches(&loop->pattern, wait) &&
	       !is_off_period(loop, wait);
}

static void follow_unseen(struct wait_loop *loop, const struct wait *wait,
			  const struct release *release)
{
	cycle_ends_finish_run(loop, wait, &no_release);
	open_unseen_cycle(loop, wait, release->ns);
	loop->at.cycle.is_possible = release->is_possible;
}

static bool take_wakeup(struct wait_loop *loop, const struct wait *wait)
{
	bool is_own = is_own_wait(loop, wait);
	struct release release;

	if (unlikely(is_own && loop->has_side &&
		     loop->is_side != wait_pattern_is_other_kind(&loop->pattern,
								 wait))) {
		wait_breaks_begin(loop, wait);
		return true;
	}
	if (likely(is_own) && chains_find_release(loop, wait, &release)) {
		/* A thread may be told to start in the way that it is later fed. */
		if (unlikely(release.kind == RELEASE_UNSEEN))
			follow_unseen(loop, wait, &release);
		else if (likely(!loop->at.is_odd || !loop->at.is_starting) ||
			 loop->at.is_open)
			begin_cycle(loop, wait, &release);
		return true;
	}
	if (wait->is_frozen) {
		if (frozen_waits_take(loop, wait))
			return true;
	} else if (wait->is_interrupted &&
		   !frozen_waits_precedes_work(loop, wait) &&
		   (!loop->has_pattern ||
		    wait_pattern_has_call(&loop->pattern, wait))) {
		wait_breaks_begin(loop, wait);
		return true;
	}
	take_inner_wait(loop, wait);
	return false;
}

/* After an overrun the next release has come, so the loop's call does not sleep. */
static bool take_return(struct wait_loop *loop, const struct wait *wait)
{
	struct release release;

	if (!loop->at.is_open || loop->at.opener.is_blocked ||
	    call_signature(&wait->call) !=
		    call_signature(&loop->at.opener.call) ||
	    !chains_find_pending(loop, wait->slept_ns, &release))
		return false;
	if (!chains_is_shared(loop))
		release.source = NO_SOURCE;
	loop->at.is_odd = false;
	begin_cycle(loop, wait, &release);
	return true;
}

bool wait_loop_take(struct wait_loop *loop, const struct wait *wait)
{
	if (loop->has_pattern && !loop->is_side && wait->type != WAIT_PASSED)
		unseen_freezes_take(loop, wait);
	switch (wait->type) {
	case WAIT_WOKEN:
		return take_wakeup(loop, wait);
	case WAIT_PASSED:
		return take_return(loop, wait);
	case WAIT_FOUND:
		/* A deadline thread that seems ready may be waiting for its next period. */
		if (!loop->at.is_starting)
			open_unseen_cycle(loop, wait,
					  wait->prio == DEADLINE_PRIO &&
							  wait->started_ns !=
								  NO_TIME ?
						  wait->started_ns :
						  wait->woken_ns);
		return false;
	default:
		cycle_stops_take(loop, wait);
		return false;
	}
}

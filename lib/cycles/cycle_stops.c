// SPDX-License-Identifier: MIT
/* Ends a wait loop where the log shows no more of it: at a loss, an exit or the end. */
#include "lib/cycles/threads.h"

/* A loop whose futex changes waits on yet another. */
static bool is_in_loops_call(const struct wait_loop *loop,
			     const struct wait *stop)
{
	return wait_pattern_has_call(&loop->pattern, stop) ||
	       (loop->habits.changes_futex && stop->call.kind == CALL_FUTEX);
}

/* A wait in the loop's call, or in an unknown one, may still be inside the cycle. */
static bool has_finished(const struct wait_loop *loop, const struct wait *stop)
{
	const struct loop_position *at = &loop->at;
	const struct habit *inner_waits = &loop->habits.inner_waits;

	return stop->type != WAIT_LEFT && stop->slept_ns != NO_TIME &&
	       is_in_loops_call(loop, stop) &&
	       !frozen_waits_precedes_work(loop, stop) &&
	       (!habit_is_firm(inner_waits) ||
		at->inner_waits >= inner_waits->value) &&
	       (stop->call.kind != CALL_UNSEEN ||
		2 * at->cycle.ran_ns >= habits_least_run_ns(&loop->habits) ||
		at->cycle.behind || at->cycle.release == RELEASE_UNSEEN);
}

/* The CPU time that a cycle surely takes.  The way into a sleep is no part of it. */
static s64 sure_run_ns(const struct loop_habits *habits)
{
	s64 least_ns = habits_least_run_ns(habits);

	return MAX(least_ns / 2, 2 * least_ns - habits_most_run_ns(habits) -
					 least_ns / NOISE_WORK_SHARE -
					 habits->wakeup_ns);
}

/* A thread that gives up its real-time policy for good has left its loop by then. */
static s64 latest_end_ns(const struct wait_loop *loop, const struct wait *stop,
			 s64 earliest_ns)
{
	return stop->type == WAIT_LEFT &&
			       prio_is_realtime(loop->at.opener.prio) &&
			       stop->demoted_ns >= earliest_ns ?
		       stop->demoted_ns :
		       stop->woken_ns;
}

/* The last cycle surely lasted until the thread had done its usual work. */
static void close_last_cycle(struct wait_loop *loop, const struct wait *stop)
{
	struct loop_position *at = &loop->at;
	s64 ran_ns = MIN(sure_run_ns(&loop->habits), at->cycle.ran_ns);
	s64 ns = cpu_time_when(&loop->thread->cpu_time,
			       at->opener.ran_ns + ran_ns);

	if (at->left_ns != NO_TIME)
		ns = MIN(ns, at->left_ns);
	ns = MAX(ns, at->cycle.started_ns);
	at->cycle.ran_ns = ran_ns;
	at->cycle.latest_ns = latest_end_ns(loop, stop, MAX(ns, 1));
	if (stop->type == WAIT_LEFT)
		at->cycle.exit_ran_ns =
			MAX(cpu_time_used_by(&loop->thread->cpu_time,
					     at->cycle.latest_ns) -
				    at->opener.ran_ns - ran_ns,
			    0);
	at->is_open = false;
	if (!at->is_odd && at->cycle.release != RELEASE_UNSEEN)
		cycle_ends_close(loop, ns, ENDS_WITH_LOOP);
}

/*
 * A loop that has fallen behind does not sleep, and may end like that.  The signs are
 * a very long run, or the work for all that its source had left to give.
 */
static bool may_have_fallen_behind(const struct wait_loop *loop,
				   const struct wait *stop)
{
	const struct loop_position *at = &loop->at;
	s64 period_ns = habits_period_ns(&loop->habits), left;
	const struct release_source *source;

	if (!period_ns || at->is_odd || at->other_waits)
		return false;
	if (at->cycle.ran_ns / period_ns >= LEARNING_WAITS)
		return true;
	if (!chains_is_shared(loop) || loop->habits.stride.value != 1)
		return false;
	source = releases_source(&loop->thread->finder->releases,
				 at->release.source);
	left = (s64)(source->count - at->release.number);
	return left > 0 && at->cycle.ran_ns > period_ns &&
	       releases_time(source, source->count) + period_ns <
		       stop->woken_ns &&
	       at->cycle.ran_ns / (left + 1) >= sure_run_ns(&loop->habits);
}

static void leave_loop(struct wait_loop *loop, const struct wait *stop)
{
	bool may_be_behind = may_have_fallen_behind(loop, stop);
	struct cycle whole = loop->at.cycle;

	close_last_cycle(loop, stop);
	if (!may_be_behind)
		return;
	loop->at.cycle = whole;
	loop->at.cycle.is_possible = true;
	cycle_ends_close(loop, stop->woken_ns, ENDS_WITH_LOOP);
}

/* Whether the thread may have left its loop, for some other wait. */
static bool may_have_left(const struct wait_loop *loop, const struct wait *stop)
{
	return loop->at.left_ns != NO_TIME ||
	       (stop->slept_ns != NO_TIME && !stop->is_blocked);
}

static void mark_in_flight(const struct wait_loop *loop, bool is_sure)
{
	struct release_source *source;

	if (loop->at.release.source == NO_SOURCE || loop->number == NO_LOOP)
		return;
	source = releases_source(&loop->thread->finder->releases,
				 loop->at.release.source);
	source->is_in_flight |= is_sure;
	source->may_be_in_flight = true;
}

static void cut_cycle(struct wait_loop *loop, const struct wait *stop)
{
	struct loop_position *at = &loop->at;
	enum cycle_end end = stop->type == WAIT_LOST ? ENDS_IN_LOSS :
						       ENDS_WITH_LOG;
	struct cycle whole = at->cycle;

	if (may_have_left(loop, stop)) {
		close_last_cycle(loop, stop);
		if (at->is_odd || stop->call.kind == CALL_SIGNAL_WAIT)
			return;
		at->cycle = whole;
		at->cycle.is_possible = true;
	}
	if (stop->type == WAIT_CUT)
		mark_in_flight(loop, !at->cycle.is_possible);
	cycle_ends_close(loop, stop->woken_ns, end);
}

/* An interrupt cannot be overdue on a CPU that has idled, switched or finished one since. */
static bool may_be_held_up(const struct wait_loop *loop, s64 due_ns)
{
	const struct cycle_thread *thread = loop->thread;
	const struct cycle_finder *finder = thread->finder;
	struct state cpu = replay_state(
		finder->replay, model_find_track(finder->model, TRACK_CPU,
						 loop->at.cycle.cpu, 0));

	if (thread->timer_thread != NO_TASK &&
	    replay_state(finder->replay,
			 model_task(finder->model, thread->timer_thread)->track)
			    .activity == ACT_READY)
		return true;
	return cpu.activity == ACT_INTERRUPT ||
	       (cpu.activity != ACT_IDLE &&
		cpu.since_ns - due_ns <
			habits_period_ns(&loop->habits) / ON_PERIOD_SHARE);
}

static void add_unwoken_cycle(struct wait_loop *loop, struct release *release,
			      s64 ns, bool is_sure)
{
	release->behind = false;
	cycle_ends_begin(&loop->at.cycle, release, NO_TIME, loop->at.cycle.cpu);
	loop->at.cycle.is_possible = !is_sure;
	cycle_ends_close(loop, ns, ENDS_WITH_LOG);
}

static void add_overdue_cycle(struct wait_loop *loop, const struct wait *stop)
{
	const struct release *last = &loop->at.release;
	s64 ns = stop->woken_ns;
	struct release release;

	if (last->root != loop->thread->task || last->kind == RELEASE_WAKEUP ||
	    !chains_find_pending(loop, ns, &release) ||
	    !(stop->may_be_frozen || may_be_held_up(loop, release.ns)))
		return;
	if (release.inferences && loop->number != NO_LOOP)
		releases_add(&loop->thread->finder->releases, release.source,
			     release.ns);
	mark_in_flight(loop, false);
	add_unwoken_cycle(loop, &release, ns, false);
}

void cycle_stops_take(struct wait_loop *loop, const struct wait *stop)
{
	struct loop_position *at = &loop->at;
	bool is_asleep = stop->slept_ns != NO_TIME;

	at->cycle.ran_ns = stop->ran_ns - at->opener.ran_ns;
	if (at->is_open && has_finished(loop, stop)) {
		cycle_ends_finish_run(loop, stop,
				      chains_is_shared(loop) ? &stop->release :
							       &no_release);
	} else if (at->is_open) {
		if (stop->type == WAIT_LEFT)
			leave_loop(loop, stop);
		else
			cut_cycle(loop, stop);
		is_asleep = false;
	}
	if (stop->type == WAIT_CUT && is_asleep)
		add_overdue_cycle(loop, stop);
	else
		wait_loop_rewind(loop, at->is_starting);
}

void cycle_stops_add_pending(struct wait_loop *loop, s64 ns)
{
	const struct release_source *source;
	struct release release;

	if (!chains_is_shared(loop) ||
	    loop->at.release.root == loop->thread->task ||
	    !chains_find_pending(loop, ns, &release))
		return;
	source = releases_source(&loop->thread->finder->releases,
				 release.source);
	if (source->may_be_in_flight && release.number <= source->count)
		add_unwoken_cycle(loop, &release, ns, source->is_in_flight);
}

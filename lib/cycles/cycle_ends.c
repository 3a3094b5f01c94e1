// SPDX-License-Identifier: MIT
/* Ends a wait loop's cycles: at its next wait, or where the log shows no more. */
#include "lib/cycles/backlog.h"
#include "lib/cycles/threads.h"

struct cycle cycle_ends_begin(const struct release *release, s64 started_ns,
			      s16 cpu)
{
	return (struct cycle){ .from_ns = release->ns,
			       .started_ns = started_ns,
			       .wakeup_ns = release->wakeup_ns,
			       .root = release->root,
			       .label = release->label,
			       .cpu = cpu,
			       .release = release->kind,
			       .inferences = release->inferences,
			       .behind = release->behind };
}

/* A backlog from before the loop began is start-up, unless it grows. */
static void judge_start_up(struct loop_position *at, struct cycle *cycle)
{
	cycle->is_start_up |=
		cycle->behind &&
		(!at->backlog_ns || cycle_ns(cycle) <= at->backlog_ns) &&
		cycle->end == ENDS_ASLEEP;
	at->backlog_ns = cycle->behind ? cycle_ns(cycle) : 0;
	at->is_starting = cycle->is_start_up;
	cycle->is_first = !cycle->is_start_up && !cycle->behind;
}

static void describe_loop(const struct wait_loop *loop)
{
	const struct cycle_thread *thread = loop->thread;
	struct loop_info *info = cycle_thread_loop(thread, loop->number);
	const struct wait *opener = &loop->at.opener;

	info->is_relative = habits_is_relative(&loop->habits);
	info->is_steady |= habits_period_ns(&loop->habits) != 0;
	if (opener->prio != UNKNOWN_8 && !prio_is_realtime(info->prio)) {
		info->prio = opener->prio;
		info->policy = opener->policy;
	}
	if (unlikely(opener->prio == DEADLINE_PRIO))
		info->reservation =
			sleeps_of(&thread->finder->sleeps, thread->task)
				->reservation;
}

static void put(struct wait_loop *loop, struct cycle *cycle)
{
	struct loop_position *at = &loop->at;

	if (unlikely(at->is_starting))
		judge_start_up(at, cycle);
	if (cycle->release != RELEASE_UNSEEN && !cycle->is_possible) {
		if (at->last_from_ns != NO_TIME) {
			cycle->gap_ns =
				MAX(cycle->from_ns - at->last_from_ns, 0);
			habit_vote_near(&loop->habits.period, cycle->gap_ns);
		}
		at->last_from_ns = cycle->from_ns;
	}
	if (loop->number == NO_LOOP)
		return;
	describe_loop(loop);
	cycle_thread_put(loop->thread, loop->number, cycle);
}

static void close_cycle(struct wait_loop *loop, s64 ns, enum cycle_end end)
{
	loop->at.is_open = false;
	loop->at.cycle.to_ns = ns;
	loop->at.cycle.end = end;
	put(loop, &loop->at.cycle);
}

/* When the thread had @left_ns of its run to go, but no sooner than @earliest_ns. */
static s64 time_before_end(const struct wait_loop *loop,
			   const struct wait *wait, s64 left_ns,
			   s64 earliest_ns)
{
	s64 ns = cpu_time_when(&loop->thread->cpu_time, wait->ran_ns - left_ns);

	if (ns == NO_TIME)
		ns = wait->slept_ns - left_ns;
	if (ns < earliest_ns)
		ns = cpu_time_next_run(&loop->thread->cpu_time, earliest_ns);
	return MIN(ns, wait->slept_ns);
}

static void pass_on(struct wait_loop *loop, struct release *release)
{
	if (!chains_is_shared(loop) && !loop->is_replaying)
		release->number = releases_add(&loop->thread->finder->releases,
					       release->source, release->ns);
}

/* Whatever held the thread up is taken to be over once it starts to catch up. */
static void serve_backlog(struct wait_loop *loop, const struct wait *wait,
			  struct release_backlog *backlog, s64 extra_ns)
{
	struct loop_position *at = &loop->at;
	s64 each_ns = MIN(habits_most_run_ns(&loop->habits),
			  extra_ns / (s64)backlog->served);
	struct release release;

	for (s64 left = (s64)backlog->served; left; left--) {
		s64 ns;

		release = release_backlog_take(backlog);
		ns = time_before_end(loop, wait, left * each_ns,
				     MAX(release.ns, at->cycle.started_ns));
		at->cycle.inferences |= INFERS_QUEUE;
		at->cycle.ran_ns -= left * each_ns;
		if (at->is_open)
			close_cycle(loop, ns, ENDS_ASLEEP);
		else
			loop->taken_over_ns = ns;
		pass_on(loop, &release);
		at->cycle = cycle_ends_begin(&release, ns, at->cycle.cpu);
		at->cycle.ran_ns = left * each_ns;
		at->cycle.inferences |= INFERS_QUEUE;
		at->is_open = true;
		if (left == 1)
			at->release = release;
	}
}

static void find_backlog(struct wait_loop *loop, const struct wait *wait,
			 const struct release *next)
{
	struct cycle_finder *finder = loop->thread->finder;
	const struct wait *like = &loop->pattern.like;
	struct loop_position *at = &loop->at;
	s64 extra_ns =
		at->is_open ?
			at->cycle.ran_ns - habits_least_run_ns(&loop->habits) :
			wait->ran_ns - at->opener.ran_ns;
	struct release_backlog backlog = {
		&finder->releases,
		&loop->habits,
		&at->release,
		next,
		.busy = { at->release.ns, wait->slept_ns },
		.timer = like->by_interval_timer ? like->waker : NO_LABEL,
		.sees_past_sleeps = like->call.kind == CALL_YIELD ||
				    (like->call.kind == CALL_SLEEP_UNTIL &&
				     finder->sees_past_sleeps),
		.is_in_break = !at->is_open,
	};

	if (!at->is_open)
		backlog.busy.from_ns = wait_breaks_busy_since(loop);
	if (backlog.busy.from_ns >= backlog.busy.to_ns)
		return;
	release_backlog_find(&backlog, extra_ns);
	at->cycle.skipped = MIN(backlog.skipped, UINT32_MAX);
	if (unlikely(backlog.served))
		serve_backlog(loop, wait, &backlog, extra_ns);
}

/* A sleep before the loop is no part of it: it has another phase, and another length. */
static bool precedes_loop(const struct wait_loop *loop, const struct wait *wait,
			  const struct release *next)
{
	const struct loop_position *at = &loop->at;

	return habits_period_ns(&loop->habits) && next->ns != NO_TIME &&
	       at->release.ns != NO_TIME &&
	       habits_periods_in(&loop->habits, next->ns - at->release.ns) !=
		       1 &&
	       (at->release.kind == RELEASE_TIMER || chains_is_shared(loop)) &&
	       (at->opener.hides_call ||
		!is_near_period(wait_ns(&at->opener), wait_ns(wait),
				ON_PERIOD_SHARE));
}

/* A sleep from before the log began may as well have been inside a cycle. */
static void take_as_earlier(struct loop_position *at)
{
	at->cycle.is_start_up = at->is_starting;
	if (at->is_starting || at->opener.slept_ns != NO_TIME)
		return;
	at->cycle.from_ns = MIN(at->cycle.from_ns, at->opener.seen_ns);
	at->cycle.release = RELEASE_UNSEEN;
	at->cycle.is_possible = true;
}

static void take_habits(struct wait_loop *loop)
{
	const struct loop_position *at = &loop->at;
	const struct cycle *cycle = &at->cycle;

	if (cycle->behind || cycle->skipped || cycle->release == RELEASE_UNSEEN)
		return;
	habits_take_run(&loop->habits, cycle->ran_ns, cycle->wakeup_ns);
	habit_vote(&loop->habits.inner_waits, at->inner_waits);
	if (at->opener.call.kind == CALL_SLEEP_UNTIL)
		loop->habits.after_sleep_ns = cycle->ran_ns;
}

void cycle_ends_finish_run(struct wait_loop *loop, const struct wait *wait,
			   const struct release *next)
{
	struct loop_position *at = &loop->at;

	if (unlikely(wait->slept_ns == NO_TIME)) {
		if (at->is_open)
			close_cycle(loop, at->cycle.started_ns, ENDS_IN_LOSS);
		return;
	}
	at->cycle.ran_ns = wait->ran_ns - at->opener.ran_ns;
	at->cycle.rivals = at->release.rivals;
	rival_time_add(&at->cycle.rivals, &at->opener.rivals, &wait->rivals);
	if (loop->habits.runs && at->release.ns != NO_TIME &&
	    !at->cycle.is_possible && (at->is_open || at->broken_ns != NO_TIME))
		find_backlog(loop, wait, next);
	if (!at->is_open)
		return;
	if (unlikely(at->last_from_ns == NO_TIME) &&
	    precedes_loop(loop, wait, next))
		take_as_earlier(at);
	take_habits(loop);
	close_cycle(loop, wait->slept_ns, ENDS_ASLEEP);
}

/* A loop whose futex changes waits on yet another. */
static bool is_in_loops_call(const struct wait_loop *loop,
			     const struct wait *stop)
{
	const struct call *like = &loop->pattern.like.call;
	const struct call *last = &loop->at.opener.call;

	return wait_pattern_has_call(&loop->pattern, stop) ||
	       (like->kind == CALL_FUTEX && last->kind == CALL_FUTEX &&
		stop->call.kind == CALL_FUTEX &&
		call_signature(last) != call_signature(like));
}

/* A wait in the loop's call, or in an unknown one, may still be inside the cycle. */
static bool has_finished(const struct wait_loop *loop, const struct wait *stop)
{
	const struct loop_position *at = &loop->at;
	const struct habit *inner_waits = &loop->habits.inner_waits;

	return stop->type != WAIT_LEFT && stop->slept_ns != NO_TIME &&
	       is_in_loops_call(loop, stop) &&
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

/* The last cycle surely lasted until the thread had done its usual work. */
static void close_last_cycle(struct wait_loop *loop, const struct wait *stop)
{
	struct loop_position *at = &loop->at;
	s64 ran_ns = MIN(sure_run_ns(&loop->habits), at->cycle.ran_ns);
	s64 ns = cpu_time_when(&loop->thread->cpu_time,
			       at->opener.ran_ns + ran_ns);

	if (at->left_ns != NO_TIME)
		ns = MIN(ns, at->left_ns);
	at->cycle.ran_ns = ran_ns;
	at->cycle.latest_ns = stop->woken_ns;
	at->is_open = false;
	if (!at->is_odd && at->cycle.release != RELEASE_UNSEEN)
		close_cycle(loop, MAX(ns, at->cycle.started_ns),
			    ENDS_WITH_LOOP);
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
	close_cycle(loop, stop->woken_ns, ENDS_WITH_LOOP);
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
	close_cycle(loop, stop->woken_ns, end);
}

/* An interrupt cannot be overdue on a CPU that has idled, switched or taken one since. */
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
	return cpu.activity != ACT_IDLE &&
	       cpu.since_ns - due_ns <
		       habits_period_ns(&loop->habits) / ON_PERIOD_SHARE;
}

static void add_unwoken_cycle(struct wait_loop *loop, struct release *release,
			      s64 ns, bool is_sure)
{
	release->behind = false;
	loop->at.cycle = cycle_ends_begin(release, NO_TIME, loop->at.cycle.cpu);
	loop->at.cycle.is_possible = !is_sure;
	close_cycle(loop, ns, ENDS_WITH_LOG);
}

static void add_overdue_cycle(struct wait_loop *loop, s64 ns)
{
	const struct release *last = &loop->at.release;
	struct release release;

	if (last->root != loop->thread->task || last->kind == RELEASE_WAKEUP ||
	    !chains_find_pending(loop, ns, &release) ||
	    !may_be_held_up(loop, release.ns))
		return;
	if (release.inferences && loop->number != NO_LOOP)
		releases_add(&loop->thread->finder->releases, release.source,
			     release.ns);
	mark_in_flight(loop, false);
	add_unwoken_cycle(loop, &release, ns, false);
}

void cycle_ends_stop(struct wait_loop *loop, const struct wait *stop)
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
		add_overdue_cycle(loop, stop->woken_ns);
	else
		wait_loop_rewind(loop, at->is_starting);
}

void cycle_ends_add_pending(struct wait_loop *loop, s64 ns)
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

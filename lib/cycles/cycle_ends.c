// SPDX-License-Identifier: MIT
/* Ends a wait loop's cycles at its next wait, with those of any backlog. */
#include "lib/cycles/backlog.h"
#include "lib/cycles/threads.h"

void cycle_ends_begin(struct cycle *cycle, const struct release *release,
		      s64 started_ns, s16 cpu)
{
	/* It is filled in place, since a copy would wait for each of these stores. */
	*cycle = blank_cycle;
	cycle->from_ns = release->ns;
	cycle->started_ns = started_ns;
	cycle->wakeup_ns = release->wakeup_ns;
	cycle->root = release->root;
	cycle->label = release->label;
	cycle->cpu = cpu;
	cycle->release = release->kind;
	cycle->inferences = release->inferences;
	cycle->behind = release->behind;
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

/*
 * A loop has the real-time priority of most of its waits, by Boyer and Moore's vote.
 * A thread may have had another as it started, or while it was boosted.
 */
static void vote_on_priority(struct loop_info *info, const struct wait *wait)
{
	bool was_realtime = prio_is_realtime(info->prio);

	if (wait->prio == UNKNOWN_8 ||
	    (was_realtime && !prio_is_realtime(wait->prio)))
		return;
	if (was_realtime && wait->prio == info->prio) {
		info->prio_votes++;
	} else if (was_realtime && info->prio_votes) {
		info->prio_votes--;
	} else {
		info->prio = wait->prio;
		info->policy = wait->policy;
		info->prio_votes = 1;
	}
}

static void describe_loop(const struct wait_loop *loop)
{
	const struct cycle_thread *thread = loop->thread;
	struct loop_info *info = cycle_thread_loop(thread, loop->number);
	const struct wait *opener = &loop->at.opener;

	info->is_relative = habits_is_relative(&loop->habits);
	info->is_steady |= habits_period_ns(&loop->habits) != 0;
	vote_on_priority(info, opener);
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
			habits_take_gap(&loop->habits, cycle->gap_ns);
		}
		at->last_from_ns = cycle->from_ns;
	}
	if (loop->number == NO_LOOP)
		return;
	describe_loop(loop);
	if (cycle->root != loop->thread->task && cycle->root != NO_TASK)
		handoffs_fill(loop->thread, cycle);
	cycle_thread_put(loop->thread, loop->number, cycle);
}

void cycle_ends_close(struct wait_loop *loop, s64 ns, enum cycle_end end)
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
			cycle_ends_close(loop, ns, ENDS_ASLEEP);
		else
			loop->taken_over_ns = ns;
		pass_on(loop, &release);
		cycle_ends_begin(&at->cycle, &release, ns, at->cycle.cpu);
		at->cycle.ran_ns = left * each_ns;
		at->cycle.inferences |= INFERS_QUEUE;
		at->is_open = true;
		if (left == 1)
			at->release = release;
	}
}

/* The CPU time that can have gone to later cycles.  They come after an unusual sleep. */
static s64 spare_run_ns(const struct wait_loop *loop, const struct wait *wait)
{
	const struct loop_position *at = &loop->at;
	s64 ns = wait->ran_ns - at->opener.ran_ns;

	if (!at->is_open)
		return ns;
	ns -= habits_least_run_ns(&loop->habits);
	return at->other_waits && !loop->habits.inner_waits.value ?
		       MIN(ns, wait->ran_ns - at->other_ran_ns) :
		       ns;
}

static void find_backlog(struct wait_loop *loop, const struct wait *wait,
			 const struct release *next)
{
	struct cycle_finder *finder = loop->thread->finder;
	const struct wait *like = &loop->pattern.like;
	struct loop_position *at = &loop->at;
	s64 extra_ns = spare_run_ns(loop, wait);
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

/* Where a sleep began before the log, only its end tells whether it was the loop's. */
static bool is_out_of_phase(const struct wait_loop *loop, s64 gap_ns)
{
	const struct loop_position *at = &loop->at;

	return habits_periods_in(&loop->habits, gap_ns) != 1 ||
	       (at->opener.slept_ns == NO_TIME && !at->is_starting &&
		at->opener.by == BY_TIMER &&
		loop->pattern.like.rank == RANK_SCHEDULE &&
		habits_is_off_schedule(&loop->habits, gap_ns));
}

/* A cycle that starts late puts off the next, if its loop skips ahead or sleeps for a fixed time. */
static bool was_put_off(const struct wait_loop *loop, s64 gap_ns)
{
	const struct cycle *cycle = &loop->at.cycle;
	s64 period_ns = habits_period_ns(&loop->habits);
	s64 late_ns = gap_ns - period_ns,
	    jitter_ns = period_ns / ON_PERIOD_SHARE;

	/* Down a chain, a first cycle also waits for the others' start-up. */
	return cycle->root == loop->thread->task &&
	       cycle->started_ns != NO_TIME && late_ns > jitter_ns &&
	       late_ns <= cycle_latency_ns(cycle) +
				  habits_most_run_ns(&loop->habits) +
				  jitter_ns &&
	       cycle_latency_ns(cycle) > jitter_ns;
}

/* A sleep before the loop is no part of it: it has another phase, and another length. */
static bool precedes_loop(const struct wait_loop *loop, const struct wait *wait,
			  const struct release *next)
{
	const struct loop_position *at = &loop->at;

	return habits_period_ns(&loop->habits) && next->ns != NO_TIME &&
	       at->release.ns != NO_TIME &&
	       is_out_of_phase(loop, next->ns - at->release.ns) &&
	       !was_put_off(loop, next->ns - at->release.ns) &&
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
	if (at->opener.call.kind == CALL_FUTEX)
		loop->habits.changes_futex |=
			call_signature(&at->opener.call) !=
			call_signature(&loop->pattern.like.call);
	if (at->opener.call.kind == CALL_SLEEP_UNTIL)
		loop->habits.after_sleep_ns = cycle->ran_ns;
}

void cycle_ends_finish_run(struct wait_loop *loop, const struct wait *wait,
			   const struct release *next)
{
	struct loop_position *at = &loop->at;

	if (unlikely(wait->slept_ns == NO_TIME)) {
		if (at->is_open)
			cycle_ends_close(loop, at->cycle.started_ns,
					 ENDS_IN_LOSS);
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
	cycle_ends_close(loop, wait->slept_ns, ENDS_ASLEEP);
}

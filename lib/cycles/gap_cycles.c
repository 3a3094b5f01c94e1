// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

static const struct running_gap no_gap = { NO_TIME, NO_TIME };

void gap_cycles_init(struct thread_gaps *gaps)
{
	*gaps = (struct thread_gaps){ no_gap,
				      .held = gaps->held,
				      .last_from_ns = NO_TIME,
				      .loop = NO_LOOP,
				      .starved_loop = NO_LOOP,
				      .ready_ns = NO_TIME,
				      .first_ns = NO_TIME,
				      .lost_ns = NO_TIME };
	gaps->held.count = 0;
}

static bool is_realtime(const struct cycle_thread *thread)
{
	return prio_is_realtime(
		replay_prio(thread->finder->replay, thread->task));
}

/* Its longest sleep may be its wait to be started.  Neither that nor a preemption counts. */
static bool polls(const struct cycle_thread *thread, s64 ns)
{
	const struct thread_gaps *gaps = &thread->gaps;
	s64 ran_ns = cpu_time_used(&thread->cpu_time, ns);
	s64 run_ns = ran_ns - gaps->woken_ran_ns;
	s64 life_ns = ns - gaps->first_ns - gaps->longest_sleep_ns -
		      gaps->preempted_ns;

	return MAX(run_ns, gaps->longest_run_ns) > life_ns / 2 ||
	       (gaps->asleep_ns - gaps->longest_sleep_ns <
			life_ns / POLLING_SLEEP_SHARE &&
		gaps->longest_sleep_ns < life_ns && ran_ns > life_ns / 2);
}

static void put(struct cycle_thread *thread, u32 loop,
		const struct running_gap *gap, enum cycle_end end)
{
	struct thread_gaps *gaps = &thread->gaps;
	struct cycle cycle = { gap->from_ns,
			       NO_TIME,
			       gap->to_ns,
			       .wakeup_ns = gap->to_ns - gap->from_ns,
			       .root = thread->task,
			       .label = NO_LABEL,
			       .cpu = gap->cpu,
			       .release = gap->began_unseen ? RELEASE_UNSEEN :
							      RELEASE_OTHER,
			       .end = end };

	if (loop == gaps->loop) {
		if (gaps->last_from_ns != NO_TIME)
			cycle.gap_ns = gap->from_ns - gaps->last_from_ns;
		gaps->last_from_ns = gap->from_ns;
	}
	cycle_thread_take_priority(thread, loop);
	cycle_thread_put(thread, loop, &cycle);
}

static void put_held(struct cycle_thread *thread, enum cycle_end last_end)
{
	struct thread_gaps *gaps = &thread->gaps;

	if (gaps->held.count && gaps->loop == NO_LOOP) {
		gaps->loop = cycle_thread_add_loop(thread, CYCLE_BY_GAP);
		cycle_thread_loop(thread, gaps->loop)->is_outermost =
			thread->learning.is_from_start;
	}
	for (size_t i = 0; i < gaps->held.count; i++)
		put(thread, gaps->loop, &gaps->held.at[i],
		    i + 1 < gaps->held.count ? ENDS_ASLEEP : last_end);
	gaps->held.count = 0;
}

static void hold_last(struct cycle_thread *thread)
{
	struct thread_gaps *gaps = &thread->gaps;

	if (gaps->last.from_ns == NO_TIME)
		return;
	if (gaps->held.count == LEARNING_WAITS)
		put_held(thread, ENDS_ASLEEP);
	*array_push(&gaps->held) = gaps->last;
	gaps->last = no_gap;
}

static void forget_gaps(struct cycle_thread *thread)
{
	struct thread_gaps *gaps = &thread->gaps;

	if (gaps->loop != NO_LOOP)
		cycle_thread_loop(thread, gaps->loop)->is_superseded = true;
	gaps->loop = NO_LOOP;
	gaps->last_from_ns = NO_TIME;
	gaps->held.count = 0;
}

/*
 * The way from an interrupt to its softirq, or to the switch that it asked for, is
 * seen as running.  The first of those is shorter than the interrupt itself.
 */
static bool goes_on(const struct thread_gaps *gaps, const struct change *change)
{
	s64 ns;

	if (gaps->last.to_ns == NO_TIME || !gaps->piece_ns ||
	    activity_is_asleep(change->activity))
		return false;
	ns = change->ns - gaps->last.to_ns;
	return ns < KERNEL_PATH_NS &&
	       (change->activity == ACT_READY || ns < gaps->piece_ns);
}

static void begin_gap(struct cycle_thread *thread, const struct change *change)
{
	struct thread_gaps *gaps = &thread->gaps;

	if (!goes_on(gaps, change)) {
		hold_last(thread);
		gaps->last =
			(struct running_gap){ change->ns,
					      .cpu = (s16)change->before.who };
	}
	gaps->last.to_ns = NO_TIME;
}

static void count_sleep(struct cycle_thread *thread, s64 ns)
{
	struct thread_gaps *gaps = &thread->gaps;

	gaps->asleep_ns += ns;
	gaps->longest_sleep_ns = MAX(gaps->longest_sleep_ns, ns);
	gaps->longest_run_ns =
		MAX(gaps->longest_run_ns,
		    thread->cpu_time.ran_ns - gaps->woken_ran_ns);
	gaps->woken_ran_ns = thread->cpu_time.ran_ns;
}

static void end_loss(struct cycle_thread *thread, s64 ns)
{
	if (likely(thread->gaps.lost_ns == NO_TIME))
		return;
	count_sleep(thread, ns - thread->gaps.lost_ns);
	thread->gaps.lost_ns = NO_TIME;
}

/* A short wait for something else is a gap, but a sleep by choice is not. */
static void end_sleep(struct cycle_thread *thread, s64 ns)
{
	struct thread_gaps *gaps = &thread->gaps;
	const struct sleep *sleep =
		&sleeps_of(&thread->finder->sleeps, thread->task)->sleep;
	s64 run_ns = thread->cpu_time.ran_ns - gaps->woken_ran_ns;
	s64 sleep_ns = ns - gaps->last.from_ns;

	count_sleep(thread, sleep_ns);
	if (sleep->by == BY_TIMER || sleep->call.kind == CALL_YIELD ||
	    sleep_ns > run_ns)
		gaps->last = no_gap;
	if (!polls(thread, ns)) {
		gaps->held.count = 0;
		gaps->last = no_gap;
	}
}

/* The thread that runs its timer may be starved in its place. */
static s64 due_since(const struct cycle_thread *thread, s64 ready_ns)
{
	const struct sleep *sleep =
		&sleeps_of(&thread->finder->sleeps, thread->task)->sleep;

	return sleep->by == BY_TIMER && sleep->woken_ns == ready_ns ?
		       MIN(MAX(sleep->due_ns + sleep->slack_ns, sleep->from_ns),
			   ready_ns) :
		       ready_ns;
}

static void end_ready(struct cycle_thread *thread, s64 ns, s16 cpu,
		      enum cycle_end end)
{
	struct thread_gaps *gaps = &thread->gaps;
	struct running_gap wait = { gaps->ready_ns, ns, cpu };

	gaps->ready_ns = NO_TIME;
	if (wait.from_ns == NO_TIME)
		return;
	if (!gaps->last.has_slept && gaps->last.from_ns != NO_TIME)
		gaps->preempted_ns += ns - wait.from_ns;
	/* If it becomes a real-time thread, all until here was its start-up. */
	if (!is_realtime(thread)) {
		forget_gaps(thread);
		gaps->last = no_gap;
	}
	wait.from_ns = due_since(thread, wait.from_ns);
	if (ns - wait.from_ns < STARVED_NS)
		return;
	if (gaps->starved_loop == NO_LOOP)
		gaps->starved_loop =
			cycle_thread_add_loop(thread, CYCLE_BY_STARVATION);
	put(thread, gaps->starved_loop, &wait, end);
}

/* A deadline thread that has yielded is ready to the model, but sleeps by choice. */
static void take_yield(struct cycle_thread *thread)
{
	const struct sleeper *sleeper =
		sleeps_of(&thread->finder->sleeps, thread->task);

	if (likely(!sleeper->asleep || sleeper->sleep.call.kind != CALL_YIELD))
		return;
	thread->gaps.last.has_slept = true;
	thread->gaps.ready_ns = NO_TIME;
}

static void end_gap(struct cycle_thread *thread, const struct change *change)
{
	struct thread_gaps *gaps = &thread->gaps;

	take_yield(thread);
	gaps->piece_ns = change->before.activity == ACT_INTERRUPT ?
				 change->ns - change->before.since_ns :
				 0;
	if (gaps->last.from_ns != NO_TIME) {
		gaps->last.to_ns = change->ns;
		if (gaps->last.has_slept)
			end_sleep(thread, change->ns);
	}
	if (gaps->ready_ns != NO_TIME)
		end_ready(thread, change->ns, (s16)change->who, ENDS_ASLEEP);
}

static void begin_unseen_gap(struct cycle_thread *thread,
			     const struct change *change)
{
	if (!thread->is_new && thread->gaps.last.from_ns == NO_TIME &&
	    (change->activity != ACT_RUNNING || thread->found_ns < change->ns))
		thread->gaps.last =
			(struct running_gap){ thread->found_ns, NO_TIME,
					      (s16)change->who,
					      .began_unseen = true };
}

void gap_cycles_take(struct cycle_thread *thread, const struct change *change)
{
	struct thread_gaps *gaps = &thread->gaps;

	if (unlikely(gaps->first_ns == NO_TIME))
		gaps->first_ns = change->ns;
	end_loss(thread, change->ns);
	if (unlikely(thread->found_ns != NO_TIME))
		begin_unseen_gap(thread, change);
	if (change->activity == ACT_RUNNING) {
		if (change->before.activity != ACT_RUNNING)
			end_gap(thread, change);
		return;
	}
	if (change->before.activity == ACT_RUNNING)
		begin_gap(thread, change);
	if (change->activity == ACT_READY) {
		if (gaps->ready_ns == NO_TIME)
			gaps->ready_ns = change->ns;
	} else if (change->activity != ACT_INTERRUPT) {
		gaps->last.has_slept = true;
		gaps->ready_ns = NO_TIME;
	}
}

/* A sleep after which the thread has not polled again may be its winding up. */
void gap_cycles_stop(struct cycle_thread *thread, enum wait_type type, s64 ns)
{
	struct thread_gaps *gaps = &thread->gaps;
	enum cycle_end cut = type == WAIT_LOST ? ENDS_IN_LOSS : ENDS_WITH_LOG;
	bool is_open = gaps->last.from_ns != NO_TIME &&
		       gaps->last.to_ns == NO_TIME;

	if (gaps->first_ns == NO_TIME)
		return;
	end_loss(thread, ns);
	take_yield(thread);
	if (is_open && gaps->last.has_slept)
		end_sleep(thread, ns);
	end_ready(thread, ns, gaps->last.cpu, cut);
	if (gaps->last.has_slept)
		gaps->last = no_gap;
	is_open &= gaps->last.from_ns != NO_TIME;
	if (is_open)
		gaps->last.to_ns = ns;
	hold_last(thread);
	/* A thread that is made for one job has no time to poll. */
	if (polls(thread, ns) &&
	    (type != WAIT_LEFT || ns - gaps->first_ns > LONGEST_TICK_NS))
		put_held(thread, is_open ? cut : ENDS_ASLEEP);
	else
		forget_gaps(thread);
	gaps->last_from_ns = NO_TIME;
	gaps->lost_ns = ns;
}

// SPDX-License-Identifier: MIT
/* Makes a wait of each sleep, with the release that its wake-up passes on. */
#include "lib/cycles/threads.h"

static const struct sleeper *sleeper_of(const struct cycle_thread *thread)
{
	return sleeps_of(&thread->finder->sleeps, thread->task);
}

/* Only a device's interrupts are numbered: each CPU has a tick of its own. */
static void offer_interrupt(struct release *release,
			    struct cycle_finder *finder,
			    const struct sleep *sleep)
{
	release->kind = RELEASE_INTERRUPT;
	release->label = sleep->raised_by;
	release->ns = sleep->due_ns == NO_TIME ? sleep->woken_ns :
						 sleep->due_ns;
	if (sleep->raised_by == NO_LABEL)
		return;
	release->number =
		releases_source(&finder->releases, sleep->raised_by)->count;
	if (release->number)
		release->source = sleep->raised_by;
}

/* What may have been an interrupt on a task is not followed into that task. */
static void offer_release(struct release *release, struct cycle_finder *finder,
			  const struct sleep *sleep)
{
	struct cycle_thread *waker;

	*release = no_release;
	if (sleep->by == BY_TIMER) {
		release->kind = RELEASE_TIMER;
		release->ns = sleep->due_ns;
		release->behind = sleep->due_ns < sleep->from_ns;
	} else if (sleep->by == BY_INTERRUPT && sleep->task == NO_TASK) {
		offer_interrupt(release, finder, sleep);
	} else if (!sleep->context_unknown) {
		waker = cycle_thread_of(finder, sleep->task);
		if (waker)
			loop_learning_pass_on(&waker->learning, release);
	}
}

/* The waker moves on, so its release is taken now, and not when the thread runs. */
void thread_waits_wake(struct cycle_thread *thread)
{
	const struct sleep *sleep = &sleeper_of(thread)->sleep;
	const struct cycle_thread *runner;

	offer_release(&thread->offered, thread->finder, sleep);
	thread->rivals.at_wakeup = thread->rivals.total;
	thread->found_ns = NO_TIME;
	if (thread->offered.root != NO_TASK)
		handoffs_add(thread,
			     cycle_thread_of(thread->finder, sleep->task),
			     &thread->offered, sleep->woken_ns);
	if (sleep->by != BY_TIMER)
		return;
	thread->timer_thread = sleep->task;
	runner = cycle_thread_of(thread->finder, sleep->task);
	if (runner)
		thread->offered.rivals =
			rivals_judge(thread, &runner->rivals.last,
				     sleep->woken_ns - sleep->due_ns);
}

static bool is_same_release(const struct release *a, const struct release *b)
{
	return a->source != NO_SOURCE && a->source == b->source &&
	       a->number == b->number;
}

static void measure_step(struct cycle_thread *thread, struct wait *wait)
{
	s64 from_ns = wait->call.kind == CALL_SLEEP_FOR ? wait->slept_ns :
							  thread->last_due_ns;

	wait->step_ns = from_ns == NO_TIME ? END_OF_TIME :
					     MAX(wait->release.ns - from_ns, 0);
	thread->last_due_ns = wait->release.ns;
}

/* Sets what the thread's earlier waits tell of @wait. */
static void relate(struct cycle_thread *thread, struct wait *wait)
{
	const struct wait_loop *loop = loop_learning_present(&thread->learning);
	struct release own;

	wait->release = thread->offered;
	wait->rivals = thread->rivals.at_wakeup;
	if (wait->by == BY_TIMER)
		measure_step(thread, wait);
	if (wait->by != BY_TASK || wait->is_blocked || wait->is_frozen)
		return;
	wait->is_from_normal = prio_is_realtime(wait->prio) &&
			       !prio_is_realtime(replay_prio(
				       thread->finder->replay, wait->waker));
	own = wait_loop_release(loop);
	wait->is_reply = is_same_release(&wait->release, &own) &&
			 !wait_has_same_waker(wait, &loop->at.opener);
	if (wait->is_reply) {
		wait->rank = RANK_INNER;
		return;
	}
	wait->is_repeat =
		wait->waker == thread->last_waker &&
		is_same_release(&wait->release, &thread->last_offered);
	thread->last_waker = wait->waker;
	thread->last_offered = wait->release;
}

static enum thread_class class_of(u8 prio)
{
	if (prio == UNKNOWN_8)
		return THREAD_UNSEEN;
	if (prio == DEADLINE_PRIO)
		return THREAD_DEADLINE;
	return prio_is_realtime(prio) ? THREAD_REALTIME : THREAD_NORMAL;
}

/*
 * The module records each call of a real-time thread, but for read and write.  One
 * that has dropped to a normal policy may well wait where it did before.
 */
static void wait_from_sleep(const struct cycle_thread *thread,
			    struct wait *wait, const struct sleep *sleep)
{
	const struct cycle_finder *finder = thread->finder;
	u8 prio = replay_prio(finder->replay, thread->task);

	wait_init(wait, sleep, !finder->is_imported && prio_is_realtime(prio));
	wait->seen_ns = thread->seen_ns == NO_TIME ? sleep->woken_ns :
						     thread->seen_ns;
	wait->handled_ran_ns = thread->handled_ran_ns;
	wait->hides_call |= wait->may_be_lock && !finder->is_imported &&
			    thread->class >= THREAD_REALTIME;
	wait->prio = thread->unboosted_prio == UNKNOWN_8 ?
			     prio :
			     thread->unboosted_prio;
	wait->policy = replay_policy(finder->replay, thread->task);
}

/* What a thread did before it became a real-time one was its start-up. */
static void follow_class(struct cycle_thread *thread, const struct wait *wait)
{
	enum thread_class class = class_of(wait->prio);

	if (likely(class <= thread->class) || wait->is_blocked)
		return;
	if (thread->class != THREAD_UNSEEN) {
		struct wait left = *wait;

		left.type = WAIT_LEFT;
		loop_learning_take(thread, &left);
		loop_learning_begin(thread, true);
	}
	thread->class = class;
}

/* A start-up may have no wait at all.  A real-time priority may only be a boost. */
void thread_waits_see_prio(struct cycle_thread *thread, u8 prio, s64 ns)
{
	if (class_of(prio) != THREAD_NORMAL)
		thread->demoted_ns = 0;
	else if (unlikely(thread->class == THREAD_UNSEEN))
		thread->class = THREAD_NORMAL;
	else if (thread->class >= THREAD_REALTIME)
		thread->demoted_ns = thread->demoted_ns ?: ns;
}

/* The way into the freezer takes CPU time too, which is none of the thread's work. */
static void find_freeze(const struct cycle_thread *thread, struct wait *wait)
{
	const struct sleeps *sleeps = &thread->finder->sleeps;
	const struct sleeper *sleeper = sleeper_of(thread);
	s64 ns = sleeps_frozen_since(sleeps, sleeper);

	if (sleeper->asleep)
		wait->may_be_frozen = ns != NO_TIME;
	else
		wait->may_be_frozen =
			!sleeper->sleep.is_cut_by_freeze &&
			sleeps_is_disturbed(sleeps, &sleeper->sleep);
	wait->unfrozen_ran_ns = ns == NO_TIME ?
					wait->ran_ns :
					cpu_time_used_by(&thread->cpu_time, ns);
}

void thread_waits_resume(struct cycle_thread *thread, s64 ns, s16 cpu)
{
	const struct sleep *sleep = &sleeper_of(thread)->sleep;
	bool is_birth = thread->is_new && sleep->from_ns == NO_TIME;
	struct wait wait;

	thread->is_new = false;
	thread->is_in_wait = true;
	if (is_birth)
		return;
	wait_from_sleep(thread, &wait, sleep);
	wait.started_ns = ns;
	wait.ran_ns = cpu_time_used(&thread->cpu_time,
				    ns == NO_TIME ? sleep->woken_ns : ns);
	wait.cpu = cpu;
	if (unlikely(wait.is_frozen || wait.is_interrupted))
		find_freeze(thread, &wait);
	follow_class(thread, &wait);
	relate(thread, &wait);
	loop_learning_take(thread, &wait);
	if (thread->finder->narrowing.wants)
		narrowing_take_wait(thread, &wait, sleep->task);
}

static struct wait wait_of_type(const struct cycle_thread *thread,
				enum wait_type type, s64 ns)
{
	const struct sleeper *sleeper = sleeper_of(thread);
	struct wait wait;

	wait_from_sleep(thread, &wait,
			sleeper->asleep && type >= WAIT_LOST ? &sleeper->sleep :
							       &sleep_unseen);
	wait.type = type;
	wait.rivals = thread->rivals.total;
	wait.woken_ns = ns;
	wait.ran_ns = cpu_time_used(&thread->cpu_time, ns);
	return wait;
}

void thread_waits_find(struct cycle_thread *thread, s64 ns, s16 cpu)
{
	struct wait wait = wait_of_type(thread, WAIT_FOUND, thread->found_ns);

	thread->found_ns = NO_TIME;
	if (thread->is_new)
		return;
	wait.started_ns = ns;
	wait.ran_ns = thread->cpu_time.ran_ns;
	wait.cpu = cpu;
	follow_class(thread, &wait);
	loop_learning_take(thread, &wait);
}

/* This must come before sleeps_take(), which forgets the call at its end. */
void thread_waits_return(struct cycle_thread *thread, const struct event *event)
{
	const struct rec_syscall_end *end = event->record.data;
	const struct wait_loop *loop = &thread->learning.loop;
	const struct sleeper *sleeper;
	bool has_slept = thread->is_in_wait;
	struct wait wait;

	thread->is_in_wait = false;
	if (has_slept || likely(event->who != loop->at.opener.call.number) ||
	    end->ret < 0 || event->duration_ns == NO_TIME)
		return;
	sleeper = sleeper_of(thread);
	wait = wait_of_type(thread, WAIT_PASSED, event->record.ns);
	wait.call = call_classify(sleeper->call, sleeper->args);
	wait.hides_call = false;
	wait.slept_ns = wait.started_ns = event->record.ns - event->duration_ns;
	wait.cpu = event->record.cpu;
	loop_learning_take(thread, &wait);
}

void thread_waits_stop(struct cycle_thread *thread, enum wait_type type, s64 ns)
{
	const struct sleeper *sleeper = sleeper_of(thread);
	const struct release *last = &thread->learning.loop.at.release;
	struct wait wait;

	if (sleeper->waking && thread->seen_ns != NO_TIME)
		thread_waits_resume(thread, NO_TIME, sleeper->sleep.cpu);
	else if (thread->found_ns != NO_TIME)
		thread_waits_find(thread, NO_TIME, NO_CPU);
	wait = wait_of_type(thread, type, ns);
	wait.demoted_ns = thread->demoted_ns;
	if (sleeper->asleep && thread->finder->sleeps.freeze_count)
		find_freeze(thread, &wait);
	/* Whatever its source has released so far may be in its backlog. */
	wait.release = *last;
	wait.release.ns = NO_TIME;
	if (last->source != NO_SOURCE)
		wait.release.number =
			releases_source(&thread->finder->releases, last->source)
				->count +
			1;
	loop_learning_take(thread, &wait);
}

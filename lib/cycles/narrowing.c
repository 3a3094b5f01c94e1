// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

/* Most threads that feed another do so within so many waits.  It bears on speed alone. */
#define TRIAL_WAITS 1024

void cycle_finder_narrow(struct cycle_finder *finder, wants_task_fn *wants,
			 void *arg)
{
	finder->narrowing = (struct narrowing){ wants, arg };
}

/* A normal thread may only have been boosted. */
static bool is_wanted(const struct cycle_finder *finder, u32 task)
{
	return finder->narrowing.wants(
		finder->narrowing.arg, task,
		prio_is_realtime(replay_prio(finder->replay, task)) &&
			replay_policy(finder->replay, task) != SCHED_OTHER);
}

static void need(struct cycle_finder *finder, u32 task)
{
	struct finder_task *own;

	if (task >= finder->tasks.count)
		return;
	own = &finder->tasks.at[task];
	if (own->thread)
		own->thread->narrowing.is_needed = true;
	finder->narrowing.has_missed |= own->is_dropped;
}

static void drop(struct cycle_thread *thread, s64 ns)
{
	const struct loop_habits *habits = &thread->learning.loop.habits;
	struct cycle_finder *finder = thread->finder;
	struct finder_task *own = &finder->tasks.at[thread->task];

	array_for_each(loop, &thread->loops)
		cycle_thread_loop(thread, *loop)->is_superseded = true;
	own->dropped = (struct dropped_thread){
		habits_period_ns(habits),
		habits_most_run_ns(habits) + habits->wakeup_ns,
	};
	own->ran_ns = cpu_time_used(&thread->cpu_time, ns);
	own->is_dropped = finder->narrowing.has_dropped = true;
	own->thread = NULL;
	cycle_thread_free(thread);
}

/* Until a thread is wanted, any steady loop may be the one that the user means. */
static void end_trial(struct cycle_thread *thread, s64 ns)
{
	struct thread_narrowing *own = &thread->narrowing;

	if (!thread->finder->narrowing.has_wanted &&
	    own->steady_waits > own->waits / EXCEPTION_SHARE)
		own->is_needed = true;
	else if (thread->class <= THREAD_NORMAL && !thread->marks.loops.count)
		drop(thread, ns);
}

void narrowing_take_wait(struct cycle_thread *thread, const struct wait *wait,
			 u32 waker)
{
	struct thread_narrowing *own = &thread->narrowing;
	struct cycle_finder *finder = thread->finder;

	own->waits++;
	/* A name is matched only now and then, since that is slow. */
	if (!own->is_needed &&
	    (thread->class > THREAD_NORMAL ||
	     !(own->waits & (own->waits - 1))) &&
	    is_wanted(finder, thread->task))
		own->is_needed = finder->narrowing.has_wanted = true;
	if (own->is_needed) {
		/* Whoever ends a wait for a lock or a disk passes no release on. */
		if (!wait->is_blocked)
			need(finder, waker);
		return;
	}
	own->steady_waits += !!habits_period_ns(&thread->learning.loop.habits);
	if (unlikely(own->waits == TRIAL_WAITS) && wait->started_ns != NO_TIME)
		end_trial(thread, wait->started_ns);
}

static void take_delay(struct finder_task *own, s64 ns)
{
	own->dropped.longest_wait_ns = MAX(own->dropped.longest_wait_ns, ns);
}

void narrowing_take_state(struct cycle_finder *finder, u32 task,
			  const struct change *change)
{
	struct finder_task *own = &finder->tasks.at[task];
	s64 ns = change->ns - change->before.since_ns;

	if (change->before.activity == ACT_READY)
		take_delay(own, ns);
	if (change->before.activity != ACT_RUNNING)
		return;
	own->ran_ns += ns;
	if (unlikely(prio_is_realtime(replay_prio(finder->replay, task))) &&
	    finder->narrowing.wants)
		finder->narrowing.has_missed |= is_wanted(finder, task);
}

void narrowing_take_wakeup(struct cycle_finder *finder, u32 task)
{
	const struct sleep *sleep = &sleeps_of(&finder->sleeps, task)->sleep;

	if (sleep->by == BY_TIMER)
		take_delay(&finder->tasks.at[task],
			   sleep->woken_ns -
				   MAX(sleep->due_ns + sleep->slack_ns,
				       sleep->from_ns));
}

void narrowing_end(struct cycle_finder *finder)
{
	finder->narrowing.has_missed |= finder->narrowing.has_dropped;
	finder->narrowing.wants = NULL;
}

/* A thread may get its name after it is dropped, so the last call asks about each. */
bool cycle_finder_has_missed(const struct cycle_finder *finder, bool is_last)
{
	for (u32 task = 0;
	     is_last && finder->narrowing.wants && task < finder->tasks.count;
	     task++)
		if (finder->tasks.at[task].is_dropped &&
		    is_wanted(finder, task))
			return true;
	return finder->narrowing.has_missed;
}

s64 cycle_finder_dropped_wait_ns(const struct cycle_finder *finder, u32 task)
{
	return task < finder->tasks.count && finder->tasks.at[task].is_dropped ?
		       finder->tasks.at[task].dropped.longest_wait_ns :
		       NO_TIME;
}

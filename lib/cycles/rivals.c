// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

struct rival_time rivals_judge(const struct cycle_thread *thread,
			       const struct rival_turn *turn, s64 most_ns)
{
	s64 period_ns = habits_period_ns(&thread->learning.loop.habits);
	s64 ns = MAX(MIN(turn->ns, most_ns), 0);

	if (period_ns && turn->slept_ns / 2 > period_ns)
		return (struct rival_time){ .slower_ns = ns };
	if (turn->period_ns &&
	    turn->period_ns < period_ns - period_ns / ON_PERIOD_SHARE)
		return (struct rival_time){ .faster_ns =
						    MIN(ns, turn->usual_ns) };
	return (struct rival_time){};
}

/* What the thread's own release has set going is part of its cycle's work. */
static bool shares_release(const struct cycle_thread *a,
			   const struct cycle_thread *b)
{
	const struct release *own = &a->learning.loop.at.release;

	return b->last_waker == a->task ||
	       (own->source != NO_SOURCE && b->offered.source == own->source);
}

/* Sets what @turn has of the rival's loop.  Returns false if @task is no rival. */
static bool find_rival(const struct cycle_thread *thread, u32 task,
		       struct rival_turn *turn)
{
	struct cycle_finder *finder = thread->finder;
	const struct cycle_thread *rival = cycle_thread_of(finder, task);
	const struct loop_habits *habits;

	if (cycle_task_is_dropped(finder, task)) {
		turn->period_ns = finder->tasks.at[task].dropped.period_ns;
		turn->usual_ns = finder->tasks.at[task].dropped.usual_ns;
		return sleeps_of(&finder->sleeps, task)->sleep.task !=
		       thread->task;
	}
	if (!rival || shares_release(thread, rival))
		return false;
	habits = &rival->learning.loop.habits;
	turn->period_ns = habits_period_ns(habits);
	turn->usual_ns = habits_most_run_ns(habits) + habits->wakeup_ns;
	return true;
}

void rivals_take_turn(struct cycle_thread *thread, s64 ns)
{
	struct cycle_finder *finder = thread->finder;
	const struct event *event = &replay_step(finder->replay)->event;
	struct thread_rivals *rivals = &thread->rivals;
	const struct sleep *sleep;
	struct rival_turn turn;
	struct rival_time time;

	rivals->last.ns = 0;
	if (event->record.id != EV_SWITCH ||
	    !find_rival(thread, event->task, &turn))
		return;
	sleep = &sleeps_of(&finder->sleeps, event->task)->sleep;
	turn.ns = MIN(ns, event->record.ns - MAX(sleep->woken_ns, 0));
	turn.slept_ns = sleep->from_ns == NO_TIME ||
					sleep->woken_ns == NO_TIME ?
				END_OF_TIME :
				sleep->woken_ns - sleep->from_ns;
	rivals->last = turn;
	time = rivals_judge(thread, &turn, ns);
	if (time.slower_ns || time.faster_ns)
		rival_time_add(&rivals->total, &(struct rival_time){}, &time);
}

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

void rivals_take_turn(struct cycle_thread *thread, s64 ns)
{
	struct cycle_finder *finder = thread->finder;
	const struct event *event = &replay_step(finder->replay)->event;
	struct thread_rivals *rivals = &thread->rivals;
	const struct cycle_thread *rival;
	const struct loop_habits *habits;
	const struct sleep *sleep;
	struct rival_time time;

	rivals->last.ns = 0;
	rival = event->record.id == EV_SWITCH ?
			cycle_thread_of(finder, event->task) :
			NULL;
	if (!rival || shares_release(thread, rival))
		return;
	habits = &rival->learning.loop.habits;
	sleep = &sleeps_of(&finder->sleeps, rival->task)->sleep;
	rivals->last = (struct rival_turn){
		MIN(ns, event->record.ns - MAX(sleep->woken_ns, 0)),
		sleep->from_ns == NO_TIME || sleep->woken_ns == NO_TIME ?
			END_OF_TIME :
			sleep->woken_ns - sleep->from_ns,
		habits_period_ns(habits),
		habits_most_run_ns(habits) + habits->wakeup_ns,
	};
	time = rivals_judge(thread, &rivals->last, ns);
	if (time.slower_ns || time.faster_ns)
		rival_time_add(&rivals->total, &(struct rival_time){}, &time);
}

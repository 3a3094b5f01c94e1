/* SPDX-License-Identifier: MIT */
/*
 * Finds every thread's cycles in a stream of events, and hands each to a callback.
 * Its memory grows with the threads, and not with the events.
 *
 * What ended a sleep tells whether it was the loop's, so a cycle is handed over at
 * its thread's next wake-up.  A thread's first cycles wait until its loop is learned.
 */
#ifndef CYCLES_FINDER_H
#define CYCLES_FINDER_H

#include "lib/cycles/cycle.h"
#include "lib/cycles/sleeps.h"

struct cycle_finder;

/* Cycles that programs mark themselves, to be found in place of all others. */
struct cycle_marks {
	const char *span; /* the name of the spans, or NULL */
	const char *begin; /* or of the user events that bound the cycles */
	const char *end;
};

/* The cycles of one loop come as they end.  The pointers last for the call. */
typedef void cycle_fn(void *arg, const struct loop_info *loop,
		      const struct cycle *cycle);

/* Whether the caller wants the cycles of @task, which is now a real-time thread or not. */
typedef bool wants_task_fn(void *arg, u32 task, bool is_realtime);

struct cycle_finder *cycle_finder_new(const struct model *model,
				      const struct replay *replay,
				      const struct cycle_marks *marks,
				      cycle_fn *take_cycle, void *arg);
void cycle_finder_free(struct cycle_finder *finder);

/* Takes each event of the replay. */
void cycle_finder_take(struct cycle_finder *finder, const struct event *event);
/* The events end at @ns.  This hands over all cycles that are left. */
void cycle_finder_finish(struct cycle_finder *finder, s64 ns);

/* The loop as it is known now, which may be more than at its last cycle. */
const struct loop_info *cycle_finder_loop(const struct cycle_finder *finder,
					  u32 number);
/* The time that @task has had on a CPU; @ns is the present. */
s64 cycle_finder_ran_ns(const struct cycle_finder *finder, u32 task, s64 ns);
/* In how many places the log loses sight of @task, and of any cycles there. */
u32 cycle_finder_losses(const struct cycle_finder *finder, u32 task,
			enum cycle_kind kind);

/* narrowing.c.  Lets a new finder stop following threads that no wanted one needs. */
void cycle_finder_narrow(struct cycle_finder *finder, wants_task_fn *wants,
			 void *arg);
/* Whether it needed one of them after all.  Its cycles are then not to be trusted. */
bool cycle_finder_has_missed(const struct cycle_finder *finder, bool is_last);
/* The longest that @task was kept from running since it was dropped; NO_TIME if it was not. */
s64 cycle_finder_dropped_wait_ns(const struct cycle_finder *finder, u32 task);

#endif

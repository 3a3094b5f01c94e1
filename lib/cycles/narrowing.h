/* SPDX-License-Identifier: MIT */
/*
 * Most of a loaded machine's events are of normal threads that no wanted thread ever
 * waits for.  A finder that is told which threads are wanted stops following those.
 * It notices if it has dropped one that it needs after all, and must then be made anew.
 */
#ifndef CYCLES_NARROWING_H
#define CYCLES_NARROWING_H

#include "lib/cycles/finder.h"

struct cycle_thread;
struct wait;

struct narrowing {
	wants_task_fn *wants; /* NULL to follow every thread */
	void *arg;
	bool has_wanted; /* a thread that waits */
	bool has_dropped;
	bool has_missed;
};

struct thread_narrowing {
	u32 waits;
	u32 steady_waits; /* of those, the ones at which its loop had a period */
	bool is_needed; /* it is wanted, or has woken a thread that is needed */
};

/* What is kept of a thread that is no longer followed. */
struct dropped_thread {
	s64 period_ns; /* as in struct rival_turn */
	s64 usual_ns;
	s64 longest_wait_ns; /* for a CPU, or for its timer's thread */
};

/* @thread has taken @wait, which @waker ended.  This may free @thread. */
void narrowing_take_wait(struct cycle_thread *thread, const struct wait *wait,
			 u32 waker);
/* These are for a task that has been dropped. */
void narrowing_take_state(struct cycle_finder *finder, u32 task,
			  const struct change *change);
void narrowing_take_wakeup(struct cycle_finder *finder, u32 task);
/* Any thread may join a frame scheduler, so a log with one is not narrowed. */
void narrowing_end(struct cycle_finder *finder);

#endif

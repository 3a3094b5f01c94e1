/* SPDX-License-Identifier: MIT */
/*
 * A faster loop's usual work is part of a machine's design, however seldom it is in a
 * thread's way.  A slower thread that keeps it from its CPU is not, however often.
 */
#ifndef CYCLES_RIVALS_H
#define CYCLES_RIVALS_H

#include "lib/base/base.h"

struct cycle_thread;

/* Time for which a thread was ready behind others. */
struct rival_time {
	s64 slower_ns;
	s64 faster_ns;
};

/* A wait for a CPU, behind the thread that had it last. */
struct rival_turn {
	s64 ns;
	s64 slept_ns; /* the rival's last sleep; END_OF_TIME if it had none */
	s64 period_ns; /* of its loop, or 0 */
	s64 usual_ns; /* the most that its cycles take */
};

struct thread_rivals {
	struct rival_time total;
	struct rival_time at_wakeup; /* the total then */
	struct rival_turn last;
};

/* @thread gets its CPU with the replay's present event, and was ready for @ns. */
void rivals_take_turn(struct cycle_thread *thread, s64 ns);
/* What @turn, or at most @most_ns of it, is to the loop of @thread. */
struct rival_time rivals_judge(const struct cycle_thread *thread,
			       const struct rival_turn *turn, s64 most_ns);

/* Adds to @sum what came between the totals @from and @to. */
static inline void rival_time_add(struct rival_time *sum,
				  const struct rival_time *from,
				  const struct rival_time *to)
{
	sum->slower_ns += to->slower_ns - from->slower_ns;
	sum->faster_ns += to->faster_ns - from->faster_ns;
}

#endif

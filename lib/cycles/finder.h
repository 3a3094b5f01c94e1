/* SPDX-License-Identifier: MIT */
/* Finds one thread's cycles in its sleeps, its user events or its frames. */
#ifndef CYCLES_FINDER_H
#define CYCLES_FINDER_H

#include "lib/cycles/loop.h"
#include "lib/model/frames.h"

/* A new finder is all zeros, but for its options, @overrun_ns and @is_new. */
struct cycle_finder {
	const struct cycle_options *options;
	ARRAY(struct loop) candidates; /* once finished, the chosen loop alone */
	s64 overrun_ns; /* no open cycle has overrun before this */
	unsigned int replacements; /* candidates that found no free place */
	bool is_new; /* the thread was born in the log */
	bool finished;
};

/* A sleep that has ended, and what became of the thread then. */
struct resumption {
	const struct sleep *sleep;
	s64 ran_ns; /* or NO_TIME */
	s16 cpu;
	u8 prio;
	u8 policy;
};

void cycle_finder_resume(struct cycle_finder *finder,
			 const struct resumption *resumption);
/* The thread has returned from @call, which it made at @began_ns. */
void cycle_finder_return(struct cycle_finder *finder, const struct call *call,
			 s64 began_ns, s64 ns);
void cycle_finder_user_event(struct cycle_finder *finder,
			     const struct model *model,
			     const struct event *event);
/* frame_cycles.c.  Returns false if the thread was already in @frame. */
bool cycle_finder_enter_frame(struct cycle_finder *finder,
			      const struct minor_frame *frame, s16 cpu, u8 prio,
			      u8 policy);
void cycle_finder_fail_frame(struct cycle_finder *finder,
			     enum cycle_fault fault);
/* If @ns is NO_TIME, the cycle counts as lost. */
void cycle_finder_leave_frame(struct cycle_finder *finder, s64 ns);

/* Events of the thread may have been lost. */
void cycle_finder_lose(struct cycle_finder *finder);
/* The thread has called exec, so its earlier cycles are another program's. */
void cycle_finder_restart(struct cycle_finder *finder);

/* Finishes, because the thread has exited. */
void cycle_finder_exit(struct cycle_finder *finder);
/* Finishes, because the log ends at @ns.  @sleep is the thread's then, or NULL. */
void cycle_finder_cut(struct cycle_finder *finder, const struct sleep *sleep,
		      s64 ns);
void cycle_finder_free(struct cycle_finder *finder);

/*
 * For user_cycles.c and frame_cycles.c.  Finds or adds a candidate.  It returns
 * NULL to a thread with ever new wakers, but never for a marked kind.
 */
struct loop *cycle_finder_candidate(struct cycle_finder *finder,
				    enum cycle_kind kind, u64 key);
void cycle_finder_open(struct cycle_finder *finder, struct loop *loop,
		       struct cycle cycle);
void cycle_finder_close(struct cycle_finder *finder, struct loop *loop, s64 ns,
			enum cycle_end end);

#endif

/* SPDX-License-Identifier: MIT */
/* Finds one thread's cycles in its sleeps, its user events or its frames. */
#ifndef CYCLES_FINDER_H
#define CYCLES_FINDER_H

#include "lib/cycles/loop.h"
#include "lib/model/frames.h"

/* All zeros but for the options is a new one. */
struct cycler {
	const struct cycle_options *options;
	ARRAY(struct rhythm) rhythms; /* once settled, the loop alone */
	s64 overrun_ns; /* no open cycle has overrun before this */
	unsigned int newcomers; /* rhythms that found no free place */
	bool is_new; /* the thread was born in the log */
	bool settled;
};

/* A sleep that has ended, and what became of the thread then. */
struct resumption {
	const struct sleep *sleep;
	s64 ran_ns; /* or NO_TIME */
	s16 cpu;
	u8 prio;
	u8 policy;
};

void cycler_resume(struct cycler *cycler, const struct resumption *resumption);
/* The thread has returned from @call, which it made at @began_ns. */
void cycler_return(struct cycler *cycler, const struct call *call, s64 began_ns,
		   s64 ns);
void cycler_user_event(struct cycler *cycler, const struct model *model,
		       const struct event *event);
/* frame_cycles.c.  Returns false if the thread was already in @frame. */
bool cycler_enter_frame(struct cycler *cycler, const struct minor_frame *frame,
			s16 cpu, u8 prio, u8 policy);
void cycler_fail_frame(struct cycler *cycler, enum cycle_fault fault);
/* With NO_TIME, the cycle is left out. */
void cycler_leave_frame(struct cycler *cycler, s64 ns);

/* Events of the thread may have been lost. */
void cycler_lose(struct cycler *cycler);
/* It has become another program. */
void cycler_restart(struct cycler *cycler);

/* Ends the thread by its exit. */
void cycler_exit(struct cycler *cycler);
/* Or by the end of the log, at @ns, in @sleep unless that is NULL. */
void cycler_cut(struct cycler *cycler, const struct sleep *sleep, s64 ns);
void cycler_free(struct cycler *cycler);

/* For user_cycles.c and frame_cycles.c, whose beats always get a rhythm. */
struct rhythm *cycler_rhythm(struct cycler *cycler, enum beat beat, u64 key);
void cycler_open(struct cycler *cycler, struct rhythm *rhythm,
		 struct cycle cycle);
void cycler_close(struct cycler *cycler, struct rhythm *rhythm, s64 ns,
		  enum cycle_end end);

#endif

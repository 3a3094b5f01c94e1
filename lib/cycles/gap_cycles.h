/* SPDX-License-Identifier: MIT */
/* A thread that polls has no sleeps, so its cycles are the gaps in its running. */
#ifndef CYCLES_GAP_CYCLES_H
#define CYCLES_GAP_CYCLES_H

#include "lib/cycles/wait_loop.h"

struct running_gap {
	s64 from_ns;
	s64 to_ns; /* NO_TIME while it lasts */
	s16 cpu;
	bool has_slept;
	bool began_unseen;
};

struct thread_gaps {
	struct running_gap last; /* from_ns is NO_TIME if there is none */
	s64 piece_ns; /* how long its last interrupt was, or 0 after a switch */
	ARRAY(struct running_gap) held; /* until the thread is seen to poll */
	s64 last_from_ns; /* of the last that was handed over, or NO_TIME */
	u32 loop;
	u32 starved_loop;
	s64 ready_ns; /* since when it has waited for a CPU, or NO_TIME */

	/* These tell whether it polls. */
	s64 first_ns; /* or NO_TIME */
	s64 lost_ns; /* since when the log has lost sight of it, or NO_TIME */
	s64 preempted_ns;
	s64 asleep_ns; /* or lost */
	s64 longest_sleep_ns;
	s64 woken_ran_ns; /* its CPU time at the end of its last sleep */
	s64 longest_run_ns;
};

void gap_cycles_init(struct thread_gaps *gaps);
/* Call it after the thread's CPU time has taken @change. */
void gap_cycles_take(struct cycle_thread *thread, const struct change *change);
void gap_cycles_stop(struct cycle_thread *thread, enum wait_type type, s64 ns);

#endif

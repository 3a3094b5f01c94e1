/* SPDX-License-Identifier: MIT */
/* Puts in the log what happens to the clocks during a recording. */
#ifndef RTMOND_CORE_CLOCK_WATCH_H
#define RTMOND_CORE_CLOCK_WATCH_H

#include "lib/log/anomaly.h"

/* The kernel's CS_NAME_LEN. */
#define CLOCKSOURCE_NAME_SIZE 32

struct recording;

/* All zeros is a new watch.  Times are on CLOCK_MONOTONIC. */
struct clock_watch {
	struct rec_sync last;
	char clocksource[CLOCKSOURCE_NAME_SIZE];
	u64 looked_at; /* when the clocksource was last read */
	u64 doubted_until; /* since the kernel left the counter; or 0 */

	/* The rates are measured from one base to the next. */
	struct rec_sync base;
	s64 base_slew_ns; /* CLOCK_MONOTONIC less CLOCK_MONOTONIC_RAW */
	double slew; /* its rate of change, if @has_slew */
	bool has_slew;
	double ns_per_tick; /* 0 at first, and just after a suspend */

	/* Programs' steps back that are not yet written, if its count is not 0. */
	struct anomaly steps;
	double steps_ns_per_tick;
};

/* Call this after writing each sync.  It may write records dated before @sync. */
void clock_watch_sync(struct recording *recording, const struct rec_sync *sync);

/* Call this before writing a run of a CPU's ring, and after the sync before it. */
void clock_watch_run(struct recording *recording, const struct origin *origin,
		     const struct run *run);

/* A thread of @pid has logged an event that is @ticks before its last one. */
void clock_watch_step_back(struct recording *recording, u32 pid,
			   enum rtmon_clock clock, u64 ticks);

#endif

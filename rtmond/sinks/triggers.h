/* SPDX-License-Identifier: MIT */
/* Finds a flight recorder's triggers among the records.  Times are MONOTONIC. */
#ifndef RTMOND_SINKS_TRIGGERS_H
#define RTMOND_SINKS_TRIGGERS_H

#include "lib/log/run.h"
#include "rtmond/core/config.h"

struct trigger {
	u64 at;
	s64 limit_ns; /* or 0 */
	u32 tid; /* or NO_TID */
	u8 cause; /* TRIGGER_* */
};

static inline bool trigger_is_manual(const struct trigger *trigger)
{
	return trigger->cause == TRIGGER_SIGNAL ||
	       trigger->cause == TRIGGER_CLIENT;
}

/* A new finder is all zeros but for @config. */
struct trigger_finder {
	const struct flight_config *config;
	ARRAY(struct trigger) triggers; /* the caller takes them */
	u64 overflow; /* triggers left out, each just after one that was kept */

	struct rec_sync base, latest;
	double ns_per_tick;

	ARRAY(struct open_span) spans;

	ARRAY(struct watched_thread) threads; /* in order of tid */
	ARRAY(struct sched_event) events; /* not yet checked */
	u64 blind_until; /* a CPU's events are lost up to here */
};

void trigger_finder_sync(struct trigger_finder *finder,
			 const struct rec_sync *sync);
void trigger_finder_run(struct trigger_finder *finder,
			const struct origin *origin, const struct run *run);
void trigger_finder_add(struct trigger_finder *finder, struct trigger trigger);

/*
 * Finds the triggers up to @horizon, before which every record has been given.
 * Leaves them in time order.
 */
void trigger_finder_until(struct trigger_finder *finder, u64 horizon);
void trigger_finder_free(struct trigger_finder *finder);

static inline u64 trigger_finder_time(const struct trigger_finder *finder,
				      enum rtmon_clock kind, u64 clock)
{
	if (kind == RTMON_CLOCK_MONOTONIC)
		return clock;
	return finder->latest.monotonic -
	       (s64)((double)(s64)(finder->latest.counter - clock) *
		     finder->ns_per_tick);
}

/*
 * Returns the least limit whose pattern matches @name, or 0 if none does.
 * @name need not be terminated.
 */
s64 trigger_limit_for_name(const struct trigger_limits *limits,
			   const char *name, size_t size);
/* Returns the least limit that has no pattern, or 0. */
s64 trigger_limit_for_any(const struct trigger_limits *limits);

/* Returns the lesser of two limits, of which 0 is none. */
static inline s64 trigger_limit_tighter(s64 a, s64 b)
{
	return a && b ? MIN(a, b) : a | b;
}

/* triggers_latency.c */
void trigger_finder_take_scheduling(struct trigger_finder *finder,
				    enum rtmon_clock clock,
				    const struct run_place *place);
void trigger_finder_check_latencies(struct trigger_finder *finder, u64 horizon);

#endif

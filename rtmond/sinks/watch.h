/* SPDX-License-Identifier: MIT */
/* Finds a flight recorder's triggers among the records.  Times are MONOTONIC. */
#ifndef RTMOND_SINKS_WATCH_H
#define RTMOND_SINKS_WATCH_H

#include "lib/log/run.h"
#include "rtmond/config.h"

struct trigger {
	u64 at;
	s64 limit_ns; /* or 0 */
	u32 tid; /* or NO_TID */
	u8 cause; /* TRIGGER_* */
};

static inline bool is_by_hand(const struct trigger *trigger)
{
	return trigger->cause == TRIGGER_SIGNAL ||
	       trigger->cause == TRIGGER_CLIENT;
}

/* All zeros but @config is a new one. */
struct watch {
	const struct flight_config *config;
	ARRAY(struct trigger) triggers; /* the caller takes them */
	u64 overflow; /* those left out, each just after one that was kept */

	struct rec_sync base, latest;
	double ns_per_tick;

	ARRAY(struct open_span) spans;

	ARRAY(struct sleeper) sleepers; /* in order of tid */
	ARRAY(struct move) moves; /* not yet judged */
	u64 blind_until; /* a CPU's events are lost up to here */
};

void watch_sync(struct watch *watch, const struct rec_sync *sync);
void watch_run(struct watch *watch, const struct origin *origin,
	       const struct run *run);
void watch_add(struct watch *watch, struct trigger trigger);

/* All before @horizon has come.  Leaves the triggers in time order. */
void watch_until(struct watch *watch, u64 horizon);
void watch_free(struct watch *watch);

static inline u64 watch_time(const struct watch *watch, enum rtmon_clock kind,
			     u64 clock)
{
	if (kind == RTMON_CLOCK_MONOTONIC)
		return clock;
	return watch->latest.monotonic -
	       (s64)((double)(s64)(watch->latest.counter - clock) *
		     watch->ns_per_tick);
}

/* The least of those whose pattern matches @name, which may be unterminated; or 0. */
s64 limit_for_name(const struct limits *limits, const char *name, size_t size);
/* The least of those with no pattern, or 0. */
s64 limit_for_any(const struct limits *limits);

static inline s64 tighter(s64 a, s64 b)
{
	return a && b ? MIN(a, b) : a | b;
}

/* watch_latency.c */
void latency_take(struct watch *watch, enum rtmon_clock clock,
		  const struct run_place *place);
void latency_until(struct watch *watch, u64 horizon);

#endif

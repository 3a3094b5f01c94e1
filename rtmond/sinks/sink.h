/* SPDX-License-Identifier: MIT */
/* Takes what a recording's sources write, and makes logs of it. */
#ifndef RTMOND_SINKS_SINK_H
#define RTMOND_SINKS_SINK_H

#include "rtmond/sinks/outlet.h"

struct flight_config;
struct sink;

/* A moment, by enum rtmon_clock. */
struct moment {
	u64 on[2];
};

static inline struct moment moment_of(const struct rec_sync *sync)
{
	return (struct moment){ { [RTMON_CLOCK_MONOTONIC] = sync->monotonic,
				  [RTMON_CLOCK_COUNTER] = sync->counter } };
}

struct sink_ops {
	/* A run comes after a sync that is later than its last record. */
	void (*sync)(struct sink *sink, const struct rec_sync *sync);
	void (*run)(struct sink *sink, const struct origin *origin,
		    const struct run *run);
	/* Optional: all before CLOCK_MONOTONIC @horizon has come. */
	void (*flushed)(struct sink *sink, u64 horizon);
	/* Only a flight recorder has this. */
	void (*trigger)(struct sink *sink, u8 cause);
	/* Ends its logs, and frees it. */
	void (*finish)(struct sink *sink);
	/* Optional: goes on with a log.  Returns whether that is still behind. */
	bool (*resume)(struct sink *sink);
};

struct sink {
	const struct sink_ops *ops;
	/* A change asks the sources to describe every task again. */
	unsigned int task_era;
	/* A change asks them to refer to no stack that they wrote before it. */
	unsigned int stack_era;
};

/* One log of everything, or one for each CPU. */
struct sink *whole_sink_new(struct outlet *outlet);
/* A log for each trigger, and one at the end. */
struct sink *flight_sink_new(struct outlet *outlet);
/* What that takes at its start; if it cannot, the outlet has the error. */
u64 flight_memory(const struct flight_config *config);
/* One log after another. */
struct sink *rotating_sink_new(struct outlet *outlet);

#endif

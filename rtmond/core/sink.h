/* SPDX-License-Identifier: MIT */
/* Takes what a recording's sources write, and makes logs of it. */
#ifndef RTMOND_CORE_SINK_H
#define RTMOND_CORE_SINK_H

#include "lib/log/run.h"

struct sink;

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

#endif

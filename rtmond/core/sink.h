/* SPDX-License-Identifier: MIT */
/* A sink takes what a recording's sources write, and makes logs of it. */
#ifndef RTMOND_CORE_SINK_H
#define RTMOND_CORE_SINK_H

#include "lib/log/run.h"

struct sink;

struct sink_ops {
	/* A run comes after a sync that is later than its last record. */
	void (*sync)(struct sink *sink, const struct rec_sync *sync);
	void (*run)(struct sink *sink, const struct origin *origin,
		    const struct run *run);
	/* Optional: every record before CLOCK_MONOTONIC @horizon has been given. */
	void (*flushed)(struct sink *sink, u64 horizon);
	/* Only a flight recorder has this. */
	void (*trigger)(struct sink *sink, u8 cause);
	/* Ends the sink's logs, and frees it. */
	void (*finish)(struct sink *sink);
	/*
	 * Optional: writes more of a log that is behind.  Returns whether it
	 * still is.
	 */
	bool (*resume)(struct sink *sink);
};

struct sink {
	const struct sink_ops *ops;
	/* When this changes, the sources must describe every task again. */
	unsigned int task_era;
	/* When this changes, they must refer to no stack that they wrote before. */
	unsigned int stack_era;
};

#endif

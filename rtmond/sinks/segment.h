/* SPDX-License-Identifier: MIT */
/* A segment is a log of a recording's records from one sync up to another. */
#ifndef RTMOND_SINKS_SEGMENT_H
#define RTMOND_SINKS_SEGMENT_H

#include "rtmond/sinks/log_output.h"
#include "rtmond/sinks/note_store.h"

struct segment {
	struct outgoing_log log;
	const struct note_store *store;
	struct moment from;
	struct moment to; /* all ones until it is known */
	u32 era; /* of the counter, at the last sync that it was given */
	u64 due; /* it ends at the first sync from this CLOCK_MONOTONIC on */
	cpu_set_t has_context; /* the CPUs whose first task it has named */
};

/* @store must have been advanced to @start's moment. */
void segment_begin(struct segment *segment, struct log_output *output,
		   int which, const char *trigger,
		   const struct note_store *store,
		   const struct rec_sync *start);
/* Call this as each sync arrives, which may be long before it is written. */
void segment_end_if_due(struct segment *segment, const struct rec_sync *sync);
void segment_sync(struct segment *segment, const struct rec_sync *sync,
		  u32 era);
void segment_run(struct segment *segment, const struct origin *origin,
		 const struct run *run);
void segment_end(struct segment *segment);

#endif

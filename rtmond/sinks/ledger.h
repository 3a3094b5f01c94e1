/* SPDX-License-Identifier: MIT */
/*
 * Keeps the notes that a log would need if it began in mid-recording: the
 * roster as of one moment, each later change to it, and what has no time.
 */
#ifndef RTMOND_SINKS_LEDGER_H
#define RTMOND_SINKS_LEDGER_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/live_tasks.h"
#include "rtmond/sinks/sink.h"

struct ledger {
	struct live_tasks live_tasks;
	struct moment at; /* the roster's */
	u32 era; /* the roster's: how often the counter had started again */
	u32 latest_era;
	u64 latest_counter;
	u64 swept_at;
	ARRAY(struct change) changes;
	size_t change_bytes;
	u64 arrivals;

	struct run_builder lasting; /* labels, kernel symbols and the like */
	struct run_builder stacks;
	struct run_builder old_stacks; /* no sample after @old_until has them */
	u64 old_until;

	u32 running[MAX_CPUS]; /* after each CPU's last record, or NO_TID */
};

void ledger_init(struct ledger *ledger);
void ledger_add(struct ledger *ledger, const struct origin *origin,
		const struct run *run);

/* Returns its era.  A suspend can begin another, whose clocks compare with no other's. */
u32 ledger_sync(struct ledger *ledger, const struct rec_sync *sync);

/* Moves the roster on to @moment.  No log can begin earlier after this. */
void ledger_advance(struct ledger *ledger, struct moment moment, u32 era);

/* Between flushes.  If true, later samples must have stacks written anew. */
bool ledger_retire_stacks(struct ledger *ledger);

/* The memory that ledger_advance() can give back. */
size_t ledger_bytes(const struct ledger *ledger);

/* Writes the notes for a log that begins at the roster's moment. */
void ledger_write(const struct ledger *ledger, struct log_writer *writer);
/* Writes those that are on the counter of a later @era, once the log is in it. */
void ledger_write_era(const struct ledger *ledger, struct log_writer *writer,
		      u32 era);
void ledger_free(struct ledger *ledger);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * Keeps the notes that a log would need if it began in mid-recording: the
 * roster as of one moment, each later change to it, and what has no time.
 */
#ifndef RTMOND_SINKS_NOTE_STORE_H
#define RTMOND_SINKS_NOTE_STORE_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/live_tasks.h"
#include "rtmond/core/clock.h"

struct note_store {
	struct live_tasks live_tasks;
	struct moment at; /* the roster's */
	u32 era; /* the roster's: how often the counter had started again */
	u32 latest_era;
	u64 latest_counter;
	u64 swept_at;
	ARRAY(struct task_change) changes;
	size_t change_bytes;
	u64 arrivals;

	struct run_builder permanent; /* labels, kernel symbols and the like */
	struct run_builder stacks;
	struct run_builder old_stacks; /* no sample after @old_until has them */
	u64 old_until;

	u32 running[MAX_CPUS]; /* after each CPU's last record, or NO_TID */
};

void note_store_init(struct note_store *store);
void note_store_add(struct note_store *store, const struct origin *origin,
		    const struct run *run);

/* Returns its era.  A suspend can begin another, whose clocks compare with no other's. */
u32 note_store_sync(struct note_store *store, const struct rec_sync *sync);

/* Moves the roster on to @moment.  No log can begin earlier after this. */
void note_store_advance(struct note_store *store, struct moment moment,
			u32 era);

/* Between flushes.  If true, later samples must have stacks written anew. */
bool note_store_retire_stacks(struct note_store *store);

/* The memory that note_store_advance() can give back. */
size_t note_store_bytes(const struct note_store *store);

/* Writes the notes for a log that begins at the roster's moment. */
void note_store_write(const struct note_store *store,
		      struct log_writer *writer);
/* Writes those that are on the counter of a later @era, once the log is in it. */
void note_store_write_era(const struct note_store *store,
			  struct log_writer *writer, u32 era);
void note_store_free(struct note_store *store);

#endif

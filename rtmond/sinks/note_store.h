/* SPDX-License-Identifier: MIT */
/*
 * Keeps the notes that a log would need if it began in mid-recording: the live
 * tasks as of one moment, each later change to them, and the notes that have no
 * time, such as labels and stacks.
 */
#ifndef RTMOND_SINKS_NOTE_STORE_H
#define RTMOND_SINKS_NOTE_STORE_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/live_tasks.h"
#include "rtmond/core/clock.h"

struct note_store {
	struct live_tasks live_tasks;
	struct moment at; /* the moment that @live_tasks describes */
	u32 era; /* how often the counter had restarted by then */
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

/*
 * Returns @sync's era.  A suspend that resets the counter begins a new era, and
 * counter values of different eras cannot be compared.
 */
u32 note_store_sync(struct note_store *store, const struct rec_sync *sync);

/* Moves the live tasks on to @moment.  No log can begin earlier after this. */
void note_store_advance(struct note_store *store, struct moment moment,
			u32 era);

/*
 * Call this between flushes.  If it returns true, the stacks of later samples
 * must be written anew.
 */
bool note_store_retire_stacks(struct note_store *store);

/* The memory that note_store_advance() can give back. */
size_t note_store_bytes(const struct note_store *store);

/* Writes the notes for a log that begins at the store's moment. */
void note_store_write(const struct note_store *store,
		      struct log_writer *writer);
/* Writes the notes on the counter of a later @era, once the log has reached it. */
void note_store_write_era(const struct note_store *store,
			  struct log_writer *writer, u32 era);
void note_store_free(struct note_store *store);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * The tasks that lived at one moment, with their names and their mappings.  A
 * log that is cut from the middle of a recording begins with these.
 */
#ifndef LOG_REWRITE_LIVE_TASKS_H
#define LOG_REWRITE_LIVE_TASKS_H

#include "lib/log/writer.h"

/* All zeros is an empty table. */
struct live_tasks {
	ARRAY(struct live_task) tasks; /* in order of id */
	size_t mapping_bytes;
};

/* Whether live_tasks_apply() has a use for such a record. */
static inline bool live_tasks_follows(u8 id)
{
	return id == EV_TASK || id == EV_FORK || id == EV_RENAME ||
	       id == EV_EXIT || id == EV_MAPPING || id == EV_SPACE ||
	       id == EV_MAPPINGS_LOST;
}

/* Records come in time order.  @tid is the task that an event happened in. */
void live_tasks_apply(struct live_tasks *table, const void *record, u32 tid);

/*
 * Forgets the tasks that had gone by the table's moment, CLOCK_MONOTONIC @at.
 * @is_gone tells whether a task has gone by @now.
 */
void live_tasks_sweep(struct live_tasks *table, u64 at, u64 now,
		      bool (*is_gone)(u32 id));

/* Writes the table as TASK and MAPPING notes, at CLOCK_MONOTONIC @at. */
void live_tasks_write(const struct live_tasks *table, struct log_writer *writer,
		      u64 at);
void live_tasks_describe(const struct live_tasks *table, u32 tid,
			 struct rec_context *context);
/* Returns the thread's tid in its own pid namespace, or 0 if that is unknown. */
u32 live_tasks_ns_tid(const struct live_tasks *table, u32 tid);

typedef void live_tasks_mapping_fn(const struct rec_mapping *mapping,
				   void *arg);

void live_tasks_for_each_mapping(const struct live_tasks *table,
				 live_tasks_mapping_fn *fn, void *arg);
void live_tasks_free(struct live_tasks *table);

#endif

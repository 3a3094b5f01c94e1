/* SPDX-License-Identifier: MIT */
/*
 * A recording's recent past, in memory, and the log that is being cut from it.
 * Such a log runs from one sync to a later one, and stands alone.
 */
#ifndef RTMOND_SINKS_HISTORY_H
#define RTMOND_SINKS_HISTORY_H

#include <sys/queue.h>

#include "rtmond/core/sink.h"
#include "rtmond/sinks/arena.h"
#include "rtmond/sinks/segment.h"

struct history {
	struct sink sink;
	struct log_output *output;
	struct note_store store;
	/*
	 * Syncs and runs as they came.  The first is a sync, at the store's
	 * moment.
	 */
	STAILQ_HEAD(, history_entry) entries;
	struct arena arena; /* of the entries; the owner may give it memory */
	size_t bytes;
	u64 arrived; /* bytes of all entries, the forgotten too */
	struct rec_sync latest;
	struct segment segment; /* while it is open, it gets all that comes */
	/* The first entry that the segment still lacks, or NULL. */
	struct history_entry *unwritten;
};

static inline struct history *history_of(struct sink *sink)
{
	return container_of(sink, struct history, sink);
}

void history_open(struct history *history, const struct sink_ops *ops,
		  struct log_output *output);
void history_sync(struct sink *sink, const struct rec_sync *sync);
void history_run(struct sink *sink, const struct origin *origin,
		 const struct run *run);

/* A sink's resume: gives the open log as much as its output takes at once. */
bool history_resume(struct sink *sink);

/* Call this after each flush.  Returns whether it has completed the open log. */
bool history_flushed(struct history *history, u64 horizon);

/*
 * Both forget the entries before a sync, which is no later than @monotonic.
 * The second stops once the rest fits in @most bytes, and always leaves @least.
 * What the open log still lacks is written first, however slowly.
 */
void history_forget_until(struct history *history, u64 monotonic);
void history_shrink(struct history *history, u64 least, u64 most,
		    u64 monotonic);

static inline size_t history_bytes(const struct history *history)
{
	return history->bytes + note_store_bytes(&history->store);
}

/* Returns the CLOCK_MONOTONIC from which the history lacks nothing. */
static inline u64 history_start(const struct history *history)
{
	return history->store.at.on[RTMON_CLOCK_MONOTONIC];
}

static inline bool history_is_writing(const struct history *history)
{
	return history->segment.log.writer;
}

/* This is an estimate, since a log may be compressed. */
double history_bytes_per_log_byte(const struct history *history);

/* Opens a log with all that is remembered.  The segment's @due sets its end. */
void history_begin_log(struct history *history, int which, const char *trigger);
/* Ends any open log with all that has come. */
void history_end_log(struct history *history);
void history_close(struct history *history);

#endif

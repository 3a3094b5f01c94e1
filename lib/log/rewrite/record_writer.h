/* SPDX-License-Identifier: MIT */
/*
 * Writes a log one entry at a time, in bounded memory.  A reader gives the
 * entries back in time order, and those of one time in the order that they came.
 */
#ifndef LOG_REWRITE_RECORD_WRITER_H
#define LOG_REWRITE_RECORD_WRITER_H

#include "lib/log/rewrite/copy_writer.h"
#include "lib/log/entry.h"

struct scribe;

/* @start is the clocks at time 0.  @dictionary must outlive the scribe. */
struct scribe *scribe_new(int fd, const struct log_fact *facts,
			  const struct dictionary *dictionary,
			  const struct rec_sync *start,
			  const struct copy_options *options);

/* Keeps a suspend or a step of the time of day.  They come in time order. */
void scribe_sync(struct scribe *scribe, const struct rec_sync *sync);

/* Notes may come in any order; false if it is earlier than its CPU's last. */
bool scribe_add(struct scribe *scribe, const struct log_entry *entry);

/*
 * Adds what is known to be wrong with @log's clock from @from_ns to @to_ns, with
 * @from_ns moved to @at_ns.  That includes its own CLOCK_ANOMALY notes.
 */
void scribe_add_anomalies(struct scribe *scribe, const struct log *log,
			  s64 from_ns, s64 to_ns, s64 at_ns);

/* Whether writing has failed, so that there is no use in going on. */
bool scribe_failed(const struct scribe *scribe);

#define LOG_IS_WHOLE (-1)

/*
 * Ends the log at @end_ns or its last event, and frees the scribe.  Unless
 * @cut_ns is LOG_IS_WHOLE, the log is a cut one that lacks nothing before then.
 */
int scribe_end(struct scribe *scribe, s64 end_ns, s64 cut_ns,
	       struct error *err);

#endif

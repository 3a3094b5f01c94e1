/* SPDX-License-Identifier: MIT */
/*
 * Writes a log one entry at a time, in bounded memory.  A reader gives the
 * entries back in time order, and those of one time in the order that they came.
 */
#ifndef LOG_REWRITE_RECORD_WRITER_H
#define LOG_REWRITE_RECORD_WRITER_H

#include "lib/log/rewrite/copy_writer.h"
#include "lib/log/rewrite/entry.h"

struct record_writer;

/* @start has the clocks at time 0.  @dictionary must outlive the writer. */
struct record_writer *record_writer_new(int fd, const struct log_fact *facts,
					const struct dictionary *dictionary,
					const struct rec_sync *start,
					const struct copy_options *options);

/* Writes the sync after a suspend or a step of the time of day, in time order. */
void record_writer_sync(struct record_writer *writer,
			const struct rec_sync *sync);

/*
 * Returns false, and adds nothing, if @entry is earlier than its CPU's last.
 * Notes may come in any order.
 */
bool record_writer_add(struct record_writer *writer,
		       const struct log_entry *entry);

/*
 * Adds what is known to be wrong with @log's clock from @from_ns to @to_ns, with
 * @from_ns moved to @at_ns.  That includes its own CLOCK_ANOMALY notes.
 */
void record_writer_add_anomalies(struct record_writer *writer,
				 const struct log *log, s64 from_ns, s64 to_ns,
				 s64 at_ns);

/* Whether writing has failed, so that there is no use in going on. */
bool record_writer_failed(const struct record_writer *writer);

#define LOG_IS_WHOLE (-1)

/*
 * Ends the log at @end_ns or its last event, and frees @writer.  Unless
 * @cut_ns is LOG_IS_WHOLE, the log is a cut one that lacks nothing before then.
 */
int record_writer_end(struct record_writer *writer, s64 end_ns, s64 cut_ns,
		      struct error *err);

#endif

/* SPDX-License-Identifier: MIT */
/* Writes a log, append-only, so that a pipe will do. */
#ifndef LOG_WRITER_H
#define LOG_WRITER_H

#include <sys/uio.h>

#include "lib/log/anomaly.h"
#include "lib/log/facts.h"

struct log_writer;

/* Writes the header to @fd, which stays the caller's. */
struct log_writer *log_writer_new(int fd, const struct log_fact *facts,
				  bool compress);

/* The same, for records of another release.  @dictionary must outlive it. */
struct log_writer *log_writer_new_for(const struct dictionary *dictionary,
				      int fd, const struct log_fact *facts,
				      bool compress);

/* Takes all of both parts of a chunk, or returns a negative errno. */
typedef int log_write_fn(void *arg, const struct iovec parts[2]);

struct log_writer *log_writer_new_through(log_write_fn *output, void *arg,
					  const struct log_fact *facts,
					  bool compress);

/*
 * The first sync is the log's start, and comes before any run.  A run should
 * follow a sync that is later than its last record: its times then stay the
 * same wherever the log is cut.
 */
void log_write_sync(struct log_writer *writer, const struct rec_sync *sync);

/* For a copy of a log that may have lost its first sync. */
void log_writer_start_at(struct log_writer *writer, u64 monotonic);

/* Writes one chunk, or nothing for an empty run. */
void log_write_run(struct log_writer *writer, const struct origin *origin,
		   const struct run *run);

/* Writes and clears @notes, if they have at least @least bytes. */
void log_write_notes(struct log_writer *writer, enum rtmon_clock clock,
		     struct run_builder *notes, size_t least);

/* Writes a note for each.  Their times are on CLOCK_MONOTONIC. */
void log_write_anomalies(struct log_writer *writer,
			 const struct anomalies *anomalies);

/* Shows that some of @cpu's chunks are missing, up to @monotonic. */
void log_write_hole(struct log_writer *writer, int cpu, u64 monotonic);

/* Writes the index and the end mark.  Without them, the log counts as cut. */
void log_write_end(struct log_writer *writer);

/* 0, or the negative errno of the first failure; nothing is written after. */
int log_writer_error(const struct log_writer *writer);
u64 log_writer_bytes(const struct log_writer *writer);
void log_writer_free(struct log_writer *writer);

#endif

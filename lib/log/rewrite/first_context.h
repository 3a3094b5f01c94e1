/* SPDX-License-Identifier: MIT */
/* What each CPU was running at a log's start, for a copy that must say so. */
#ifndef LOG_REWRITE_FIRST_CONTEXT_H
#define LOG_REWRITE_FIRST_CONTEXT_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/record_writer.h"

/*
 * Writes a CONTEXT at @ns for each of @cpus.  Where @log does not tell what the
 * CPU began with, the CONTEXT names no task.
 */
void record_writer_add_first_contexts(struct record_writer *writer,
				      const struct log *log,
				      const cpu_set_t *cpus, s64 ns);

/* Makes a CONTEXT of no task, which keeps a silent CPU from passing for idle. */
struct rec_context *entry_make_context(struct log_entry *entry, int cpu,
				       s64 ns);

/* Returns the recorded CPUs, less those that were offline throughout. */
cpu_set_t log_live_cpus(const struct log *log);

#endif

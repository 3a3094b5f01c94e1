/* SPDX-License-Identifier: MIT */
/* What each CPU was running at a log's start, for a copy that must say so. */
#ifndef LOG_REWRITE_OPENING_H
#define LOG_REWRITE_OPENING_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/record_writer.h"

/* Writes a CONTEXT at @ns for each of @cpus, of no task where @log does not tell. */
void scribe_add_openings(struct scribe *scribe, const struct log *log,
			 const cpu_set_t *cpus, s64 ns);

/* Makes a CONTEXT of no task, which keeps a silent CPU from passing for idle. */
struct rec_context *entry_make_context(struct log_entry *entry, int cpu,
				       s64 ns);

/* The recorded CPUs, less those that were offline throughout. */
cpu_set_t log_live_cpus(const struct log *log);

#endif

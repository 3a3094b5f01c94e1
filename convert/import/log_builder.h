/* SPDX-License-Identifier: MIT */
/*
 * Makes a log of what a translator writes.  A log starts with its first time,
 * its CPUs and its classes, which only the whole trace shows; so runs wait in a
 * temporary file.
 */
#ifndef CONVERT_IMPORT_LOG_BUILDER_H
#define CONVERT_IMPORT_LOG_BUILDER_H

#include <stdio.h>

#include "lib/ftrace/translator.h"
#include "lib/log/writer.h"
#include "convert/import/repeats.h"

struct log_builder {
	struct import *import;
	struct translator *translator;
	struct repeats *repeats;
	FILE *spool;
	int spool_error; /* of the first write to it that failed */

	/* What the trace says of itself, if it does.  The strings are freed. */
	char *host;
	char *kernel;
	char *arch; /* as uname -m prints it */
	u64 realtime_offset; /* CLOCK_REALTIME less the trace's clock, or 0 */
	const char *tracer; /* "ftrace", "trace-cmd", "perf", "lttng" or NULL */
	bool is_of_program; /* it has nothing of a kernel, so no switch is due */
	bool filtered; /* it was limited to some tasks, CPUs or values */
	bool has_one_instance; /* so no event can be another's copy */
	bool in_ticks; /* its times are not nanoseconds, and have no known unit */
	s64 clock_step_ns; /* if its clock is too coarse to trust, or else 0 */
};

int log_builder_open(struct log_builder *builder, struct import *import,
		     struct error *err);

/* Gives a row to each CPU that the trace says it has, events or none. */
void log_builder_expect_cpus(struct log_builder *builder, u64 count);

/*
 * Translates @event, or keeps it as foreign, unless another instance had it.
 * Returns false if it is malformed.
 */
bool log_builder_take(struct log_builder *builder,
		      const struct ftrace_event *event);

/* Writes import->log, unless there is no event.  @format is for the user. */
int log_builder_write(struct log_builder *builder, const char *format,
		      struct error *err);
void log_builder_close(struct log_builder *builder);

/*
 * Writes a SYNC for a trace that has one clock.  @offset is like
 * realtime_offset.
 */
void log_builder_write_sync(struct log_writer *writer, u64 ns, u64 offset);

#endif

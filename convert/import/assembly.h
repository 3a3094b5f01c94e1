/* SPDX-License-Identifier: MIT */
/*
 * Makes a log of what a translator writes.  A log starts with its first time,
 * its CPUs and its classes, which only the whole trace shows; so runs wait in a
 * temporary file.
 */
#ifndef CONVERT_IMPORT_ASSEMBLY_H
#define CONVERT_IMPORT_ASSEMBLY_H

#include <stdio.h>

#include "lib/ftrace/translator.h"
#include "lib/log/writer.h"
#include "convert/import/import.h"

struct assembly {
	struct import *import;
	struct translator *translator;
	FILE *spool;
	int spool_error; /* of the first write to it that failed */

	/* What the trace says of itself, if it does.  The strings are freed. */
	char *host;
	char *kernel;
	char *arch; /* as uname -m prints it */
	u64 realtime_offset; /* CLOCK_REALTIME less the trace's clock, or 0 */
};

int assembly_open(struct assembly *assembly, struct import *import,
		  struct error *err);

/* Gives a row to each CPU that the trace says it has, events or none. */
void assembly_expect_cpus(struct assembly *assembly, u64 count);

/* Translates @event, or else keeps it.  False if it is MALFORMED, and dropped. */
bool assembly_take(struct assembly *assembly, const struct ftrace_event *event);

/* Writes import->log, unless there is no event.  @format is for the user. */
int assembly_write(struct assembly *assembly, const char *format,
		   struct error *err);
void assembly_close(struct assembly *assembly);

/* For a trace that has one clock.  @offset is as a realtime_offset. */
void write_sync_at(struct log_writer *writer, u64 ns, u64 offset);

#endif

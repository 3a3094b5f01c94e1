/* SPDX-License-Identifier: MIT */
/* All that rtmond says, on standard error. */
#ifndef RTMOND_CORE_REPORT_H
#define RTMOND_CORE_REPORT_H

#include "lib/base/base.h"

struct recording_progress {
	s64 elapsed_ns;
	u64 events;
	u64 dropped;
	u64 bytes;
	unsigned int unrecorded; /* programs */
	unsigned int fill; /* the fullest that a buffer has been, in percent */
};

/* A number as text, returned by value so that it can be an argument. */
struct figure {
	char text[32];
};

struct figure figure_count(u64 number);
struct figure figure_bytes(u64 bytes);
struct figure figure_time(s64 ns);

/* Prints one line, with control characters replaced.  Any thread may call this. */
void report_line(const char *format, ...) __printf(1, 2);

/* If set, this gets report_line()'s lines in place of standard error. */
extern void (*report_elsewhere)(const char *line);

/* Redraws the status line, if rtmond has the terminal. */
void report_progress(const struct recording_progress *progress);
void report_summary(const struct recording_progress *progress,
		    const char *where);

#endif

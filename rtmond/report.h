/* SPDX-License-Identifier: MIT */
/* All that rtmond says, on standard error. */
#ifndef RTMOND_REPORT_H
#define RTMOND_REPORT_H

#include "lib/base/base.h"

struct progress {
	s64 elapsed_ns;
	u64 events;
	u64 dropped;
	u64 bytes;
	unsigned int unrecorded; /* programs */
	unsigned int fill; /* the fullest that a buffer has been, in percent */
};

struct figure {
	char text[32];
};

struct figure grouped(u64 number);
struct figure in_bytes(u64 bytes);
struct figure in_time(s64 ns);

/* One line, with control characters made visible, from any thread. */
void report(const char *format, ...) __printf(1, 2);

/* If set, it gets those lines instead. */
extern void (*report_elsewhere)(const char *line);

/* Redraws the status line, if rtmond has the terminal. */
void report_progress(const struct progress *progress);
void report_summary(const struct progress *progress, const char *where);

#endif

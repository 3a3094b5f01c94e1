/* SPDX-License-Identifier: MIT */
/* One event in the text of `perf script`. */
#ifndef CONVERT_IMPORT_PERF_LINE_H
#define CONVERT_IMPORT_PERF_LINE_H

#include "convert/import/ftrace_line.h"

enum perf_line_kind {
	PERF_LINE_NONE,
	PERF_LINE_TRACEPOINT, /* it has ftrace's name and fields */
	PERF_LINE_SAMPLE, /* of a counter */
	PERF_LINE_RECORD, /* one of perf's own, such as PERF_RECORD_LOST */
};

/*
 * Reads @text as ftrace_line_read() does.  The event may have no CPU, and its
 * tid may be a pid if it has no pid.
 */
enum perf_line_kind perf_line_read(struct ftrace_line *line, const char *text);

#endif

/* SPDX-License-Identifier: MIT */
/* One event in ftrace's text, as the kernel or trace-cmd prints it. */
#ifndef CONVERT_IMPORT_FTRACE_LINE_H
#define CONVERT_IMPORT_FTRACE_LINE_H

#include "lib/ftrace/event.h"
#include "viewer/text/text.h"

struct ftrace_line {
	struct ftrace_event event;
	bool in_ticks; /* its time has no unit */
	/* Private: the event's strings. */
	struct text copy;
	char name[80];
};

/* The event is good until the next call.  A CPU may be beyond MAX_CPUS. */
bool ftrace_line_read(struct ftrace_line *line, const char *text);
void ftrace_line_free(struct ftrace_line *line);

/* ftrace_fields.c: gives line->event a name and fields, cutting @body up. */
void ftrace_line_read_body(struct ftrace_line *line, char *body);

#endif

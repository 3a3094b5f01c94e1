/* SPDX-License-Identifier: MIT */
/* One event in ftrace's text, as the kernel or trace-cmd prints it. */
#ifndef CONVERT_IMPORT_FTRACE_LINE_H
#define CONVERT_IMPORT_FTRACE_LINE_H

#include "lib/ftrace/event.h"
#include "viewer/text/text.h"

struct ftrace_line {
	struct ftrace_event event;
	const char *instance; /* what trace-cmd puts before the task; or NULL */
	bool in_ticks; /* its time has no unit */
	/* Private: the event's strings. */
	struct text copy;
	char name[80];
};

/* The event is good until the next call.  A CPU may be beyond MAX_CPUS. */
bool ftrace_line_read(struct ftrace_line *line, const char *text);
void ftrace_line_free(struct ftrace_line *line);

/* Returns the line's own copy of @text, which may be cut up. */
char *ftrace_line_copy(struct ftrace_line *line, const char *text);
/* Reads a time and its colon, and steps over them. */
bool ftrace_line_read_time(struct ftrace_line *line, char **at);

/* ftrace_fields.c: gives line->event a name and fields, cutting @body up. */
void ftrace_line_read_body(struct ftrace_line *line, char *body);
/* The same, for an event that has its name. */
void ftrace_line_read_fields(struct ftrace_line *line, char *text);

/* ftrace_arguments.c: makes a system call's fields its arguments, in order. */
void ftrace_line_restore_arguments(struct ftrace_line *line);

#endif

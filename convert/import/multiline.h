/* SPDX-License-Identifier: MIT */
/*
 * Events of ftrace's text that may go on in the lines after: stacks, markers,
 * and system calls with their buffers.
 */
#ifndef CONVERT_IMPORT_MULTILINE_H
#define CONVERT_IMPORT_MULTILINE_H

#include "lib/ftrace/event.h"
#include "viewer/text/text.h"

/* All zeros is one that has no event. */
struct multiline {
	struct ftrace_event *event; /* that waits for its other lines; or NULL */
	bool is_stack;
	struct text text; /* empty until a second line comes */
	u64 line_number; /* of its last line so far */
};

/* Keeps @event until multiline_end(), if it is such an event. */
bool multiline_begin(struct multiline *multiline, struct ftrace_event *event,
		     u64 line_number);
/* These return whether @line belongs to the event. */
bool multiline_add_frame(struct multiline *multiline, const char *line);
bool multiline_add_text(struct multiline *multiline, const char *line,
			u64 line_number);
/* Returns the whole event, which is good until the next one begins. */
struct ftrace_event *multiline_end(struct multiline *multiline);
void multiline_free(struct multiline *multiline);

#endif

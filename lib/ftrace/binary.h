/* SPDX-License-Identifier: MIT */
/* Reads an event as the kernel stores it, in a ring or in a trace.dat. */
#ifndef FTRACE_BINARY_H
#define FTRACE_BINARY_H

#include <event-parse.h>

#include "lib/ftrace/event.h"

#define BINARY_TEXT_ROOM (64 * 1024)

struct binary_event {
	struct ftrace_event event;
	size_t used;
	char text[BINARY_TEXT_ROOM]; /* the event's strings */
};

/* False if no format describes the record, or it is too short for its own. */
bool binary_event_read(struct binary_event *binary, struct tep_handle *tep,
		       struct tep_record *record);

#endif

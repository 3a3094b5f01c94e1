/* SPDX-License-Identifier: MIT */
/* Reads an event as the kernel stores it, in a ring or in a trace.dat. */
#ifndef FTRACE_BINARY_H
#define FTRACE_BINARY_H

#include <event-parse.h>

#include "lib/base/map.h"
#include "lib/ftrace/event.h"

#define BINARY_TEXT_ROOM (64 * 1024)

/* How every record starts: the kernel's struct trace_entry. */
struct binary_head {
	u16 type;
	u8 flags;
	u8 preempt_count;
	u32 tid;
} __attribute__((packed));

/* All zeros is a new one. */
struct binary_event {
	struct ftrace_event event;
	bool nameless; /* the caller's word that its formats know no task's name */

	/* Private. */
	ARRAY(struct ftrace_layout *) layouts;
	struct map layout_places;
	size_t used;
	char text[BINARY_TEXT_ROOM]; /* those strings that are not in the record */
};

/*
 * False if no format describes the record, or it is too short for its own.  The
 * event is good while the record is; @tep must last as long as @binary.
 */
bool binary_event_read(struct binary_event *binary, struct tep_handle *tep,
		       struct tep_record *record);
void binary_event_free(struct binary_event *binary);

#endif

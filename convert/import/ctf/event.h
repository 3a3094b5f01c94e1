/* SPDX-License-Identifier: MIT */
/* An event of CTF, with its fields made flat. */
#ifndef CONVERT_IMPORT_CTF_EVENT_H
#define CONVERT_IMPORT_CTF_EVENT_H

#include "lib/ftrace/event.h"
#include "convert/import/ctf/merge.h"

/* The event's task, from LTTng's contexts.  A missing context is NO_TID or NULL. */
struct ctf_owner {
	u32 tid;
	u32 pid;
	u32 vtid; /* in the task's own pid namespace */
	u32 vpid;
	const char *procname;
};

/*
 * An integer is a number.  An enumeration is a number that has a text as well.
 * All else is text.  After the payload come the contexts that are not the
 * owner's, as "context.NAME".
 */
struct ctf_event {
	struct ftrace_event flat; /* with no task filled in */
	unsigned int payload_count;
	struct ctf_owner owner;
	const struct ctf_trace *trace;
	const bt_event_class *class;
	const bt_field *payload; /* or NULL */
	u64 bytes; /* roughly the size, in their files, of all events so far */

	/* Private. */
	struct text texts;
	size_t name_places[FTRACE_MAX_FIELDS];
	size_t text_places[FTRACE_MAX_FIELDS];
};

/* @event is all zeros at first, and good until the merge moves on. */
void ctf_event_read(struct ctf_event *event, const struct ctf_item *item);

/* Starts @copy with the place and task of @event, and no fields. */
void ctf_event_begin_copy(struct ftrace_event *copy,
			  const struct ctf_event *event, const char *name);
/* Adds a field to @copy.  An enumeration is added as its number. */
void ctf_event_copy_field(struct ftrace_event *copy,
			  const struct ftrace_field *field, const char *name);

/* These return 0 for a field that is NULL, or of another type. */
u64 ctf_number(const bt_field *field);
u64 ctf_list_length(const bt_field *field);

/*
 * @structure may be NULL.  These return false or NULL if there is no such
 * member.
 */
const bt_field *ctf_member(const bt_field *structure, const char *name);
bool ctf_member_number(const bt_field *structure, const char *name,
		       u64 *number);
const char *ctf_member_text(const bt_field *structure, const char *name);
/* Returns the width of an integer member, and 0 for any other. */
unsigned int ctf_member_bits(const bt_field *structure, const char *name);
/* Reads up to @room integers of an array, and returns how many. */
size_t ctf_member_list(const bt_field *structure, const char *name,
		       u64 *numbers, size_t room);

#endif

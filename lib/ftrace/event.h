/* SPDX-License-Identifier: MIT */
/* An event of another tracer, whatever it was read from. */
#ifndef FTRACE_EVENT_H
#define FTRACE_EVENT_H

#include "lib/log/run.h"

#define FTRACE_MAX_FIELDS 128

enum ftrace_form { FORM_TEXT, FORM_SIGNED, FORM_UNSIGNED, FORM_HEX };

struct ftrace_field {
	const char *name;
	const char *text; /* of FORM_TEXT, which may spell a number */
	u64 number;
	enum ftrace_form form;
};

/* Its strings belong to the reader. */
struct ftrace_event {
	const char *name; /* without its system */
	u64 ns;
	int cpu; /* below MAX_CPUS, or NO_CPU */
	u32 tid; /* NO_TID for whichever task the CPU has */
	u32 pid; /* or NO_TID */
	const char *comm; /* or NULL; it may be from a later time */
	u8 nesting; /* NESTING_*, or UNKNOWN_8 */
	unsigned int count;
	struct ftrace_field fields[FTRACE_MAX_FIELDS];
};

/* Leaves it with no fields, and with nothing known of its task. */
void ftrace_event_reset(struct ftrace_event *event, const char *name, u64 ns,
			int cpu);

/* These return false if the event has no room left. */
bool ftrace_add_text(struct ftrace_event *event, const char *name,
		     const char *text);
bool ftrace_add_number(struct ftrace_event *event, const char *name,
		       enum ftrace_form form, u64 number);

/*
 * Look-ups take @names, such as "grp|group", since a field has one name where
 * the kernel stores it and another where it prints it.
 */
const struct ftrace_field *ftrace_find(const struct ftrace_event *event,
				       const char *names);
/* NULL unless the field is there, as text. */
const char *ftrace_text(const struct ftrace_event *event, const char *names);

/* Text is read in @base unless it starts with 0x, up to a blank or its end. */
bool ftrace_field_number(const struct ftrace_field *field, int base,
			 u64 *number);

static inline bool ftrace_decimal(const struct ftrace_event *event,
				  const char *names, s64 *number)
{
	return ftrace_field_number(ftrace_find(event, names), 10,
				   (u64 *)number);
}

static inline bool ftrace_hex(const struct ftrace_event *event,
			      const char *names, u64 *number)
{
	return ftrace_field_number(ftrace_find(event, names), 16, number);
}

/* A decimal field from 0 to below @unknown, or else @unknown. */
u32 ftrace_below(const struct ftrace_event *event, const char *names,
		 u32 unknown);

/* A tid that fits a record, or UNKNOWN_24. */
static inline u32 ftrace_tid(const struct ftrace_event *event,
			     const char *names)
{
	return ftrace_below(event, names, UNKNOWN_24);
}

#endif

/* SPDX-License-Identifier: MIT */
/* The value of any of an event's fields, stored or derived. */
#ifndef TEXT_FIELD_H
#define TEXT_FIELD_H

#include "lib/model/event.h"

/*
 * Element @index of a numeric field; a clock is in the log's nanoseconds.
 * False if the field is unknown, is not a number, or has no such element.
 */
bool event_number(const struct model *model, const struct event *event,
		  const struct field_def *field, unsigned int index,
		  u64 *number);

/* What the number stands for: a label, a call, an error.  Or NULL. */
const char *number_name(const struct model *model,
			const struct field_def *field, u64 number);

/* A name and its value in a field of PAIRS.  All zeros is before the first. */
struct pair {
	const char *name;
	const char *value;
};

bool event_next_pair(const struct event *event, const struct field_def *field,
		     struct pair *pair);

static inline bool field_is_string(const struct field_def *field)
{
	return field->type->size == 1 && field->type->count != 1;
}

static inline bool field_is_list(const struct field_def *field)
{
	return field->type->size > 1 && field->type->count != 1;
}

/* Its value is a name, and is unknown if it has none. */
static inline bool field_is_name(const struct field_def *field)
{
	return field->meaning == MEANS_LABEL ||
	       field->meaning == MEANS_SYSCALL_NAME;
}

#endif

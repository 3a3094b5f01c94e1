// SPDX-License-Identifier: MIT
#include "lib/ftrace/event.h"

#include <ctype.h>
#include <errno.h>

void ftrace_event_reset(struct ftrace_event *event, const char *name, u64 ns,
			int cpu)
{
	event->name = name;
	event->ns = ns;
	event->cpu = cpu;
	event->tid = event->pid = NO_TID;
	event->comm = NULL;
	event->nesting = UNKNOWN_8;
	event->count = 0;
}

static bool add(struct ftrace_event *event, struct ftrace_field field)
{
	if (event->count == FTRACE_MAX_FIELDS)
		return false;
	event->fields[event->count++] = field;
	return true;
}

bool ftrace_add_text(struct ftrace_event *event, const char *name,
		     const char *text)
{
	return add(event, (struct ftrace_field){ name, text });
}

bool ftrace_add_number(struct ftrace_event *event, const char *name,
		       enum ftrace_form form, u64 number)
{
	return add(event, (struct ftrace_field){ name, NULL, number, form });
}

const struct ftrace_field *ftrace_find(const struct ftrace_event *event,
				       const char *names)
{
	for (;; names++) {
		size_t size = strchrnul(names, '|') - names;

		for (const struct ftrace_field *field = event->fields;
		     field < event->fields + event->count; field++)
			if (*field->name == *names &&
			    !strncmp(field->name, names, size) &&
			    !field->name[size])
				return field;
		names += size;
		if (!*names)
			return NULL;
	}
}

const char *ftrace_text(const struct ftrace_event *event, const char *names)
{
	const struct ftrace_field *field = ftrace_find(event, names);

	return field ? field->text : NULL;
}

bool ftrace_field_number(const struct ftrace_field *field, int base,
			 u64 *number)
{
	const char *text = field ? field->text : NULL;
	char *end;

	if (!text) {
		*number = field ? field->number : 0;
		return field;
	}
	errno = 0;
	*number = strtoull(text, &end, text[0] && text[1] == 'x' ? 16 : base);
	return end != text && !errno && (!*end || isblank(*end));
}

u32 ftrace_below(const struct ftrace_event *event, const char *names,
		 u32 unknown)
{
	s64 number;

	return ftrace_decimal(event, names, &number) && (u64)number < unknown ?
		       number :
		       unknown;
}

// SPDX-License-Identifier: MIT
#include "lib/ftrace/event.h"

#include <ctype.h>
#include <errno.h>

/* So many decimal digits always fit in 64 bits. */
#define SAFE_DIGITS 19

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

/* Out of line, or a name that the memo has in a later slot pays for its registers. */
static __attribute__((noinline)) const struct ftrace_field *
search(const struct ftrace_event *event, const char *names)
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

const struct ftrace_field *ftrace_search(const struct ftrace_event *event,
					 const char *names)
{
	for (size_t i = 0; event->memo && i < FTRACE_MEMO_SIZE; i++) {
		struct ftrace_finding *finding =
			&event->memo->findings[((uintptr_t)names + i) %
					       FTRACE_MEMO_SIZE];

		if (!finding->names)
			*finding =
				(struct ftrace_finding){ names,
							 search(event, names) };
		if (finding->names == names)
			return finding->field;
	}
	return search(event, names);
}

bool ftrace_parse_number(const char *text, int base, u64 *number)
{
	const char *at = text;
	u64 value = 0;
	char *end;

	/* Most numbers are short and decimal, and strtoull() is slow. */
	while (base == 10 && *at >= '0' && *at <= '9' &&
	       at - text < SAFE_DIGITS)
		value = value * 10 + *at++ - '0';
	*number = value;
	if (at != text && !*at)
		return true;
	errno = 0;
	*number = strtoull(text, &end, text[0] && text[1] == 'x' ? 16 : base);
	return end != text && !errno && (!*end || isblank(*end));
}

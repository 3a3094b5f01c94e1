// SPDX-License-Identifier: MIT
/* Undoes the ways in which trace-cmd and perf reword a system call's arguments. */
#include <linux/futex.h>

#include "lib/base/prefix.h"
#include "convert/import/ftrace_line.h"

/* These are in the order of their numbers. */
static const char *const futex_commands[] = {
	"FUTEX_WAIT",		"FUTEX_WAKE",	     "FUTEX_FD",
	"FUTEX_REQUEUE",	"FUTEX_CMP_REQUEUE", "FUTEX_WAKE_OP",
	"FUTEX_LOCK_PI",	"FUTEX_UNLOCK_PI",   "FUTEX_TRYLOCK_PI",
	"FUTEX_WAIT_BITSET",	"FUTEX_WAKE_BITSET", "FUTEX_WAIT_REQUEUE_PI",
	"FUTEX_CMP_REQUEUE_PI",
};

static bool read_futex_op(const char *words, u64 *op)
{
	size_t size = strcspn(words, "|");

	for (*op = 0; *op < ARRAY_SIZE(futex_commands); ++*op) {
		if (strlen(futex_commands[*op]) != size ||
		    !has_prefix(words, futex_commands[*op]))
			continue;
		if (strstr(words, "|FUTEX_PRIVATE_FLAG"))
			*op |= FUTEX_PRIVATE_FLAG;
		if (strstr(words, "|FUTEX_CLOCK_REALTIME"))
			*op |= FUTEX_CLOCK_REALTIME;
		return true;
	}
	return false;
}

/*
 * libtraceevent's plugin puts the operation first, in words, and leaves out the
 * arguments that it does not use.  Those before the first gap are kept.
 */
static void restore_futex(struct ftrace_event *event)
{
	static const char *const names[] = { "uaddr", "op",	"val",
					     "utime", "uaddr2", "val3" };
	const char *op = ftrace_text(event, "op");
	u64 values[ARRAY_SIZE(names)];
	size_t count = 2;

	if (!op || !read_futex_op(op, &values[1]) ||
	    !ftrace_hex(event, "uaddr", &values[0]))
		return;
	/* The plugin calls the fourth val2 where it is a count. */
	while (count < ARRAY_SIZE(names) &&
	       ftrace_decimal(event, count == 3 ? "utime|val2" : names[count],
			      (s64 *)&values[count]))
		count++;
	event->count = 0;
	for (size_t i = 0; i < count; i++)
		ftrace_add_number(event, names[i], FORM_HEX, values[i]);
}

void ftrace_line_restore_arguments(struct ftrace_line *line)
{
	struct ftrace_event *event = &line->event;

	/* With -R the call's number comes first. */
	if (event->count && (!strcmp(event->fields->name, "__syscall_nr") ||
			     !strcmp(event->fields->name, "nr")))
		memmove(event->fields, event->fields + 1,
			--event->count * sizeof(*event->fields));
	if (!strcmp(event->name, "sys_enter_futex"))
		restore_futex(event);
}

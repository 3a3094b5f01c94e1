// SPDX-License-Identifier: MIT
/*
 * The columns before an event's name.  Only the task, CPU and time always come:
 *
 *	  bash-115   (  115) [001] d.h1.   7.542717: sched_waking: ...
 *	  bash-115     1d.h1.  7542717us+: sched_waking: ...
 */
#include "convert/import/ftrace_line.h"

#include <ctype.h>

#include "lib/base/prefix.h"

/* The kernel pads a name to here, so a dash in it cannot be mistaken. */
#define USUAL_DASH 16
#define LAST_DASH 96
#define MOST_DIGITS 19
#define NS_DIGITS 9

static char *skip_blanks(char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

/* Returns how many digits it has stepped over. */
static int read_digits(char **at, u64 *number)
{
	int digits = 0;

	for (*number = 0; **at >= '0' && **at <= '9' && digits < MOST_DIGITS;
	     digits++)
		*number = *number * 10 + *(*at)++ - '0';
	return digits;
}

static bool read_tgid(char **at, struct ftrace_event *event)
{
	u64 pid;

	if (**at != '(')
		return true;
	*at += strspn(*at, "( -");
	if (read_digits(at, &pid) && pid < UNKNOWN_24)
		event->pid = pid;
	if (**at != ')')
		return false;
	*at = skip_blanks(*at + 1);
	return true;
}

/* The flags' number and order vary, but these letters have only one meaning. */
static void read_flags(char **at, struct ftrace_event *event)
{
	event->nesting = NESTING_TASK;
	for (; **at && !isblank(**at); ++*at) {
		if (**at == 'h' || **at == 'H')
			event->nesting = NESTING_HARDIRQ;
		else if (**at == 'z' || **at == 'Z')
			event->nesting = NESTING_NMI;
		else if (**at == 's')
			event->nesting = NESTING_SOFTIRQ;
	}
}

static bool read_cpu_and_flags(char **at, struct ftrace_event *event)
{
	bool brackets = **at == '[';
	u64 cpu;

	*at += brackets;
	if (!read_digits(at, &cpu) || (brackets && **at != ']'))
		return false;
	event->cpu = MIN(cpu, INT_MAX);
	if (brackets)
		*at = skip_blanks(*at + 1);
	if (!isdigit(**at) && !isblank(**at))
		read_flags(at, event);
	else if (!brackets)
		return false;
	*at = skip_blanks(*at);
	return true;
}

static bool read_time(char **at, struct ftrace_line *line)
{
	u64 whole, part = 0, unit = 1;

	if (!read_digits(at, &whole))
		return false;
	line->in_ticks = **at == ':';
	if (**at == '.') {
		int digits = (++*at, read_digits(at, &part));

		if (!digits || digits > NS_DIGITS)
			return false;
		for (; digits < NS_DIGITS; digits++)
			part *= 10;
		unit = NSEC_PER_SEC;
	} else if (has_prefix(*at, "us") && (*at)[strlen("us")]) {
		/*
		 * One character, which marks the size of the delay, follows the
		 * unit.
		 */
		*at += strlen("us+");
		unit = NSEC_PER_USEC;
	}
	line->event.ns = whole * unit + part;
	return whole < INT64_MAX / unit && *(*at)++ == ':';
}

/* Returns what follows the time, or NULL. */
static char *read_columns(struct ftrace_line *line, char *dash)
{
	struct ftrace_event *event = &line->event;
	char *at = dash + 1;
	u64 tid;

	ftrace_event_reset(event, NULL, 0, NO_CPU);
	if (!read_digits(&at, &tid) || tid >= UNKNOWN_24 || !isblank(*at))
		return NULL;
	event->tid = tid;
	at = skip_blanks(at);
	if (!read_tgid(&at, event) || !read_cpu_and_flags(&at, event) ||
	    !read_time(&at, line))
		return NULL;
	*dash = '\0';
	return skip_blanks(at);
}

static const char *comm_of(char *column)
{
	char *comm = skip_blanks(column), *colon = strstr(comm, ": ");

	/* trace-cmd puts an instance's name first. */
	if (colon && strlen(column) > USUAL_DASH + strlen(": "))
		comm = skip_blanks(colon + 1);
	return strcmp(comm, "<...>") ? comm : NULL;
}

bool ftrace_line_read(struct ftrace_line *line, const char *text)
{
	char *copy, *body = NULL;
	size_t size;

	text_clear(&line->copy);
	text_add(&line->copy, text);
	copy = (char *)text_string(&line->copy);
	size = line->copy.count;
	if (size > USUAL_DASH && copy[USUAL_DASH] == '-')
		body = read_columns(line, copy + USUAL_DASH);
	for (size_t dash = 0; !body && dash < MIN(size, LAST_DASH); dash++)
		if (copy[dash] == '-')
			body = read_columns(line, copy + dash);
	if (!body || !*body)
		return false;
	while (isblank(copy[size - 1]))
		copy[--size] = '\0';
	line->event.comm = comm_of(copy);
	ftrace_line_read_body(line, body);
	return true;
}

void ftrace_line_free(struct ftrace_line *line)
{
	text_free(&line->copy);
}

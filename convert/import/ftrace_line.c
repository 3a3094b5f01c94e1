// SPDX-License-Identifier: MIT
/*
 * The columns before an event's name.  Only the task, CPU and time always come:
 *
 *	  bash-115   (  115) [001] d.h1.   7.542717: sched_waking: ...
 *	  bash-115     1d.h1.  7542717us+: sched_waking: ...
 *	two:  bash-115 [001]-0x9     7.542717: (+3)     sched_waking: ...
 */
#include "convert/import/ftrace_line.h"

#include <ctype.h>

#include "lib/base/prefix.h"

/* The kernel pads a name to here, so a dash in it cannot be mistaken. */
#define USUAL_DASH 16
#define LATENCY_DASH 8
#define LAST_DASH 96
#define MOST_DIGITS 19
#define NS_DIGITS 9
#define RAW_FLAGS "-0x"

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
	if (has_prefix(*at, RAW_FLAGS)) {
		event->nesting =
			ftrace_nesting_of_flags(strtoul(*at + 1, at, 16));
		return;
	}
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

bool ftrace_line_read_time(struct ftrace_line *line, char **at)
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

/* `trace-cmd report --ts-diff` gives the time since the line before. */
static char *skip_time_difference(char *at)
{
	char *end;

	if (!has_prefix(at, "(+"))
		return at;
	end = at + strspn(at, "(+-0123456789");
	return *end == ')' ? skip_blanks(end + 1) : at;
}

/*
 * trace-cmd puts an instance's name and ": " before the task's name, which it
 * pads to @width.
 */
static void read_names(struct ftrace_line *line, char *column, size_t width)
{
	size_t size = strlen(column), gap = strlen(": ");
	char *comm = skip_blanks(column);

	line->instance = NULL;
	if (size > width + gap &&
	    has_prefix(column + size - width - gap, ": ")) {
		column[size - width - gap] = '\0';
		line->instance = comm;
		comm = skip_blanks(column + size - width);
	} else if (size > USUAL_DASH + gap && strstr(comm, ": ")) {
		line->instance = strsep(&comm, ":");
		comm = skip_blanks(comm);
	}
	line->event.comm = strcmp(comm, "<...>") ? comm : NULL;
}

/* Returns what follows the time, or NULL. */
static char *read_columns(struct ftrace_line *line, char *dash)
{
	struct ftrace_event *event = &line->event;
	char *at = dash + 1;
	size_t width;
	u64 tid;

	ftrace_event_reset(event, NULL, 0, NO_CPU);
	if (!read_digits(&at, &tid) || tid >= UNKNOWN_24 || !isblank(*at))
		return NULL;
	event->tid = tid;
	at = skip_blanks(at);
	width = isdigit(*at) ? LATENCY_DASH : USUAL_DASH;
	if (!read_tgid(&at, event) || !read_cpu_and_flags(&at, event) ||
	    !ftrace_line_read_time(line, &at))
		return NULL;
	*dash = '\0';
	read_names(line, line->copy.at, width);
	return skip_time_difference(skip_blanks(at));
}

char *ftrace_line_copy(struct ftrace_line *line, const char *text)
{
	text_clear(&line->copy);
	text_add(&line->copy, text);
	return (char *)text_string(&line->copy);
}

bool ftrace_line_read(struct ftrace_line *line, const char *text)
{
	char *copy = ftrace_line_copy(line, text), *body = NULL;
	size_t size = line->copy.count;

	if (size > USUAL_DASH && copy[USUAL_DASH] == '-')
		body = read_columns(line, copy + USUAL_DASH);
	for (size_t dash = 0; !body && dash < MIN(size, LAST_DASH); dash++)
		if (copy[dash] == '-')
			body = read_columns(line, copy + dash);
	if (!body || !*body)
		return false;
	ftrace_line_read_body(line, body);
	return true;
}

void ftrace_line_free(struct ftrace_line *line)
{
	text_free(&line->copy);
}

// SPDX-License-Identifier: MIT
/*
 * -F chooses the columns, but their order is fixed.  Only the time and the
 * event's name must come:
 *
 *	my loop    50 [001]   7.542717: sched:sched_waking: comm=...
 *	my loop 48/50 [001] K 7.542717123:  250000 cpu-clock:  ffffffff8100 f+0x4
 *	    :-1    -1 [001]   7.542717: PERF_RECORD_LOST lost 12
 *
 * A task's name can look like any of them, so they are read from the time back.
 */
#include "convert/import/perf_line.h"

#include <ctype.h>
#include <stdio.h>

#include "lib/base/prefix.h"

#define DIGITS "0123456789"
#define LAST_TIME 160
#define RECORD_PREFIX "PERF_RECORD_"
#define MISC_LETTERS "KUHGgMESp"
#define MODIFIERS "ukhIGHpPSDWebR"
#define ADDRESS_WIDTH 16

/* The words of a line that are not yet read, from the last one back. */
struct words {
	char *line;
	char *last; /* the start of the last word */
	size_t size; /* of the last word; 0 if there is none */
};

static void step_back(struct words *words)
{
	char *end = words->last;

	while (end > words->line && isblank(end[-1]))
		end--;
	words->last = end;
	while (words->last > words->line && !isblank(words->last[-1]))
		words->last--;
	words->size = end - words->last;
}

static bool last_is_of(const struct words *words, const char *characters)
{
	return words->size && strspn(words->last, characters) == words->size;
}

/* The columns `tod`, as "2027-01-02 12:00:00.000001", and `misc` are not used. */
static void skip_date_and_mode(struct words *words)
{
	if (last_is_of(words, DIGITS ":.") &&
	    memchr(words->last, ':', words->size)) {
		step_back(words);
		step_back(words);
	}
	if (last_is_of(words, MISC_LETTERS))
		step_back(words);
}

static void read_cpu(struct words *words, struct ftrace_event *event)
{
	long cpu;

	if (!last_is_of(words, "[-]" DIGITS) || *words->last != '[')
		return;
	cpu = strtol(words->last + 1, NULL, 10);
	event->cpu = cpu < 0 ? NO_CPU : (int)MIN(cpu, INT_MAX);
	step_back(words);
}

/* perf gives -1 for a task that has exited and is still on its CPU. */
static u32 read_id(char *text, char **end)
{
	long id = strtol(text, end, 10);

	return id < 0 || id >= UNKNOWN_24 ? NO_TID : id;
}

static bool read_ids(struct words *words, struct ftrace_event *event)
{
	char *end;
	u32 pid = NO_TID, tid = read_id(words->last, &end);

	if (end != words->last && *end == '/') {
		pid = tid;
		tid = read_id(end + 1, &end);
	}
	if (!words->size || end != words->last + words->size)
		return false;
	event->tid = tid;
	event->pid = tid == NO_TID ? NO_TID : pid;
	step_back(words);
	return true;
}

/* perf calls a task ":50" if it has no name for it. */
static void read_comm(const struct words *words, struct ftrace_event *event)
{
	char *comm = words->line + strspn(words->line, " \t");

	if (!words->size || event->tid == NO_TID)
		return;
	words->last[words->size] = '\0';
	if (*comm != ':' || comm[1 + strspn(comm + 1, DIGITS)])
		event->comm = comm;
}

/* Returns whether there is a column of tids or pids. */
static bool read_task_and_cpu(char *line, char *time,
			      struct ftrace_event *event)
{
	struct words words = { line, time };
	bool has_ids;

	step_back(&words);
	skip_date_and_mode(&words);
	read_cpu(&words, event);
	has_ids = read_ids(&words, event);
	if (has_ids)
		read_comm(&words, event);
	return has_ids;
}

/* Returns the size of "system:" if @name is a tracepoint's, and else 0. */
static size_t system_size(const char *name)
{
	size_t size = strcspn(name, ":/ ");
	const char *rest = name + size + 1;

	if (!size || name[size] != ':' ||
	    strspn(rest, MODIFIERS) == strcspn(rest, ":/ "))
		return 0;
	return size + 1;
}

/* With -G or -F +ip, an address of fixed width and its symbol end the line. */
static void drop_address(char *text)
{
	for (char *at = text; (at = strchr(at, ' ')); at++) {
		size_t blanks = strspn(at + 1, " ");
		size_t digits = strspn(at + 1 + blanks, DIGITS "abcdef");
		char after = at[1 + blanks + digits];

		if (digits && blanks + digits == ADDRESS_WIDTH &&
		    (!after || after == ' ')) {
			*at = '\0';
			return;
		}
		at += blanks;
	}
}

static enum perf_line_kind read_record(struct ftrace_line *line, char *name)
{
	size_t size = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS);

	snprintf(line->name, sizeof(line->name), "%.*s", (int)size, name);
	line->event.name = line->name;
	ftrace_add_text(&line->event, "text",
			name + size + strspn(name + size, ": "));
	return PERF_LINE_RECORD;
}

/* Reads "[PERIOD] NAME: TEXT". */
static enum perf_line_kind read_event(struct ftrace_line *line, char *body,
				      bool has_ids)
{
	size_t digits = strspn(body, DIGITS);
	char *name = body, *text;

	if (has_prefix(body, RECORD_PREFIX))
		return read_record(line, body);
	if (digits && body[digits] == ' ')
		name += digits + strspn(body + digits, " ");
	text = strchrnul(name, ' ');
	if (text - name < 2 || text[-1] != ':')
		return PERF_LINE_NONE;
	text[-1] = '\0';
	text += strspn(text, " ");
	/* Without ids, only a system's name tells the line from one of ftrace's. */
	if (!has_ids && !system_size(name))
		return PERF_LINE_NONE;
	/* Old versions of perf leave the system out. */
	if (system_size(name) || (name == body && strchr(text, '='))) {
		name += system_size(name);
		name[strcspn(name, ":/")] = '\0';
		line->event.name = name;
		drop_address(text);
		ftrace_line_read_fields(line, text);
		return PERF_LINE_TRACEPOINT;
	}
	line->event.name = name;
	if (name != body)
		ftrace_add_number(&line->event, "period", FORM_UNSIGNED,
				  strtoull(body, NULL, 10));
	if (*text)
		ftrace_add_text(&line->event, "text", text);
	return PERF_LINE_SAMPLE;
}

/* Reads the line as if its time were at @offset. */
static enum perf_line_kind read_at(struct ftrace_line *line, const char *text,
				   size_t offset)
{
	char *copy, *at;
	bool has_ids;

	copy = ftrace_line_copy(line, text);
	at = copy + offset;
	ftrace_event_reset(&line->event, NULL, 0, NO_CPU);
	if (!ftrace_line_read_time(line, &at) || line->in_ticks)
		return PERF_LINE_NONE;
	has_ids = read_task_and_cpu(copy, copy + offset, &line->event);
	return read_event(line, at + strspn(at, " "), has_ids);
}

/* perf prints a time to the microsecond, or with --ns to the nanosecond. */
static bool is_time(const char *text)
{
	size_t whole = strspn(text, DIGITS), part;

	if (!whole || text[whole] != '.')
		return false;
	part = strspn(text + whole + 1, DIGITS);
	return part >= strlen("000001") &&
	       has_prefix(text + whole + 1 + part, ": ");
}

enum perf_line_kind perf_line_read(struct ftrace_line *line, const char *text)
{
	enum perf_line_kind kind = PERF_LINE_NONE;

	for (size_t at = 0; !kind && text[at] && at < LAST_TIME; at++)
		if (isdigit(text[at]) && (!at || isblank(text[at - 1])) &&
		    is_time(text + at))
			kind = read_at(line, text, at);
	return kind;
}

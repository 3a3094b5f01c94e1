// SPDX-License-Identifier: MIT
/* Imports ftrace's text: its header, its notes of losses, and its events. */
#include <errno.h>
#include <fnmatch.h>

#include "lib/base/prefix.h"
#include "convert/import/log_builder.h"
#include "convert/import/ftrace_line.h"
#include "convert/import/importer.h"

#define TRACER_HEADER "# tracer: "
#define ENTRIES_HEADER "# entries-in-buffer/entries-written: "
#define LATE_START "##### CPU "

struct ftrace_text_reader {
	struct log_builder builder;
	struct ftrace_line lines[2];
	/* A stack, which goes on in the lines after it; or NULL. */
	struct ftrace_line *stack;
	struct text stack_frames;

	u64 entries;
	u64 promised; /* by the headers */
	u64 overwritten; /* and not yet in a K15 */
	u64 missed[MAX_CPUS]; /* before the CPU's next event; or 0 */
	bool starts_late[MAX_CPUS];
	bool is_graph;
};

static bool is_header_or_event(const char *line)
{
	struct ftrace_line parsed = {};
	bool begins =
		has_prefix(line, TRACER_HEADER) ||
		has_prefix(line, ENTRIES_HEADER) ||
		!fnmatch("CPU:+([0-9]) \\[*EVENTS*\\]", line, FNM_EXTMATCH) ||
		ftrace_line_read(&parsed, line);

	ftrace_line_free(&parsed);
	return begins;
}

static void take_comment(struct ftrace_text_reader *reader, const char *line)
{
	char *end;

	if (has_prefix(line, ENTRIES_HEADER)) {
		u64 kept = strtoull(line + strlen(ENTRIES_HEADER), &end, 10);
		u64 written = *end == '/' ? strtoull(end + 1, NULL, 10) : 0;

		reader->promised += kept;
		reader->overwritten += MAX(written, kept) - kept;
	} else if (has_prefix(line, LATE_START)) {
		u64 cpu = strtoull(line + strlen(LATE_START), NULL, 10);

		if (cpu < MAX_CPUS)
			reader->starts_late[cpu] = true;
	}
	reader->is_graph |= has_prefix(line, TRACER_HEADER "function_graph");
}

/* Reads "CPU:1 [LOST 20 EVENTS]", or trace-cmd's "CPU:1 [20 EVENTS DROPPED]". */
static bool take_loss(struct ftrace_text_reader *reader, const char *line)
{
	const char *number;
	u64 cpu, count;
	char *end;

	line = strstr(line, "CPU:");
	if (!line ||
	    fnmatch("CPU:+([0-9]) \\[*EVENTS*\\]*", line, FNM_EXTMATCH))
		return false;
	cpu = strtoull(line + strlen("CPU:"), &end, 10);
	number = strpbrk(end, "0123456789");
	count = number ? strtoull(number, NULL, 10) : UNCOUNTED;
	if (cpu < MAX_CPUS && __builtin_add_overflow(reader->missed[cpu], count,
						     &reader->missed[cpu]))
		reader->missed[cpu] = UNCOUNTED;
	return cpu < MAX_CPUS;
}

/*
 * The header counts what all the rings have overwritten, and says no more of a
 * CPU than where its events start.
 */
static void write_losses(struct ftrace_text_reader *reader, int cpu, u64 ns)
{
	struct translator *translator = reader->builder.translator;

	if (reader->overwritten)
		translator_lose(translator, NO_CPU, reader->overwritten, ns,
				ns);
	reader->overwritten = 0;
	if (reader->missed[cpu]) {
		translator_lose(translator, cpu, reader->missed[cpu], 0, ns);
	} else if (reader->starts_late[cpu]) {
		translator_lose(translator, cpu, UNCOUNTED, 0, ns);
		translator->uncounted_losses -= !!reader->promised;
	}
	reader->missed[cpu] = 0;
	reader->starts_late[cpu] = false;
}

static void end_stack(struct ftrace_text_reader *reader)
{
	struct ftrace_event *event;

	if (!reader->stack)
		return;
	event = &reader->stack->event;
	event->count = 0;
	ftrace_add_text(event, "frames", text_string(&reader->stack_frames));
	log_builder_take(&reader->builder, event);
	text_clear(&reader->stack_frames);
	reader->stack = NULL;
}

static bool take_stack_frame(struct ftrace_text_reader *reader,
			     const char *line)
{
	line += strspn(line, " \t");
	if (!reader->stack || !has_prefix(line, "=> "))
		return false;
	if (reader->stack_frames.count < UINT16_MAX)
		text_printf(&reader->stack_frames, "%s%s",
			    reader->stack_frames.count ? ", " : "",
			    line + strspn(line, "=> "));
	return true;
}

static void take_event(struct ftrace_text_reader *reader,
		       struct ftrace_line *parsed, const char *line)
{
	struct import *import = reader->builder.import;
	const struct ftrace_event *event = &parsed->event;

	if (event->cpu >= MAX_CPUS) {
		import_bad_line(import, line, "its CPU is above 1023");
		return;
	}
	end_stack(reader);
	write_losses(reader, event->cpu, event->ns);
	reader->entries++;
	reader->builder.in_ticks |= parsed->in_ticks;
	if (!strcmp(event->name, "kernel_stack") ||
	    !strcmp(event->name, "user_stack"))
		reader->stack = parsed;
	else if (!log_builder_take(&reader->builder, event))
		import_bad_line(import, line, "it lacks a field");
}

/*
 * Whether @line is one that trace-cmd, atrace or systrace puts around the
 * events.
 */
static bool is_wrapping(const char *line)
{
	return !fnmatch(
		"*( )@(cpus=+([0-9])|version = +([0-9])|CPU +([0-9]) is empty|TRACE:|</script>|<!-- * -->|</body>|</html>)",
		line, FNM_EXTMATCH);
}

static void take_line(struct ftrace_text_reader *reader, const char *line)
{
	struct ftrace_line *parsed =
		&reader->lines[reader->stack == reader->lines];
	const char *start = line + strspn(line, " \t");

	/* A task's name may start with # too, but it is padded on the left. */
	if (*line != '#' && ftrace_line_read(parsed, line))
		take_event(reader, parsed, line);
	else if (*start == '#')
		take_comment(reader, start);
	else if (!take_stack_frame(reader, line) && !take_loss(reader, line) &&
		 !is_wrapping(line))
		import_bad_line(reader->builder.import, line, NULL);
}

static void finish(struct ftrace_text_reader *reader)
{
	struct import *import = reader->builder.import;

	end_stack(reader);
	if (!reader->entries)
		return;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		write_losses(reader, cpu, reader->builder.translator->last_ns);
	/* A trace that ends with a whole line may have been trimmed on purpose. */
	if (reader->entries + import->bad_lines < reader->promised) {
		import->flawed |= !import->in.line_is_ended;
		import_warn(import,
			    "is cut short, or was filtered: it has %" PRIu64
			    " of the %" PRIu64 " events that its header counts",
			    reader->entries, reader->promised);
	}
}

static int import_ftrace_text(struct import *import, struct error *err)
{
	struct ftrace_text_reader reader = {};
	int ret = log_builder_open(&reader.builder, import, err);

	if (ret < 0)
		return ret;
	for (const char *line = import->first_line; line;
	     line = import_line(import))
		take_line(&reader, line);
	finish(&reader);
	if (reader.is_graph && !reader.entries) {
		import->bad_lines = 0;
		ret = error_set(
			err, -ENOTSUP,
			"is the tracer function_graph's text, which names no task: use trace-cmd extract");
	} else {
		ret = log_builder_write(&reader.builder, "ftrace text", err);
	}
	log_builder_close(&reader.builder);
	ftrace_line_free(&reader.lines[0]);
	ftrace_line_free(&reader.lines[1]);
	text_free(&reader.stack_frames);
	return ret;
}

const struct importer ftrace_text_importer = {
	.matches_line = is_header_or_event,
	.text_signature = TRACER_HEADER,
	.run = import_ftrace_text,
};

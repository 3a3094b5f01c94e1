// SPDX-License-Identifier: MIT
/* Imports ftrace's text: its header, its notes of losses, and its events. */
#include <errno.h>
#include <fnmatch.h>

#include "lib/base/prefix.h"
#include "convert/import/console.h"
#include "convert/import/log_builder.h"
#include "convert/import/ftrace_line.h"
#include "convert/import/importer.h"
#include "convert/import/multiline.h"

#define TRACER_HEADER "# tracer: "
#define ENTRIES_HEADER "# entries-in-buffer/entries-written: "
/* Perfetto's traceconv writes this whatever the trace has, and makes up flags. */
#define TRACECONV_HEADER ENTRIES_HEADER "30624/30624   #P:4"
#define LATE_START "##### CPU "
#define CPUS_LABEL "#P:"
#define REPORT_CPUS_LABEL "cpus="
#define LONGEST_REMARK 200
#define MOST_INSTANCES 256

struct ftrace_text_reader {
	struct log_builder builder;
	struct ftrace_line lines[2];
	struct multiline multiline; /* whose event is in one of @lines */
	ARRAY(char *) instances;
	u16 next_instance; /* of the next event, if its line names none */

	u64 entries;
	u64 dumped; /* entries since a console dump began */
	u64 promised; /* by the headers */
	u64 overwritten; /* and not yet in a K15 */
	u64 missed[MAX_CPUS]; /* before the CPU's next event; or 0 */
	bool starts_late[MAX_CPUS];
	bool is_graph;
	bool is_console;
	bool has_false_flags;
};

/* Patterns take long to match, and every line that they are for is short. */
static bool is_like(const char *line, const char *pattern)
{
	return strnlen(line, LONGEST_REMARK) < LONGEST_REMARK &&
	       !fnmatch(pattern, line, FNM_EXTMATCH);
}

/* trace-cmd's report starts so.  With several files, each has its name first. */
static bool is_report_header(const char *line)
{
	const char *colon = strstr(line, ": " REPORT_CPUS_LABEL);

	line = colon ? colon + strlen(": ") : line;
	if (has_prefix(line, REPORT_CPUS_LABEL))
		return is_like(line, "cpus=[1-9]*([0-9])");
	return has_prefix(line, "CPU ") &&
	       is_like(line, "CPU +([0-9]) is empty");
}

static bool is_header_or_event(const char *line)
{
	struct ftrace_line parsed;
	bool is_event;

	if (has_prefix(line, TRACER_HEADER) ||
	    has_prefix(line, ENTRIES_HEADER) || is_report_header(line))
		return true;
	if (!strchr(line, ':'))
		return false;
	line = console_message(line);
	parsed.copy = (struct text){};
	is_event = ftrace_line_read(&parsed, line);
	ftrace_line_free(&parsed);
	return is_event || console_begins_dump(line) ||
	       is_like(line, "CPU:+([0-9]) \\[*EVENTS*\\]");
}

static void take_cpu_count(struct ftrace_text_reader *reader, const char *line,
			   const char *label)
{
	const char *at = strstr(line, label);

	if (at)
		log_builder_expect_cpus(&reader->builder,
					strtoull(at + strlen(label), NULL, 10));
}

static void take_comment(struct ftrace_text_reader *reader, const char *line)
{
	char *end;

	if (has_prefix(line, TRACECONV_HEADER)) {
		reader->has_false_flags = true;
		return;
	}
	take_cpu_count(reader, line, CPUS_LABEL);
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

/* Instances are numbered from 1, in the order in which they first come. */
static u16 number_of_instance(struct ftrace_text_reader *reader,
			      const char *name)
{
	size_t i = 0;

	while (i < reader->instances.count &&
	       strcmp(reader->instances.at[i], name) != 0)
		i++;
	if (i == reader->instances.count && i < MOST_INSTANCES)
		*array_push(&reader->instances) = must(strdup(name));
	return i + 1;
}

/* trace-cmd names the instance on the line of a loss, and not on the next one. */
static void take_instance(struct ftrace_text_reader *reader, const char *line,
			  size_t size)
{
	char *name;

	if (size <= strlen(": "))
		return;
	name = must(strndup(line, size - strlen(": ")));
	reader->next_instance = number_of_instance(reader, name);
	free(name);
}

/* Reads "CPU:1 [LOST 20 EVENTS]", or trace-cmd's "CPU:1 [20 EVENTS DROPPED]". */
static bool take_loss(struct ftrace_text_reader *reader, const char *start)
{
	const char *line = strstr(start, "CPU:"), *number;
	u64 cpu, count;
	char *end;

	if (!line || !is_like(line, "CPU:+([0-9]) \\[*EVENTS*\\]*"))
		return false;
	take_instance(reader, start, line - start);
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

/* Any CPU that has had events may have lost some, and nothing counts them. */
static void lose_on_all_cpus(struct ftrace_text_reader *reader)
{
	for_each_cpu(cpu, &reader->builder.translator->cpus)
		reader->missed[cpu] = UNCOUNTED;
}

static void end_multiline(struct ftrace_text_reader *reader)
{
	if (reader->multiline.event)
		log_builder_take(&reader->builder,
				 multiline_end(&reader->multiline));
}

/* Whether an unreadable line has a part of an event, and so is a damaged one. */
static bool is_piece_of_event(const char *line)
{
	return !fnmatch("*[0-9].[0-9][0-9][0-9][0-9][0-9][0-9]: *", line, 0) ||
	       !fnmatch("*[0-9]us?: *", line, 0) || strstr(line, "prev_pid=") ||
	       strstr(line, "next_prio=") || strstr(line, "target_cpu=");
}

static void take_event(struct ftrace_text_reader *reader,
		       struct ftrace_line *parsed, const char *line)
{
	struct import *import = reader->builder.import;
	struct ftrace_event *event = &parsed->event;

	if (event->cpu >= MAX_CPUS) {
		import_bad_line(import, line, "its CPU is above 1023");
		return;
	}
	end_multiline(reader);
	write_losses(reader, event->cpu, event->ns);
	import->between_traces = false;
	reader->entries++;
	reader->dumped++;
	reader->builder.in_ticks |= parsed->in_ticks;
	event->instance = parsed->instance ?
				  number_of_instance(reader, parsed->instance) :
				  reader->next_instance;
	reader->next_instance = 0;
	if (reader->has_false_flags)
		event->nesting = UNKNOWN_8;
	if (!multiline_begin(&reader->multiline, event,
			     import->in.line_number) &&
	    !log_builder_take(&reader->builder, event))
		import_bad_line(import, line, "it lacks a field");
}

/* Takes a line that trace-cmd puts around the events. */
static bool take_report_line(struct ftrace_text_reader *reader,
			     const char *line)
{
	if (!is_report_header(line))
		return is_like(line, "version = +([0-9])") ||
		       is_like(line, "*CPU:* \\[SUBBUFFER START\\]") ||
		       is_like(line, "Average wakeup latency: * usecs") ||
		       is_like(line, "M??imum Latency: * usecs at *") ||
		       !strcmp(line, "RT task timings:");
	reader->builder.tracer = "trace-cmd";
	take_cpu_count(reader, line, REPORT_CPUS_LABEL);
	return true;
}

/* A systrace page has other blocks beside the trace: JSON, and a list of tasks. */
static bool take_page_line(struct ftrace_text_reader *reader, const char *line)
{
	reader->builder.import->between_traces |= has_prefix(line, "</script>");
	return has_prefix(line, "</script>") || !strcmp(line, "TRACE:") ||
	       is_like(line, "<!-- * -->") || !strcmp(line, "</body>") ||
	       !strcmp(line, "</html>");
}

/* A dump stops the tracer, so whatever happens between two dumps is lost. */
static bool take_console_line(struct ftrace_text_reader *reader,
			      const char *line)
{
	struct import *import = reader->builder.import;

	if (!reader->is_console)
		return false;
	if (console_begins_dump(line)) {
		lose_on_all_cpus(reader);
		reader->dumped = 0;
		import->between_traces = false;
	} else if (console_is_rule(line)) {
		import->between_traces = reader->dumped;
	} else if (console_is_loss(line) && !import->between_traces) {
		lose_on_all_cpus(reader);
	} else {
		return false;
	}
	return true;
}

static bool is_header(const char *line)
{
	return has_prefix(line, TRACER_HEADER) ||
	       has_prefix(line, ENTRIES_HEADER) || has_prefix(line, LATE_START);
}

/* Takes a line that is about the trace, and that a marker cannot have. */
static bool take_remark(struct ftrace_text_reader *reader, const char *line)
{
	if (!is_header(line))
		return take_loss(reader, line) ||
		       take_report_line(reader, line) ||
		       take_page_line(reader, line) ||
		       take_console_line(reader, line);
	reader->builder.import->between_traces = false;
	take_comment(reader, line);
	return true;
}

static void take_other_line(struct ftrace_text_reader *reader, const char *line)
{
	struct import *import = reader->builder.import;
	const char *start = line + strspn(line, " \t");
	bool is_damaged;

	if (!*start || multiline_add_frame(&reader->multiline, line))
		return;
	if (take_remark(reader, start)) {
		end_multiline(reader);
		return;
	}
	is_damaged = is_piece_of_event(line);
	if (!is_damaged && multiline_add_text(&reader->multiline, line,
					      import->in.line_number))
		return;
	if (*start == '#')
		take_comment(reader, start);
	/* The kernel's other messages may come in the middle of a dump. */
	else if (is_damaged || !reader->is_console)
		import_bad_line(import, line, NULL);
}

static void take_line(struct ftrace_text_reader *reader, const char *line)
{
	struct ftrace_line *parsed =
		&reader->lines[reader->multiline.event == &reader->lines->event];

	if (reader->is_console)
		line = console_message(line);
	/* A task's name may start with # too, but it is padded on the left. */
	if (*line != '#' && ftrace_line_read(parsed, line))
		take_event(reader, parsed, line);
	else
		take_other_line(reader, line);
}

static void finish(struct ftrace_text_reader *reader)
{
	struct import *import = reader->builder.import;

	end_multiline(reader);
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
	reader.builder.tracer = "ftrace";
	reader.is_console = console_is_log(import->first_line);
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
	multiline_free(&reader.multiline);
	array_for_each(name, &reader.instances)
		free(*name);
	free(reader.instances.at);
	return ret;
}

const struct importer ftrace_text_importer = {
	.matches_line = is_header_or_event,
	.text_signature = TRACER_HEADER,
	.run = import_ftrace_text,
};

// SPDX-License-Identifier: MIT
#include "rtmond/core/report.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/quote.h"
#include "rtmond/core/messages.h"

void (*report_elsewhere)(const char *line);

/* Digits are grouped by hand, since the locale is seldom set on a board. */
struct figure figure_count(u64 number)
{
	struct figure figure = {};
	char digits[24], *out = figure.text;
	int count = snprintf(digits, sizeof(digits), "%" PRIu64, number);

	for (int i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return figure;
}

struct figure figure_bytes(u64 bytes)
{
	const char *unit = "KMGT";
	double size = (double)bytes / 1024;
	struct figure figure;

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	snprintf(figure.text, sizeof(figure.text), "%.1f %ciB", size, *unit);
	return figure;
}

static double in_seconds(s64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

struct figure figure_time(s64 ns)
{
	struct figure figure;

	if (ns < NSEC_PER_SEC)
		snprintf(figure.text, sizeof(figure.text), "%.1f ms",
			 (double)ns / NSEC_PER_MSEC);
	else
		snprintf(figure.text, sizeof(figure.text), "%.1f s",
			 in_seconds(ns));
	return figure;
}

/* Frees @text. */
static void put(char *text, bool is_status)
{
	messages_put(text, is_status);
	free(text);
}

void report_line(const char *format, ...)
{
	char line[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	quote_hide_controls(line);
	if (report_elsewhere)
		report_elsewhere(line);
	else
		put(new_string("%s: %s\n", program_invocation_short_name, line),
		    false);
}

void report_progress(const struct recording_progress *progress)
{
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	put(new_string("%.1f s  %s events  %s  buffer %u%%  %s dropped  ",
		       in_seconds(progress->elapsed_ns),
		       figure_count(progress->events).text,
		       figure_bytes(progress->bytes).text, progress->fill,
		       figure_count(progress->dropped).text),
	    true);
}

/* "None dropped" would be false of a program whose events were never seen. */
static char *losses_in_words(const struct recording_progress *progress)
{
	struct figure dropped = figure_count(progress->dropped);

	if (!progress->unrecorded)
		return new_string("%s dropped",
				  progress->dropped ? dropped.text : "none");
	return new_string("%s%s%u program%s not recorded",
			  progress->dropped ? dropped.text : "",
			  progress->dropped ? " dropped, " : "",
			  progress->unrecorded,
			  progress->unrecorded == 1 ? "" : "s");
}

void report_summary(const struct recording_progress *progress,
		    const char *where)
{
	char *losses = losses_in_words(progress);

	report_line("%s events in %.1f s, %s; %s written to %s",
		    figure_count(progress->events).text,
		    in_seconds(progress->elapsed_ns), losses,
		    figure_bytes(progress->bytes).text, where);
	free(losses);
}

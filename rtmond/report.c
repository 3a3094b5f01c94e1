// SPDX-License-Identifier: MIT
#include "rtmond/report.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/quote.h"

#define ERASE_LINE "\r\033[K"

struct figure {
	char text[32];
};

void (*report_elsewhere)(const char *line);

static bool status_shown;

/* The locale is seldom set on a board, and these numbers are long. */
static struct figure grouped(u64 number)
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

static struct figure in_bytes(u64 bytes)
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

void report(const char *format, ...)
{
	char line[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	hide_control_characters(line);
	if (report_elsewhere)
		report_elsewhere(line);
	else
		fprintf(stderr, "%s%s: %s\n", status_shown ? ERASE_LINE : "",
			program_invocation_short_name, line);
	status_shown = false;
}

void report_progress(const struct progress *progress)
{
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	fprintf(stderr,
		ERASE_LINE "%.1f s  %s events  %s  buffer %u%%  %s dropped  ",
		in_seconds(progress->elapsed_ns),
		grouped(progress->events).text, in_bytes(progress->bytes).text,
		progress->fill, grouped(progress->dropped).text);
	status_shown = true;
}

void report_summary(const struct progress *progress, const char *where)
{
	report("%s events in %.1f s, %s dropped; %s written to %s",
	       grouped(progress->events).text, in_seconds(progress->elapsed_ns),
	       progress->dropped ? grouped(progress->dropped).text : "none",
	       in_bytes(progress->bytes).text, where);
	if (progress->dropped)
		report("to lose none, give a larger -b, fewer classes, or rtmond a CPU of its own");
}

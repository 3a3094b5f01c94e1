// SPDX-License-Identifier: MIT
#include "viewer/text/warn.h"

#include <stdio.h>

#include "viewer/text/anomalies.h"

void warn_about(const char *path, const char *what)
{
	struct text line = {};

	text_add(&line, "rtview: warning: ");
	text_untrusted(&line, path, SIZE_MAX);
	text_untrusted(&line, what, SIZE_MAX);
	fprintf(stderr, "%s\n", text_string(&line));
	text_free(&line);
}

void warn_of_damage(const char *path, const struct log *log)
{
	struct log_status status = log_status(log);
	struct text what = {};

	if (!status.damaged_chunks)
		return;
	text_printf(
		&what,
		" is damaged: skipped %u chunk%s, the first at byte %" PRIu64,
		status.damaged_chunks, status.damaged_chunks == 1 ? "" : "s",
		status.first_damage_offset);
	warn_about(path, text_string(&what));
	text_free(&what);
}

static void warn_of_clock(const char *path, const struct log *log)
{
	const struct anomalies *anomalies = log_anomalies(log);
	struct text what = {};

	if (!anomalies_worst(anomalies))
		return;
	text_add(&what, " has a clock that is in doubt: ");
	text_doubts(&what, anomalies);
	warn_about(path, text_string(&what));
	text_free(&what);
}

void warn_of_log(const char *path, const struct log *log, bool flawed)
{
	if (log_status(log).cut)
		warn_about(path, " is cut short, or is still being written");
	if (log_fact(log, "partial") && !flawed)
		warn_about(
			path,
			" was imported from a trace that could not all be read");
	warn_of_damage(path, log);
	warn_of_clock(path, log);
}

void warn_of_symbols(const struct symbols *symbols)
{
	const char *notice;

	for (size_t i = 0; (notice = symbols_notice(symbols, i)); i++)
		warn_about("", notice);
}

// SPDX-License-Identifier: MIT
/* What all importers share: temporary files, progress and warnings. */
#include "convert/import/import.h"

#include <errno.h>
#include <fnmatch.h>
#include <rtmon/record.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "viewer/text/warn.h"

#define PROGRESS_PERIOD_NS (250 * NSEC_PER_MSEC)
#define LINES_BETWEEN_LOOKS 4096
#define QUOTED_SIZE 200
#define CLEAR_LINE "\r\033[K"

u8 import_abi_of_arch(const char *arch)
{
	static const char *const patterns[] = {
		[ABI_X86_64] = "@(x86_64|amd64)",
		[ABI_I386] = "i[3-6]86",
		[ABI_AARCH64] = "@(aarch64|arm64)",
		[ABI_ARM] = "arm*",
	};

	for (u8 abi = 0; arch && abi < ARRAY_SIZE(patterns); abi++)
		if (!fnmatch(patterns[abi], arch, FNM_EXTMATCH))
			return abi;
	return UNKNOWN_8;
}

int import_scratch(struct error *err)
{
	struct error cause;
	int fd = io_scratch_file(&cause);

	return fd < 0 ? error_set(err, fd, "needs a copy, but %s", cause.text) :
			fd;
}

int import_scratch_failed(int code, struct error *err)
{
	return error_set(
		err, code,
		"cannot be copied to a temporary file in %s: %m; set TMPDIR to a place with room",
		io_scratch_directory());
}

void import_explain_full_scratch(const char *path, int code, struct error *err)
{
	struct error cause;

	if (code != -ENOSPC && code != -EDQUOT && code != -EFBIG)
		return;
	import_scratch_failed(code, &cause);
	error_set(err, code, "%s %s", path, cause.text);
}

void import_hide_progress(struct import *import)
{
	if (import->shows_progress)
		fputs(CLEAR_LINE, stderr);
	import->shows_progress = false;
}

void import_progress(struct import *import, u64 done, u64 whole)
{
	struct timespec now;
	s64 ns;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	if (ns < import->progress_due_ns)
		return;
	import->shows_progress = import->progress_due_ns &&
				 isatty(STDERR_FILENO);
	import->progress_due_ns = ns + PROGRESS_PERIOD_NS;
	if (import->shows_progress && whole)
		fprintf(stderr, CLEAR_LINE "rtview: importing, %.0f%%",
			100.0 * (double)MIN(done, whole) / (double)whole);
	else if (import->shows_progress)
		fprintf(stderr, CLEAR_LINE "rtview: importing, %" PRIu64 " MiB",
			done >> 20);
}

void import_warn(struct import *import, const char *format, ...)
{
	struct error what = { " " };
	va_list args;

	/* Once the input is past a limit, that limit is the only message. */
	if (import->in.refused)
		return;
	va_start(args, format);
	vsnprintf(what.text + 1, sizeof(what.text) - 1, format, args);
	va_end(args);
	import_hide_progress(import);
	warn_about(import->path, what.text);
}

void import_bad_line(struct import *import, const char *line, const char *why)
{
	u64 number = import->in.line_number;

	if (number == import->last_bad_line || import->between_traces)
		return;
	import->last_bad_line = number;
	if (import->bad_lines++)
		return;
	text_printf(&import->first_bad_line, "line %" PRIu64, number);
	if (why)
		text_printf(&import->first_bad_line, " (%s)", why);
	text_printf(&import->first_bad_line, ": %.*s", QUOTED_SIZE,
		    line + strspn(line, " "));
}

char *import_line(struct import *import)
{
	struct byte_reader *in = &import->in;
	char *line;

	while ((line = byte_reader_line(in))) {
		if (in->line_number % LINES_BETWEEN_LOOKS == 0)
			import_progress(import, in->taken, in->size);
		if (!in->line_is_whole)
			import_bad_line(import, line,
					"over 1 MiB long, or with a NUL");
		else if (line[strspn(line, " \t")])
			break;
	}
	return line;
}

int import_finish(struct import *import, int result, struct error *err)
{
	import_hide_progress(import);
	if (import->bad_lines)
		import_flaw(import, "has %" PRIu64 " %s %s", import->bad_lines,
			    import->bad_lines == 1 ?
				    "line that cannot be read," :
				    "lines that cannot be read; the first is",
			    text_string(&import->first_bad_line));
	if (import->in.failure.text[0])
		import_flaw(import, "%s", import->in.failure.text);
	text_free(&import->first_bad_line);
	if (import->in.refused)
		return error_set(err, -EFBIG, "%s", import->in.failure.text);
	return result;
}

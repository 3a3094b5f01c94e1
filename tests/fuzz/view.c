// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "tests/fuzz/fuzz.h"
#include "viewer/input.h"
#include "viewer/ui/ui.h"

/* So that no path in the input leads to a file. */
#define NO_SYSROOT "/dev/null"

static const struct {
	report_fn *run; /* NULL draws a frame */
	const char *json;
	const char *format;
	const char *from;
} commands[] = {
	{ report_dump },
	{ report_dump, "" },
	{ report_stats },
	{ report_why },
	{ report_check },
	{ report_profile },
	{},
	{ report_convert, .format = "rtm", .from = "0.002" },
	{ report_convert, .format = "text" },
	{ report_convert, .format = "perfetto" },
	{ report_convert, .format = "chrome" },
	{ report_convert, .format = "csv" },
};

void view_bytes(const void *bytes, size_t size)
{
	size_t choice = size % ARRAY_SIZE(commands);
	struct request request = { .sysroot = NO_SYSROOT,
				   .output = "-",
				   .json = commands[choice].json,
				   .format = commands[choice].format,
				   .from = commands[choice].from };
	int fd = memfd_create("input", 0);
	char name[32], *names[] = { name, NULL };
	struct error err;

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	if (io_write_all(fd, bytes, size) < 0)
		abort();
	if (input_prepare(&request, names, NULL, &err) < 0)
		goto out_close;
	if (commands[choice].run)
		report_run(&request, commands[choice].run, &err);
	else
		ui_run(&(struct ui_options){ request.path, request.file,
					     .sysroot = NO_SYSROOT },
		       &err);
out_close:
	/* rtview keeps its copies for as long as it runs. */
	if (request.file != name)
		free((char *)request.file);
	closefrom(fd);
}

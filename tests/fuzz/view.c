// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "tests/fuzz/fuzz.h"
#include "convert/convert.h"
#include "viewer/report/report.h"
#include "viewer/ui/ui.h"

/* So that no path in the input leads to a file. */
#define NO_SYSROOT "/dev/null"

static const struct {
	report_fn *run; /* with neither this nor a format, it draws the screen */
	bool json;
	const char *format;
	const char *from;
} commands[] = {
	{ report_dump },
	{ report_dump, true },
	{ report_stats },
	{ report_why },
	{ report_check },
	{ report_profile },
	{},
	{ .format = "rtm", .from = "0.002" },
	{ .format = "text" },
	{ .format = "perfetto" },
	{ .format = "chrome" },
	{ .format = "csv" },
};

static void run_command(const struct input_log *input, size_t choice)
{
	struct request request = { .sysroot = NO_SYSROOT,
				   .json = commands[choice].json };
	struct convert_options conversion = { .file = input->file,
					      .path = input->path,
					      .flawed = input->flawed,
					      .sysroot = NO_SYSROOT,
					      .from = commands[choice].from,
					      .output = "-",
					      .format =
						      commands[choice].format };
	struct error err;

	if (commands[choice].run)
		report_run(input, &request, commands[choice].run, &err);
	else if (conversion.format)
		convert_run(&conversion, &err);
	else
		ui_run(&(struct ui_options){ input->path, input->file,
					     .sysroot = NO_SYSROOT },
		       &err);
}

void view_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("input", 0);
	char name[32], *names[] = { name, NULL };
	struct input_log input;
	struct error err;

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	if (io_write_all(fd, bytes, size) < 0)
		abort();
	if (!input_prepare(&input, names, &(struct input_options){}, &err))
		run_command(&input, size % ARRAY_SIZE(commands));
	/* rtview keeps its copies for as long as it runs. */
	if (input.file != name)
		free((char *)input.file);
	closefrom(fd);
}

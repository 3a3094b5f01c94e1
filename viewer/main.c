// SPDX-License-Identifier: MIT
/* rtview: prepares the log that the command line names, and runs the command on it. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/log/change.h"
#include "viewer/cmdline.h"
#include "viewer/index/index.h"
#include "viewer/input/folder.h"
#include "viewer/subcommands.h"

static struct input_log input;
static struct file_names files;

/* Messages quote paths and names, which are untrusted text. */
static void print_error(const char *message)
{
	struct text text = {};

	text_untrusted(&text, message, SIZE_MAX);
	fprintf(stderr, "rtview: %s\n", text_string(&text));
	text_free(&text);
}

/* A report stops as soon as its log changes, so all that it has printed is true. */
static void end_at_change(void)
{
	struct error err;

	error_set(&err, 0, "%s " INPUT_CHANGED, input.path);
	print_error(err.text);
	exit(EXIT_FAILURE);
}

static int run(struct cmdline *cmdline, struct error *err)
{
	const struct subcommand *command = cmdline->command;
	int ret = 0;

	if (command->judge) {
		input.path = cmdline->logs[1] ? "a log" : cmdline->logs[0];
		return subcommand_judge(cmdline, err);
	}
	cmdline->input.live = !strcmp(command->name, BROWSING) &&
			      isatty(STDOUT_FILENO);
	for (char **name = cmdline->logs; !ret && *name; name++)
		ret = folder_list_logs(*name, &files, err);
	*array_push(&files) = NULL;
	ret = ret ?: input_prepare(&input, files.at, &cmdline->input, err);
	if (ret < 0)
		return ret;
	if (command->report)
		return report_run(&input, &cmdline->request, command->report,
				  err);
	return command->run(cmdline, &input, err);
}

int main(int argc, char **argv)
{
	struct cmdline cmdline;
	struct error err;
	int ret;

	setlocale(LC_CTYPE, "");
	/* A write past `ulimit -f` then fails like any other, with a message. */
	signal(SIGXFSZ, SIG_IGN);
	if (cmdline_parse(argc, argv, &cmdline, &err) < 0) {
		print_error(err.text);
		if (cmdline.command->help)
			fprintf(stderr, "Try 'rtview %s --help'.\n",
				cmdline.command->name);
		else
			fputs("Try 'rtview --help'.\n", stderr);
		return EXIT_USAGE;
	}
	index_sweep_cache();
	log_on_change(end_at_change);
	ret = run(&cmdline, &err);
	if (ret >= 0)
		return ret;
	input_name_in_error(&input, &err);
	print_error(err.text);
	return EXIT_FAILURE;
}

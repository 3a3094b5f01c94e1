/* SPDX-License-Identifier: MIT */
/* rtview's commands.  A new one is one entry in the table of subcommands.c. */
#ifndef VIEWER_SUBCOMMANDS_H
#define VIEWER_SUBCOMMANDS_H

#include "viewer/report/run_commands.h"

/* Help and messages use this name for what rtview does when no command is given. */
#define BROWSING "browsing"

struct cmdline;

/* A command has one of @report, @run and @judge. */
struct subcommand {
	const char *name; /* NULL ends the table */
	const char *help; /* NULL for browsing, whose name is never typed */
	report_fn *report;
	/* Refuses flags that make no sense, before any file is opened.  Optional. */
	int (*check)(const struct cmdline *cmdline, struct error *err);
	/* Returns the exit status, or a negative errno. */
	int (*run)(const struct cmdline *cmdline, struct input_log *input,
		   struct error *err);
	run_command_fn *judge; /* it takes its logs as a run */

	/* These are for its help.  Each may be NULL, for the usual words. */
	const char *operands;
	const char *success; /* what status 0 means */
	const char *failure; /* and status 1 */
};

extern const struct subcommand subcommands[];

/* Returns NULL if no command has that name. */
const struct subcommand *subcommand_find(const char *name);

/* Runs a command that has a @judge. */
int subcommand_judge(const struct cmdline *cmdline, struct error *err);

/*
 * Whether @names, which are parted by spaces, include @command.  There are three
 * names of groups: "all", "reports" for each command that has a @report, and "runs"
 * for each that has a @judge.
 */
bool subcommand_is_among(const struct subcommand *command, const char *names);

#endif

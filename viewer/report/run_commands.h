/* SPDX-License-Identifier: MIT */
/* The commands that judge a whole run, and so open its logs themselves. */
#ifndef REPORT_RUN_COMMANDS_H
#define REPORT_RUN_COMMANDS_H

#include "viewer/report/report.h"
#include "viewer/run/run_text.h"

struct run_command {
	char *const *logs; /* at least one name, and then a NULL */
	const struct input_options *input;
	const struct request *request;
	struct run_options options; /* of that request */
	const char *output; /* for `report` */
	bool redact;
	struct text out; /* for standard output; the caller prints what is left */
};

/* Returns the exit status, or a negative errno with the reason in @err. */
typedef int run_command_fn(struct run_command *command, struct error *err);

run_command_fn report_cycles, report_gate, report_diff, report_html;

/* To find no loop is an answer, unless the user has said which to look for. */
int run_check_found(const struct whole_run *run, struct error *err);

/* Fills in the options, runs @fn, and prints what it has left. */
int run_command_run(struct run_command *command, run_command_fn *fn,
		    struct error *err);

#endif

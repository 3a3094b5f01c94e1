/* SPDX-License-Identifier: MIT */
/* rtview's command line: its flags, and the checks that need no log. */
#ifndef VIEWER_CMDLINE_H
#define VIEWER_CMDLINE_H

#include "convert/convert.h"
#include "viewer/report/report.h"

struct subcommand;

struct cmdline {
	const struct subcommand *command;
	char **logs; /* at least one name, and then a NULL */
	struct input_options input;
	/* Browsing and convert take their selection from here too. */
	struct request request;
	struct convert_options convert; /* only those that are for the output */
	bool ascii;
	bool help;
	bool version;
};

/*
 * Fails if rtview is misused, but sets the command even then.  For --help and
 * --version, it prints and exits.
 */
int cmdline_parse(int argc, char **argv, struct cmdline *cmdline,
		  struct error *err);

#endif

/* SPDX-License-Identifier: MIT */
/* rtview convert: writes a log, or an interval of it, in a format of choice. */
#ifndef CONVERT_CONVERT_H
#define CONVERT_CONVERT_H

#include "lib/base/error.h"

/* A string that was not given is NULL. */
struct convert_options {
	const char *file; /* the log to open */
	const char *path; /* its name in messages */
	bool flawed; /* it has just been imported, but not all of it could be */
	const char *sysroot; /* where the recorded machine's programs are */

	/* The interval's ends, as model_parse_time() reads them. */
	const char *from;
	const char *to;

	const char *output; /* "-" is standard output */
	const char *format; /* without it, @output's extension decides */
	bool compress;
	bool redact;
};

/* Checks that the options for the output make sense together.  It opens nothing. */
int convert_check(const struct convert_options *options, struct error *err);

/* Converts, and warns of what is wrong with the log.  Call convert_check() first. */
int convert_run(const struct convert_options *options, struct error *err);

#endif

/* SPDX-License-Identifier: MIT */
/* rtmond's command line. */
#ifndef RTMOND_OPTIONS_H
#define RTMOND_OPTIONS_H

#include "rtmond/recording.h"

struct options {
	struct recording_config config;
	const char *path; /* "-" is standard output */
	s64 duration_ns; /* 0 for no limit */
	bool compress;
	bool quiet;
	bool all_tasks; /* the command is not a target */
	int ready_fd; /* or -1 */
	char **command; /* or NULL */
	char **argv;
};

/* Exits after --help and --version.  An error is one of usage. */
int options_parse(int argc, char **argv, struct options *options,
		  struct error *err);

#endif

/* SPDX-License-Identifier: MIT */
/* rtmond's command line. */
#ifndef RTMOND_OPTIONS_H
#define RTMOND_OPTIONS_H

#include "rtmond/sinks/destination.h"
#include "rtmond/settings.h"

struct options {
	struct settings settings;
	struct file_options files;
	bool quiet;
	int ready_fd; /* or -1 */
	char **command; /* or NULL */
	char **argv;

	bool serve;
	const char *socket;

	bool help;
	bool version;
	const char
		*for_one_recording; /* such an option that was given, or NULL */
};

/* Exits after --help and --version.  An error is one of usage. */
int options_parse(int argc, char **argv, struct options *options,
		  struct error *err);

#endif

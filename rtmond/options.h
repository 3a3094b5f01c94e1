/* SPDX-License-Identifier: MIT */
/* rtmond's command line. */
#ifndef RTMOND_OPTIONS_H
#define RTMOND_OPTIONS_H

#include "rtmond/recorder/standalone.h"

struct options {
	/* Of these, --serve takes only --source, --quiet and --ready-fd. */
	struct standalone_options recording;

	bool serve;
	const char *socket;

	bool help;
	bool version;
	/* The name of a given option that --serve does not take, or NULL. */
	const char *for_one_recording;
};

/* Exits after --help and --version.  An error is one of usage. */
int options_parse(int argc, char **argv, struct options *options,
		  struct error *err);

#endif

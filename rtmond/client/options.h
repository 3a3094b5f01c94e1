/* SPDX-License-Identifier: MIT */
/* rtmon-client's command line. */
#ifndef RTMOND_CLIENT_OPTIONS_H
#define RTMOND_CLIENT_OPTIONS_H

#include "rtmond/sinks/destination.h"

struct client_options {
	struct file_options files;
	const char *host; /* or NULL */
	const char *socket; /* or NULL */
	const char *remote_program;
	/* These set up the recording; the service judges them. */
	ARRAY(char *) requests;
	s64 duration_ns; /* or 0 */
	int ready_fd; /* or -1 */
	bool verbose;
	bool quiet;
	bool list;
	bool trigger;
	bool relay;
	bool help;
	bool version;
};

/* Exits after --help and --version.  An error is one of usage. */
int client_options_parse(int argc, char **argv, struct client_options *options,
			 struct error *err);

#endif

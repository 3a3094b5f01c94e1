/* SPDX-License-Identifier: MIT */
/* One recording that rtmond makes by itself, into files, with no service. */
#ifndef RTMOND_RECORDER_STANDALONE_H
#define RTMOND_RECORDER_STANDALONE_H

#include "rtmond/core/settings.h"
#include "rtmond/sinks/destination.h"

struct standalone_options {
	struct settings settings;
	struct file_options files;
	bool quiet;
	int ready_fd; /* or -1 */
	char **command; /* to run and record, or NULL */
	char **argv; /* rtmond's own, for the log's provenance */
};

/* Makes the recording, and returns rtmond's exit status. */
int standalone_run(struct standalone_options *options);

#endif

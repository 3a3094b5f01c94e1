/* SPDX-License-Identifier: MIT */
/* rtmond --serve, which makes recordings for clients. */
#ifndef RTMOND_SERVICE_SERVICE_H
#define RTMOND_SERVICE_SERVICE_H

#include "rtmond/core/config.h"

struct service_options {
	const char *socket;
	enum kernel_source kernel; /* the default of each client's --source */
	bool quiet;
	int ready_fd; /* or -1 */
};

/* Serves until a signal ends it. */
int service_run(const struct service_options *options, struct error *err);

#endif

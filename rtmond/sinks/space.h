/* SPDX-License-Identifier: MIT */
/* How much of a file system the logs may take. */
#ifndef RTMOND_SINKS_SPACE_H
#define RTMOND_SINKS_SPACE_H

#include "lib/base/base.h"

struct space {
	u64 bytes;
	const char *kept; /* why it is less than what could be written; or "" */
};

/* Returns the space on the file system that @fd is on. */
struct space space_left(int fd);

#endif

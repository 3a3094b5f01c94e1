/* SPDX-License-Identifier: MIT */
/* How the recorder and the viewer both match a task's name. */
#ifndef LOG_COMM_H
#define LOG_COMM_H

#include <fnmatch.h>
#include <string.h>

#include "lib/log/dictionary.h"

/* The kernel keeps 15 bytes of a name, which its user need not know. */
static inline bool comm_matches(const char *pattern, const char *comm)
{
	return !strncmp(pattern, comm, RECORD_COMM_SIZE - 1) ||
	       !fnmatch(pattern, comm, 0);
}

#endif

/* SPDX-License-Identifier: MIT */
/* The rule for a task's name that is seen just after its rename. */
#ifndef LOG_RENAME_H
#define LOG_RENAME_H

#include <string.h>

#include "lib/log/dictionary.h"

/*
 * Whether @comm, seen @since_ns after a task was renamed from @former, is to be
 * ignored.  The kernel traces a rename before it copies the name, so a switch or
 * an interrupt can still see the old one.  A second later, the old name more
 * likely comes from a rename that was not recorded.
 */
static inline bool rename_is_in_progress(const char *former, s64 since_ns,
					 const char *comm)
{
	return since_ns < (s64)NSEC_PER_SEC &&
	       !strncmp(former, comm, RECORD_COMM_SIZE - 1);
}

#endif

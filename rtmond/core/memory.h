/* SPDX-License-Identifier: MIT */
/* The machine's memory, which the recorded program needs more than we do. */
#ifndef RTMOND_CORE_MEMORY_H
#define RTMOND_CORE_MEMORY_H

#include "lib/base/error.h"

/*
 * Returns the bytes that can be taken without exhausting the machine or our
 * cgroup.
 */
u64 memory_spare(void);
/* The same for pages that cannot move, and so get none of the CMA area. */
u64 memory_spare_unmovable(void);

/* Fails unless @bytes are spare.  The message advises making @options smaller. */
int memory_check(u64 bytes, const char *options, struct error *err);
int memory_check_unmovable(u64 bytes, const char *options, struct error *err);

/* Makes this process the OOM killer's first choice, and denies it huge pages. */
void memory_set_policy(void);
/* Undoes memory_set_policy() in a child, which would keep it through an exec. */
void memory_restore_policy(void);

#endif

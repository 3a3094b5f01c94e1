/* SPDX-License-Identifier: MIT */
/* The machine's memory, which the recorded program needs more than we do. */
#ifndef RTMOND_CORE_MEMORY_H
#define RTMOND_CORE_MEMORY_H

#include "lib/base/error.h"

/* What may be taken without bringing the machine or our cgroup near its end. */
u64 memory_spare(void);
/* The same for pages that cannot move, and so get none of the CMA area. */
u64 memory_spare_unmovable(void);

/* Refuses @bytes that are not spare.  @options are the ones to make smaller. */
int memory_check(u64 bytes, const char *options, struct error *err);
int memory_check_unmovable(u64 bytes, const char *options, struct error *err);

/* Makes this process the OOM killer's first choice, and denies it huge pages. */
void memory_set_policy(void);
/* Undoes both in a child, which would keep them through an exec. */
void memory_restore_policy(void);

#endif

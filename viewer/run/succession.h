/* SPDX-License-Identifier: MIT */
/* Says which of a run's threads each task of its next log is. */
#ifndef RUN_SUCCESSION_H
#define RUN_SUCCESSION_H

#include "viewer/run/run.h"

/* Returns, by task, the thread of each of @tasks, which may be a new one.  The caller frees it. */
struct run_thread **run_find_threads(struct whole_run *run,
				     const struct run_part *part,
				     const bool *tasks);

#endif

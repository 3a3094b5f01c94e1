/* SPDX-License-Identifier: MIT */
/* Adds one log's cycles to the threads of its run. */
#ifndef RUN_SUMS_H
#define RUN_SUMS_H

#include "viewer/run/run.h"

/* @tasks says, by id, whose cycles to take from part->scan. */
int run_add_cycles(struct whole_run *run, struct run_part *part,
		   const bool *tasks, const struct run_observer *observer,
		   struct error *err);

#endif

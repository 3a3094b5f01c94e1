/* SPDX-License-Identifier: MIT */
/* Names the tasks that are sampled, where no kernel source does. */
#ifndef RTMOND_SOURCES_SAMPLER_NAMES_H
#define RTMOND_SOURCES_SAMPLER_NAMES_H

#include "rtmond/sources/sampler_format.h"

/* All zeros is an empty one. */
struct task_names {
	void *tree;
};

/* Adds a TASK note if @sample's task has a name that @notes never had. */
void task_names_check(struct task_names *names,
		      const struct sample_head *sample,
		      struct run_builder *notes);
void task_names_free(struct task_names *names);

#endif

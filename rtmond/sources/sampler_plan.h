/* SPDX-License-Identifier: MIT */
/* Decides which perf events a recording's samplers and targets come to. */
#ifndef RTMOND_SOURCES_SAMPLER_PLAN_H
#define RTMOND_SOURCES_SAMPLER_PLAN_H

#include "rtmond/sources/sampler_format.h"

struct sampler_plan {
	struct sampler_config configs[MAX_SAMPLERS];
	struct perf_set perf; /* a group for each of @configs */
	cpu_set_t cpus;
	bool spares_isolated;
	bool misses_children; /* and threads, of a target, in some sampler */
	s64 poll_ns;
};

/* Refuses what this machine cannot do.  Close @plan->perf in any case. */
int sampler_plan_make(struct sampler_plan *plan,
		      const struct recording_config *config, struct error *err);
/* What the plan does without, to free; or NULL. */
char *sampler_plan_missing(const struct sampler_plan *plan);
int sampler_plan_start(struct sampler_plan *plan,
		       const struct recording_config *config,
		       struct error *err);
/* Adds a SAMPLER note for each configuration. */
void sampler_plan_note(const struct sampler_plan *plan,
		       struct run_builder *notes, u64 clock);

#endif

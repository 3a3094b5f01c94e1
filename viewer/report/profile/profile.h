/* SPDX-License-Identifier: MIT */
/* rtview profile: what one sampler found in the selection. */
#ifndef REPORT_PROFILE_PROFILE_H
#define REPORT_PROFILE_PROFILE_H

#include "viewer/report/profile/tally.h"
#include "viewer/report/report.h"

#define PROFILE_MAX_COUNTERS 16

struct profile {
	unsigned int sampler;
	unsigned int sampler_count;
	u64 period;
	u8 call_graph;
	char *names; /* which @counters point into */
	/*
	 * The sampled counter comes first, then those that were read.  They are
	 * untrusted.
	 */
	const char *counters[PROFILE_MAX_COUNTERS];
	u64 sums[PROFILE_MAX_COUNTERS]; /* of the counters that were read, so [0] is unused */
	size_t counter_count;

	u64 lost; /* of any sampler, on the chosen CPUs */
	size_t top; /* how many functions to show */
	struct sample_tally tally;
};

void profile_print_top(const struct profile *profile, struct text *out);
void profile_print_folded(const struct profile *profile, struct text *out);
void profile_print_json(const struct profile *profile,
			const struct report *report, struct text *out);

#endif

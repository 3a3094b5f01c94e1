/* SPDX-License-Identifier: MIT */
/* How long a loop's cycles usually are, and from what length on one is unusual. */
#ifndef CYCLES_SPREAD_H
#define CYCLES_SPREAD_H

#include "lib/cycles/cycle.h"
#include "lib/cycles/thresholds.h"

/* What happens in more than half of these is not rare. */
#define SPREAD_SEGMENTS (2 * RARE_CYCLES)

struct sampled_cycle {
	s64 from_ns;
	s64 ns[CYCLE_MEASURES];
	s64 slower_ns; /* behind slower threads */
	s64 gap_ns;
	s64 wakeup_ns;
};

/* One that is all zeros is empty. */
struct spread {
	ARRAY(struct sampled_cycle) sample; /* a uniform one */
	u64 count;
	/* The run in segments of 2^@shift cycles, and the longest cycle of each. */
	s64 longest_ns[SPREAD_SEGMENTS][CYCLE_MEASURES];
	unsigned int shift;
};

/* A cycle is unusual above @ns.  @tail_ns of that is there for the loop's jitter. */
struct spread_limit {
	s64 ns;
	s64 tail_ns;
	s64 noise_ns;
};

void spread_add(struct spread *spread, struct sampled_cycle cycle);
void spread_free(struct spread *spread);

/* These need a cycle, and change the sample's order. */
struct sampled_cycle spread_median(struct spread *spread,
				   enum cycle_measure measure);
/* The median time between releases.  @is_kept says if most of them are near it. */
s64 spread_period_ns(struct spread *spread, bool *is_kept);
/* What a wake-up takes, or for gaps an interrupt; 0 if the cycles do not show it. */
s64 spread_wakeup_ns(struct spread *spread, enum cycle_kind kind);
/* It leaves out the time behind slower threads, and so must be called last. */
struct spread_limit spread_limit(struct spread *spread,
				 enum cycle_measure measure, s64 noise_ns,
				 s64 period_ns);

#endif

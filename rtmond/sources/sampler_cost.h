/* SPDX-License-Identifier: MIT */
/* The time that collecting a sample takes, summed up in a fixed space. */
#ifndef RTMOND_SOURCES_SAMPLER_COST_H
#define RTMOND_SOURCES_SAMPLER_COST_H

#include "lib/base/base.h"

/* Each power of two has this many buckets, so a median is within 1%. */
#define COST_STEPS 128

/* All zeros is an empty one. */
struct cost {
	u64 count;
	u64 sum;
	u64 min;
	u64 max;
	u64 buckets[64 * COST_STEPS];
};

void cost_add(struct cost *cost, u64 ns);
/* 0 if it is empty. */
u64 cost_mean(const struct cost *cost);
u64 cost_median(const struct cost *cost);

#endif

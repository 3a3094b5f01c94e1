/* SPDX-License-Identifier: MIT */
/* The time that collecting a sample takes, summed up in a fixed space. */
#ifndef RTMOND_SOURCES_SAMPLER_COST_H
#define RTMOND_SOURCES_SAMPLER_COST_H

#include "lib/base/base.h"

/* Each power of two has this many buckets, so a median is within 1%. */
#define COST_STEPS 128

/* All zeros is an empty one. */
struct sampler_cost {
	u64 count;
	u64 sum;
	u64 min;
	u64 max;
	u64 buckets[64 * COST_STEPS];
};

void sampler_cost_add(struct sampler_cost *cost, u64 ns);
/* 0 if it is empty. */
u64 sampler_cost_mean(const struct sampler_cost *cost);
u64 sampler_cost_median(const struct sampler_cost *cost);

#endif

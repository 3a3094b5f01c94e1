// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_cost.h"

void sampler_cost_add(struct sampler_cost *cost, u64 ns)
{
	size_t shift = 0;

	while (ns >> shift >= 2UL * COST_STEPS)
		shift++;
	cost->buckets[shift * COST_STEPS + (ns >> shift)]++;
	cost->min = cost->count++ ? MIN(cost->min, ns) : ns;
	cost->max = MAX(cost->max, ns);
	cost->sum += ns;
}

u64 sampler_cost_mean(const struct sampler_cost *cost)
{
	return cost->count ? cost->sum / cost->count : 0;
}

u64 sampler_cost_median(const struct sampler_cost *cost)
{
	size_t bucket = 0, shift;
	u64 seen = cost->buckets[0];

	while (2 * seen < cost->count)
		seen += cost->buckets[++bucket];
	shift = MAX(bucket / COST_STEPS, 1) - 1;
	return MAX((u64)(bucket - shift * COST_STEPS) << shift, cost->min);
}

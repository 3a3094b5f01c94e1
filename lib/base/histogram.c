// SPDX-License-Identifier: MIT
#include "lib/base/histogram.h"

#include <string.h>

#include "lib/base/sorted.h"

#define EXACT_VALUES 256
#define STEP_BITS 6
#define STEPS (1U << STEP_BITS) /* buckets to an octave */

static u32 octave_of(u64 ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static u32 bucket_of(u64 ns)
{
	u32 shift = octave_of(ns | STEPS) - STEP_BITS - 1;

	return shift * STEPS + (ns >> shift);
}

static s64 middle_of(u32 bucket)
{
	u32 shift = MAX(bucket / STEPS, 1) - 1;

	return ((s64)(bucket - shift * STEPS) << shift) + (1LL << shift) / 2;
}

static void widen(struct histogram *histogram, u32 bucket)
{
	u32 first = bucket / STEPS * STEPS, end = first + STEPS;
	u64 *buckets;

	if (histogram->size) {
		end = MAX(end, histogram->first + histogram->size);
		first = MIN(first, histogram->first);
	}
	buckets = new_zeroed(u64, end - first);
	if (histogram->size)
		memcpy(buckets + (histogram->first - first), histogram->buckets,
		       histogram->size * sizeof(u64));
	free(histogram->buckets);
	histogram->buckets = buckets;
	histogram->first = first;
	histogram->size = end - first;
}

static void add_to_bucket(struct histogram *histogram, u32 bucket, u64 count)
{
	if (unlikely(bucket - histogram->first >= histogram->size))
		widen(histogram, bucket);
	histogram->buckets[bucket - histogram->first] += count;
}

/* In a batch, the misses of the processor's cache overlap. */
static void empty_exact(struct histogram *histogram)
{
	array_for_each(value, &histogram->exact)
		add_to_bucket(histogram, bucket_of(*value), 1);
	histogram->exact.count = 0;
	if (histogram->exact.capacity > EXACT_VALUES) {
		free(histogram->exact.at);
		histogram->exact = (typeof(histogram->exact)){};
	}
}

void histogram_add(struct histogram *histogram, s64 ns)
{
	if (unlikely(histogram->exact.count >= EXACT_VALUES) &&
	    (histogram->size || histogram->count >= histogram->most_exact))
		empty_exact(histogram);
	*array_push(&histogram->exact) = ns;
	histogram->max_ns = MAX(histogram->max_ns, ns);
	histogram->count++;
}

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)a, *(const s64 *)b);
}

s64 histogram_percentile(struct histogram *histogram, unsigned int per_mille)
{
	u64 rank = MAX((histogram->count * per_mille + 999) / 1000, 1);
	u32 at = 0;

	if (rank == histogram->count)
		return histogram->max_ns;
	if (!histogram->size) {
		array_sort(&histogram->exact, compare_values);
		return histogram->exact.at[rank - 1];
	}
	empty_exact(histogram);
	for (; rank > histogram->buckets[at]; at++)
		rank -= histogram->buckets[at];
	return MIN(middle_of(histogram->first + at), histogram->max_ns);
}

void histogram_octaves(const struct histogram *histogram,
		       u64 counts[HISTOGRAM_OCTAVES])
{
	memset(counts, 0, HISTOGRAM_OCTAVES * sizeof(*counts));
	array_for_each(value, &histogram->exact)
		counts[octave_of(*value)]++;
	for (u32 at = 0; at < histogram->size; at++)
		counts[octave_of(middle_of(histogram->first + at))] +=
			histogram->buckets[at];
}

bool histogram_next(const struct histogram *histogram, size_t *at,
		    struct histogram_bin *bin)
{
	if (*at < histogram->exact.count) {
		*bin = (struct histogram_bin){ histogram->exact.at[(*at)++],
					       1 };
		return true;
	}
	while (*at - histogram->exact.count < histogram->size) {
		u32 bucket = (*at)++ - histogram->exact.count;

		bin->count = histogram->buckets[bucket];
		if (!bin->count)
			continue;
		bin->ns = MIN(middle_of(histogram->first + bucket),
			      histogram->max_ns);
		return true;
	}
	return false;
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	array_for_each(value, &other->exact)
		histogram_add(histogram, *value);
	for (u32 at = 0; at < other->size; at++)
		add_to_bucket(histogram, other->first + at, other->buckets[at]);
	histogram->count += other->count - other->exact.count;
	histogram->max_ns = MAX(histogram->max_ns, other->max_ns);
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->exact.at);
	free(histogram->buckets);
}

/* SPDX-License-Identifier: MIT */
/*
 * The distribution of some durations, in at most 32 KB.  The first few hundred
 * are kept as they are; after that, percentiles are within 0.8%.
 */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include "lib/base/alloc.h"

#define HISTOGRAM_OCTAVES 64

/* A histogram of all zeros is empty. */
struct histogram {
	u64 count;
	s64 max_ns;
	ARRAY(s64) exact;
	u64 *buckets;
	u32 first; /* the number of buckets[0] */
	u32 size;
	u32 most_exact; /* to keep more than those few hundred, at 8 bytes each */
};

/* Values that a histogram does not tell apart. */
struct histogram_bin {
	s64 ns;
	u64 count;
};

/* @ns is not negative. */
void histogram_add(struct histogram *histogram, s64 ns);
/*
 * The least value that @per_mille of the values do not exceed.  It must not be
 * empty.
 */
s64 histogram_percentile(struct histogram *histogram, unsigned int per_mille);
/* Octave n has the values below 2^n that are in no earlier one. */
void histogram_octaves(const struct histogram *histogram,
		       u64 counts[HISTOGRAM_OCTAVES]);
/* Steps through the bins in no order, from an @at of 0; false at their end. */
bool histogram_next(const struct histogram *histogram, size_t *at,
		    struct histogram_bin *bin);
/* Adds the values of @other. */
void histogram_merge(struct histogram *histogram,
		     const struct histogram *other);
void histogram_free(struct histogram *histogram);

#endif

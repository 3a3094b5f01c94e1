/* SPDX-License-Identifier: MIT */
/*
 * Rearranges a run so that it compresses.  As recorded, every few bytes of
 * repetition are broken by a timestamp of noise; apart, each plane is either
 * one or the other.
 *
 *	u32 n | n ids | 3 x n bytes: each record's time less the one before,
 *	low bytes first | the records' fields, by id and then in order
 */
#ifndef LOG_PLANES_H
#define LOG_PLANES_H

#include "lib/log/dictionary.h"

#define PLANE_COUNT 5

struct planes {
	size_t ends[PLANE_COUNT];
};

/* The room that @size bytes of records may need: padding has no time. */
static inline size_t planes_bound(size_t size)
{
	return sizeof(u32) + size * sizeof(struct rec_head);
}

/* Both return false if the input is not what @dictionary describes. */
bool planes_split(const struct dictionary *dictionary, const u8 *records,
		  size_t size, u8 *out, struct planes *planes);
bool planes_join(const struct dictionary *dictionary, const u8 *in,
		 size_t in_size, u8 *records, size_t size);

#endif

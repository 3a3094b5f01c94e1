/* SPDX-License-Identifier: MIT */
/* Sorted arrays, and ranges of addresses in them. */
#ifndef BASE_SORTED_H
#define BASE_SORTED_H

#include "lib/base/alloc.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define array_sort(array, compare)                               \
	((array)->count ? qsort((array)->at, (array)->count,     \
				sizeof(*(array)->at), compare) : \
			  (void)0)

/* A range is any item that begins with "u64 start; u64 size;". */
static inline int compare_ranges(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static inline void *find_range(void *items, size_t count, size_t item_size,
			       u64 address)
{
	size_t low = 0, high = count;
	u64 *range;

	while (low < high) {
		size_t middle = (low + high) / 2;

		range = items + middle * item_size;
		if (range[0] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	range = low ? items + (low - 1) * item_size : NULL;
	return range && address - range[0] < range[1] ? range : NULL;
}

/* The last range that starts at or below @address, if it reaches that far. */
#define array_find_range(array, address)                              \
	((typeof((array)->at))find_range((array)->at, (array)->count, \
					 sizeof(*(array)->at), address))

#endif

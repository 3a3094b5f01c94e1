/* SPDX-License-Identifier: MIT */
/* Sorted arrays, and ranges of addresses in them. */
#ifndef BASE_SORTED_H
#define BASE_SORTED_H

#include <string.h>

#include "lib/base/alloc.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define array_sort(array, compare)                               \
	((array)->count ? qsort((array)->at, (array)->count,     \
				sizeof(*(array)->at), compare) : \
			  (void)0)

/* Where @id is, or belongs, among sorted items that begin with "u32 id;". */
static inline size_t sorted_id_place(const void *items, size_t count,
				     size_t item_size, u32 id)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (*(const u32 *)(items + middle * item_size) < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static inline void *sorted_find_id(void *items, size_t count, size_t item_size,
				   u32 id)
{
	size_t place = sorted_id_place(items, count, item_size, id);

	if (place == count || *(u32 *)(items + place * item_size) != id)
		return NULL;
	return items + place * item_size;
}

static inline void *sorted_insert_id(void *items, size_t count,
				     size_t item_size, u32 id)
{
	size_t place = sorted_id_place(items, count, item_size, id);
	void *item = items + place * item_size;

	memmove(item + item_size, item, (count - place) * item_size);
	*(u32 *)memset(item, 0, item_size) = id;
	return item;
}

#define array_find_id(array, id)                                          \
	((typeof((array)->at))sorted_find_id((array)->at, (array)->count, \
					     sizeof(*(array)->at), id))

/* Returns a new item, which is all zeros but for @id. */
#define array_insert_id(array, id)                                            \
	(array_reserve(array, 1),                                             \
	 (typeof((array)->at))sorted_insert_id((array)->at, (array)->count++, \
					       sizeof(*(array)->at), id))

#define array_remove(array, item) \
	memmove(item, (item) + 1, \
		((array)->at + --(array)->count - (item)) * sizeof(*(item)))

/* A range is any item that begins with "u64 start; u64 size;". */
static inline int sorted_compare_ranges(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static inline void *sorted_find_range(void *items, size_t count,
				      size_t item_size, u64 address)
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
#define array_find_range(array, address)         \
	((typeof((array)->at))sorted_find_range( \
		(array)->at, (array)->count, sizeof(*(array)->at), address))

#endif

/* SPDX-License-Identifier: MIT */
/* Allocation that ends the program when memory runs out, and arrays on it. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdlib.h>
#include <string.h>

#include "lib/base/base.h"

/* Returns @allocation, or exits if it is NULL: must(strdup(name)). */
void *must(void *allocation) __attribute__((returns_nonnull));

#define new_zeroed(type, count) ((type *)must(calloc(count, sizeof(type))))

/* Returns a string to free. */
char *new_string(const char *format, ...) __printf(1, 2);

/* A growing array; all zeros is an empty one. */
#define ARRAY(type)              \
	struct {                 \
		type *at;        \
		size_t count;    \
		size_t capacity; \
	}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
	__attribute__((returns_nonnull));

/* The analyzer cannot know that an array with room in it is not NULL. */
#ifdef __clang_analyzer__
#define array_lacks(array, n) true
#else
#define array_lacks(array, n) ((array)->count + (n) > (array)->capacity)
#endif

/* Makes room for @n more items. */
#define array_reserve(array, n)                                                \
	(array_lacks(array, n) ?                                               \
		 (void)((array)->at = array_grow(                              \
				(array)->at, &(array)->capacity,               \
				(array)->count + (n), sizeof(*(array)->at))) : \
		 (void)0)

/* Returns the place of a new, uninitialized, last item. */
#define array_push(array) \
	(array_reserve(array, 1), &(array)->at[(array)->count++])

/* For an array of bytes. */
#define array_append(array, bytes, size)                    \
	(array_reserve(array, (size) + 1),                  \
	 memcpy((array)->at + (array)->count, bytes, size), \
	 (array)->count += (size))

#define array_for_each(item, array)                      \
	for (typeof((array)->at + 0) item = (array)->at; \
	     item && item < (array)->at + (array)->count; item++)

#endif

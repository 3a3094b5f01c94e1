/* SPDX-License-Identifier: MIT */
/*
 * Memory that is taken at the start, for items that are freed in the order in
 * which they were made.  An item that does not fit comes from the heap.
 */
#ifndef RTMOND_SINKS_ARENA_H
#define RTMOND_SINKS_ARENA_H

#include "lib/base/error.h"

/* All zeros is an arena in which nothing fits. */
struct arena {
	u8 *bytes;
	size_t size;
	size_t head; /* where the next item goes, unless it must wrap */
	size_t tail; /* the end of the last item that was freed */
	size_t items;
};

int arena_init(struct arena *arena, size_t size, struct error *err);
void arena_destroy(struct arena *arena);

bool arena_fits(const struct arena *arena, size_t size);
void *arena_alloc(struct arena *arena, size_t size);
/* @item must be the oldest, and @size the size that it was allocated with. */
void arena_free(struct arena *arena, void *item, size_t size);

#endif

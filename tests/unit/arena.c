// SPDX-License-Identifier: MIT
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "rtmond/sinks/arena.h"

#define ARENA_SIZE (64 * 1024UL)
#define LARGEST 5000
#define MOST_ITEMS 64

struct item {
	u8 *bytes;
	size_t size;
};

static void free_checked(struct arena *arena, const struct item *item, u8 fill)
{
	cr_assert(item->bytes[0] == fill &&
		  !memcmp(item->bytes, item->bytes + 1, item->size - 1));
	arena_free(arena, item->bytes, item->size);
}

/* Wrapping wastes less than an item, and so does the gap before the tail. */
Test(arena, items_never_overlap_and_spill_only_when_it_is_full)
{
	unsigned int seed = 1, first = 0, next = 0, spilled = 0;
	struct item items[MOST_ITEMS];
	struct arena arena;
	size_t live = 0;

	cr_assert_eq(arena_init(&arena, ARENA_SIZE, &(struct error){}), 0);
	for (int step = 0; step < 200000 || first < next; step++) {
		struct item *item = &items[next % MOST_ITEMS];

		if (first < next && (step >= 200000 || rand_r(&seed) % 2 ||
				     next - first == MOST_ITEMS)) {
			item = &items[first % MOST_ITEMS];
			live -= item->size;
			free_checked(&arena, item, first++);
			continue;
		}
		item->size = 1 + rand_r(&seed) % LARGEST;
		if (!arena_fits(&arena, item->size)) {
			cr_assert_gt(live, ARENA_SIZE - 3UL * LARGEST);
			spilled++;
		}
		item->bytes = arena_alloc(&arena, item->size);
		memset(item->bytes, (u8)next++, item->size);
		live += item->size;
	}
	cr_assert_gt(spilled, 0);
	cr_assert(arena_fits(&arena, ARENA_SIZE));
	arena_destroy(&arena);
}

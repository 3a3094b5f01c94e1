// SPDX-License-Identifier: MIT
#include "lib/base/map.h"

#include <string.h>

#define FIRST_SIZE 64

static void grow(struct map *map)
{
	struct map old = *map;

	map->size = MAX(2 * old.size, FIRST_SIZE);
	map->slots = new_zeroed(struct map_slot, map->size);
	for (size_t i = 0; i < old.size; i++)
		if (old.slots[i].used)
			*map_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void map_put(struct map *map, u64 key, u32 value)
{
	struct map_slot *slot;

	if (2 * map->count >= map->size)
		grow(map);
	slot = map_slot(map, key);
	map->count += !slot->used;
	*slot = (struct map_slot){ key, value, true };
}

void map_clear(struct map *map)
{
	if (map->size)
		memset(map->slots, 0, map->size * sizeof(*map->slots));
	map->count = 0;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}

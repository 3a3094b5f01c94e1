/* SPDX-License-Identifier: MIT */
/* A hash table from numbers to ids, inline because each event looks in one. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "lib/base/alloc.h"

#define MAP_NONE UINT32_MAX

struct map_slot {
	u64 key;
	u32 value;
	bool used;
};

/* All zeros is an empty one. */
struct map {
	struct map_slot *slots;
	size_t size; /* a power of two */
	size_t count;
};

static inline struct map_slot *map_slot(const struct map *map, u64 key)
{
	const u64 golden_ratio = 0x9e3779b97f4a7c15;
	size_t at = key * golden_ratio >> (__builtin_clzll(map->size) + 1);

	while (map->slots[at].key != key && map->slots[at].used)
		at = (at + 1) & (map->size - 1);
	return &map->slots[at];
}

static inline u32 map_get(const struct map *map, u64 key)
{
	const struct map_slot *slot = map->size ? map_slot(map, key) : NULL;

	return slot && slot->used ? slot->value : MAP_NONE;
}

/* Putting MAP_NONE removes a key. */
void map_put(struct map *map, u64 key, u32 value);
void map_clear(struct map *map);
void map_free(struct map *map);

#endif

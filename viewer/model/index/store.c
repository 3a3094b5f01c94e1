// SPDX-License-Identifier: MIT
#include "viewer/model/index/store.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/io.h"

#define WRITE_SIZE (256 * 1024UL)
/* A fault maps this much of a cached file. */
#define REGION_SIZE (64 * 1024UL)
#define RESIDENT_LIMIT (128UL * 1024 * 1024 / REGION_SIZE)

void store_init(struct store *store, int fd, u64 size)
{
	*store = (struct store){ .fd = fd, .size = size };
}

void store_free(struct store *store)
{
	if (store->map)
		munmap(store->map, store->map_size);
	close(store->fd);
	free(store->pending.at);
	free(store->resident.at);
}

static void write_pending(struct store *store)
{
	if (!store->error && store->pending.count)
		store->error = write_all(store->fd, store->pending.at,
					 store->pending.count);
	store->size += store->pending.count;
	store->pending.count = 0;
}

u64 store_append(struct store *store, const void *bytes, size_t size)
{
	size_t padded = roundup(size, sizeof(u64));
	u64 offset = store->size + store->pending.count;

	if (!size)
		return offset;
	array_reserve(&store->pending, padded);
	memset(mempcpy(store->pending.at + store->pending.count, bytes, size),
	       0, padded - size);
	store->pending.count += padded;
	if (store->pending.count >= WRITE_SIZE)
		write_pending(store);
	return offset;
}

static void forget_residents(struct store *store)
{
	memset(store->resident.at, 0, store->resident.count);
	store->resident_count = 0;
}

int store_publish(struct store *store)
{
	size_t map_size =
		roundup(2 * (store->size + store->pending.count), REGION_SIZE);
	void *map;

	write_pending(store);
	if (store->error || store->size <= store->map_size)
		return store->error;
	map = mmap(NULL, map_size, PROT_READ, MAP_SHARED, store->fd, 0);
	if (map == MAP_FAILED)
		return store->error = -errno;
	if (store->map)
		munmap(store->map, store->map_size);
	store->map = map;
	store->map_size = map_size;
	store->resident.count = 0;
	array_reserve(&store->resident, map_size / REGION_SIZE + 1);
	store->resident.count = map_size / REGION_SIZE + 1;
	forget_residents(store);
	return 0;
}

/* Pages that were let go come back by themselves, so pointers stay good. */
const void *store_at(struct store *store, u64 offset, size_t size)
{
	if (unlikely(store->resident_count > RESIDENT_LIMIT)) {
		madvise(store->map, store->map_size, MADV_DONTNEED);
		forget_residents(store);
	}
	for (size_t region = offset / REGION_SIZE;
	     region <= (offset + size) / REGION_SIZE; region++) {
		store->resident_count += !store->resident.at[region];
		store->resident.at[region] = true;
	}
	return store->map + offset;
}

/* SPDX-License-Identifier: MIT */
/*
 * The file that holds an index, so that memory need not.  It is read a block at a
 * time, as it is needed, and no byte is used before its block's sum is checked.
 * What the disk has no room for stays in memory.
 *
 *	blocks | a u32 sum for each block | u64 count of blocks | u64 seal
 */
#ifndef INDEX_STORE_H
#define INDEX_STORE_H

#include "lib/base/alloc.h"

#define STORE_BLOCK 4096UL

struct store {
	int fd; /* or -1 */
	u64 headroom;
	int disk_error; /* why the file takes no more, or 0 */
	u64 memory_limit; /* on @pending, from then on */
	bool damaged; /* a block was not as it was written */
	ARRAY(u32) sums; /* one for each block in the file */
	ARRAY(u8) pending; /* what follows those blocks */

	u64 readable; /* the size at the last store_publish() */
	u8 *map; /* has each block that is loaded, at its offset */
	ARRAY(bool) loaded; /* for each block of the map */
	size_t loaded_count;
};

/* Takes over @fd, which is an empty file, or a negative errno for none. */
void store_init(struct store *store, int fd);
/* Takes over @fd.  False, with nothing to free, unless it was sealed with @key. */
bool store_reopen(struct store *store, int fd, u64 key);
void store_free(struct store *store);

/* Returns where the bytes will be, which is aligned for any of our types. */
u64 store_append(struct store *store, const void *bytes, size_t size);
/* Lets all that was appended be read.  It moves what store_at() gave. */
int store_publish(struct store *store);
/* Ends the last block with @tail.  True if the file then has everything. */
bool store_seal(struct store *store, const void *tail, size_t size, u64 key);

/* Lets go of memory, if much is in use.  That ends what store_at() gave. */
void store_trim(struct store *store);

bool store_load(struct store *store, u64 offset, size_t size);

/* NULL if the store is damaged.  @size is the most that the caller will read. */
static inline const void *store_at(struct store *store, u64 offset, size_t size)
{
	u64 block = offset / STORE_BLOCK;

	if (likely(offset % STORE_BLOCK + size <= STORE_BLOCK &&
		   block < store->loaded.count && store->loaded.at[block]) ||
	    store_load(store, offset, size))
		return store->map + offset;
	return NULL;
}

#endif

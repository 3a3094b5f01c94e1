/* SPDX-License-Identifier: MIT */
/*
 * The file that holds an index, so that memory need not.  It is read a block at a
 * time, as it is needed, and no byte is used before its block's checksum is
 * verified.  What the disk has no room for stays in memory.
 *
 *	blocks | a u32 checksum for each block | u64 count of blocks | u64 seal
 */
#ifndef INDEX_STORE_H
#define INDEX_STORE_H

#include "lib/base/alloc.h"

#define STORE_BLOCK 4096UL

struct store {
	int fd; /* or -1 */
	u64 headroom;
	int disk_error; /* the error that stopped writes to the file, or 0 */
	u64 memory_limit; /* on @pending, after a @disk_error */
	bool damaged; /* a block was not as it was written */
	ARRAY(u32) sums; /* a checksum for each block in the file */
	ARRAY(u8) pending; /* the bytes after the file's last block */

	u64 readable; /* the size at the last store_publish() */
	u8 *map; /* holds each loaded block at its offset */
	ARRAY(bool) loaded; /* for each block of the map */
	size_t loaded_count;
};

/* Takes over @fd, which is an empty file, or a negative errno for none. */
void store_init(struct store *store, int fd);
/*
 * Takes over @fd.  Returns false, with nothing left to free, unless the file was
 * sealed with @key.
 */
bool store_reopen(struct store *store, int fd, u64 key);
void store_free(struct store *store);

/* Returns the offset of the bytes, which is aligned for any of our types. */
u64 store_append(struct store *store, const void *bytes, size_t size);
/* Makes all that was appended readable, and invalidates store_at()'s pointers. */
int store_publish(struct store *store);
/* Ends the last block with @tail.  Returns true if the file then has everything. */
bool store_seal(struct store *store, const void *tail, size_t size, u64 key);

/* Frees the loaded blocks if they are many, and invalidates store_at()'s pointers. */
void store_trim(struct store *store);

bool store_load(struct store *store, u64 offset, size_t size);

/* Returns NULL if the store is damaged.  The caller may read up to @size bytes. */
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

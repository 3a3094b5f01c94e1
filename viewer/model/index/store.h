/* SPDX-License-Identifier: MIT */
/* The file that holds an index, so that memory need not. */
#ifndef INDEX_STORE_H
#define INDEX_STORE_H

#include "lib/base/alloc.h"

struct store {
	int fd;
	int error; /* of the first write that failed */
	u64 size; /* in the file */
	ARRAY(u8) pending;
	u8 *map;
	size_t map_size;
	ARRAY(bool) resident; /* for each region of the map */
	size_t resident_count;
};

/* Takes over @fd, which has @size bytes. */
void store_init(struct store *store, int fd, u64 size);
void store_free(struct store *store);

/* Returns where the bytes will be, which is aligned for any of our types. */
u64 store_append(struct store *store, const void *bytes, size_t size);
/* Lets all that was appended be read.  It moves what store_at() gave. */
int store_publish(struct store *store);

/* @size is how much the caller will read. */
const void *store_at(struct store *store, u64 offset, size_t size);

#endif

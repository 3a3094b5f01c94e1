/* SPDX-License-Identifier: MIT */
/* What each process had mapped, at any time in the log. */
#ifndef SYMBOLS_ADDRESS_SPACES_H
#define SYMBOLS_ADDRESS_SPACES_H

#include "lib/log/run.h"

struct object;

struct region {
	u64 start;
	u64 size;
	u64 offset; /* of @start in the file */
	struct object *object;
};

struct mapping_gap {
	s64 from;
	s64 to;
};

/* A zeroed struct is valid and empty.  Additions may come in any order of time. */
struct address_spaces {
	void *processes;
	ARRAY(struct mapping_gap) gaps;
};

void address_spaces_map(struct address_spaces *spaces, u32 pid, s64 ns,
			const struct region *region);
/* @pid starts afresh, with what @parent has then, or with nothing if NO_TID. */
void address_spaces_begin(struct address_spaces *spaces, u32 pid, s64 ns,
			  u32 parent);
/* Notes a gap: any process's mappings may have changed between these times. */
void address_spaces_forget(struct address_spaces *spaces, s64 from, s64 to);

/*
 * Returns the region that has @address, or NULL if none is known.  The region
 * lasts until the next addition.
 */
const struct region *address_spaces_find(struct address_spaces *spaces, u32 pid,
					 s64 ns, u64 address);
/* Returns, in the same way, the nearest region that starts below @address. */
const struct region *address_spaces_find_below(struct address_spaces *spaces,
					       u32 pid, s64 ns, u64 address);
void address_spaces_free(struct address_spaces *spaces);

#endif

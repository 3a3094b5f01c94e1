/* SPDX-License-Identifier: MIT */
/* What each process had mapped, at any time in the log. */
#ifndef SYMBOLS_SPACES_H
#define SYMBOLS_SPACES_H

#include "lib/log/run.h"

struct object;

struct region {
	u64 start;
	u64 size;
	u64 offset; /* of @start in the file */
	struct object *object;
};

struct blackout {
	s64 from;
	s64 to;
};

/* All zeros is an empty one.  Additions may come in any order of time. */
struct spaces {
	void *processes;
	ARRAY(struct blackout) blackouts;
};

void spaces_map(struct spaces *spaces, u32 pid, s64 ns,
		const struct region *region);
/* @pid starts afresh, with what @parent has then, or with nothing if NO_TID. */
void spaces_begin(struct spaces *spaces, u32 pid, s64 ns, u32 parent);
/* Any process may have changed between these times. */
void spaces_forget(struct spaces *spaces, s64 from, s64 to);

/* NULL if nothing is known there.  Good until the next addition. */
const struct region *spaces_find(struct spaces *spaces, u32 pid, s64 ns,
				 u64 address);
/* The same for the nearest region that starts below @address. */
const struct region *spaces_find_below(struct spaces *spaces, u32 pid, s64 ns,
				       u64 address);
void spaces_free(struct spaces *spaces);

#endif

/* SPDX-License-Identifier: MIT */
/* Finds the calls in a copied stack, by libdw and the files' unwind tables. */
#ifndef SYMBOLS_UNWIND_H
#define SYMBOLS_UNWIND_H

#include "viewer/symbols/objects.h"
#include "viewer/symbols/spaces.h"
#include "viewer/symbols/stacks.h"

struct unwinder;

struct unwound {
	u64 address;
	bool is_return; /* not so for the first, nor one that a signal stopped */
};

struct unwinder *unwinder_new(struct objects *objects, struct spaces *spaces,
			      const struct stacks *stacks);
void unwinder_free(struct unwinder *unwinder);

/* Gives at least one frame, and stops at code whose file is not at hand. */
size_t unwind(struct unwinder *unwinder, u32 pid, s64 ns,
	      const struct rec_stack_copy *copy, struct unwound *frames,
	      size_t max);

#endif

/* SPDX-License-Identifier: MIT */
/* The log's STACK, STACK_COPY and STACK_BLOCK notes, by number. */
#ifndef SYMBOLS_STACKS_H
#define SYMBOLS_STACKS_H

#include "lib/log/reader.h"

struct stack_entry {
	u32 number;
	size_t offset;
};

/* A zeroed struct stacks is valid and empty. */
struct stacks {
	ARRAY(struct stack_entry) entries;
	ARRAY(u8) notes;
};

void stacks_add(struct stacks *stacks, const void *note, size_t size);
/*
 * Returns note @number, or NULL unless it is of kind @id.  The note lasts until
 * the next addition.
 */
const void *stacks_find(const struct stacks *stacks, u8 id, u32 number);
/* Returns false if any of the bytes is outside @copy. */
bool stacks_read(const struct stacks *stacks, const struct rec_stack_copy *copy,
		 u64 address, void *to, size_t size);
void stacks_free(struct stacks *stacks);

#endif

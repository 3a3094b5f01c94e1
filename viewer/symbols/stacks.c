// SPDX-License-Identifier: MIT
#include "viewer/symbols/stacks.h"

#include "lib/base/sorted.h"

void stacks_add(struct stacks *stacks, const void *note, size_t size)
{
	/* All three kinds of note begin with their number, and come in its order. */
	u32 number = ((const struct rec_stack *)note)->stack;
	size_t count = stacks->entries.count;

	if (count && stacks->entries.at[count - 1].number >= number)
		return;
	*array_push(&stacks->entries) =
		(struct stack_entry){ number, stacks->notes.count };
	array_reserve(&stacks->notes, size);
	memcpy(stacks->notes.at + stacks->notes.count, note, size);
	stacks->notes.count += size;
}

static int compare_entries(const void *a, const void *b)
{
	const struct stack_entry *left = a, *right = b;

	return COMPARE(left->number, right->number);
}

const void *stacks_find(const struct stacks *stacks, u8 id, u32 number)
{
	const struct stack_entry *entry, key = { .number = number };

	if (!stacks->entries.count)
		return NULL;
	entry = bsearch(&key, stacks->entries.at, stacks->entries.count,
			sizeof(key), compare_entries);
	if (!entry || stacks->notes.at[entry->offset] != id)
		return NULL;
	return stacks->notes.at + entry->offset;
}

bool stacks_read(const struct stacks *stacks, const struct rec_stack_copy *copy,
		 u64 address, void *to, size_t size)
{
	u64 skip = address - copy->address;
	u32 number;

	for (size_t at = 0; size && at + sizeof(number) <= copy->blocks_size;
	     at += sizeof(number)) {
		const struct rec_stack_block *block;
		size_t part;

		memcpy(&number, copy->blocks + at, sizeof(number));
		block = stacks_find(stacks, EV_STACK_BLOCK, number);
		if (!block)
			return false;
		if (skip >= block->bytes_size) {
			skip -= block->bytes_size;
			continue;
		}
		part = MIN(size, block->bytes_size - skip);
		to = mempcpy(to, block->bytes + skip, part);
		size -= part;
		skip = 0;
	}
	return !size;
}

void stacks_free(struct stacks *stacks)
{
	free(stacks->entries.at);
	free(stacks->notes.at);
}

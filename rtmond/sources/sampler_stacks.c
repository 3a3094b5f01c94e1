// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_stacks.h"

#include <search.h>
#include <xxhash.h>

/*
 * Copies are cut at multiples of this address.  The outer frames seldom change,
 * so most blocks are the same from one sample to the next.
 */
#define BLOCK_SIZE 256
#define MAX_BLOCKS ((UINT16_MAX + 1) / BLOCK_SIZE + 1)
/*
 * This many take about 16 MB.  Past it all are forgotten, and may be written
 * again.
 */
#define MAX_KNOWN (1 << 18)

struct known_stack {
	XXH128_hash_t hash;
	u32 number;
};

/*
 * Takes back the note just added if it has been written before, and returns
 * its number either way.  @undo is the builder as it was before the note.
 */
static u32 keep_if_new(struct stack_store *store, struct run_builder undo,
		       void *note)
{
	u8 *end = store->notes.bytes.at + store->notes.bytes.count;
	u8 *body = note + sizeof(struct rec_head);
	struct known_stack key = { XXH3_128bits_withSeed(body, end - body,
							 *(u8 *)note),
				   store->next_number };
	struct known_stack **node =
		must(tsearch(&key, &store->known, XXH128_cmp));

	if (*node != &key) {
		store->notes.bytes.count = undo.bytes.count;
		store->notes.last = undo.last;
		return (*node)->number;
	}
	*node = new_zeroed(struct known_stack, 1);
	**node = key;
	store->known_count++;
	/* All three kinds begin with their number. */
	memcpy(body, &key.number, sizeof(key.number));
	return store->next_number++;
}

static u32 add_block(struct stack_store *store, const void *bytes, size_t size,
		     u64 clock)
{
	struct run_builder undo = store->notes;

	return keep_if_new(store, undo,
			   run_add_tail(&store->notes, EV_STACK_BLOCK, clock,
					bytes, size));
}

static u32 add_copy(struct stack_store *store,
		    const struct decoded_sample *sample, u64 clock)
{
	u32 registers = add_block(store, sample->registers,
				  sample->register_count * sizeof(u64), clock);
	struct rec_stack_copy *note;
	struct run_builder undo;
	u32 blocks[MAX_BLOCKS];
	size_t count = 0;

	for (size_t at = 0, size; at < sample->copy_size; at += size) {
		size = MIN(sample->copy_size - at,
			   BLOCK_SIZE - (sample->sp + at) % BLOCK_SIZE);
		blocks[count++] =
			add_block(store, sample->copy + at, size, clock);
	}
	undo = store->notes;
	note = run_add_tail(&store->notes, EV_STACK_COPY, clock, blocks,
			    count * sizeof(*blocks));
	note->machine = sample->machine;
	note->pc = sample->pc;
	note->address = sample->sp;
	note->registers = registers;
	return keep_if_new(store, undo, note);
}

static void forget(struct stack_store *store)
{
	tdestroy(store->known, free);
	store->known = NULL;
	store->known_count = 0;
}

u32 stack_store_add(struct stack_store *store,
		    const struct decoded_sample *sample, u64 clock)
{
	struct run_builder undo;
	struct rec_stack *note;
	u32 copy = UNKNOWN_32;

	if (!sample->frame_count && !sample->machine)
		return UNKNOWN_32;
	if (store->known_count >= MAX_KNOWN)
		forget(store);
	if (sample->machine)
		copy = add_copy(store, sample, clock);
	undo = store->notes;
	note = run_add_tail(&store->notes, EV_STACK, clock, sample->frames,
			    sample->frame_count * sizeof(u64));
	note->kernel_frames = sample->kernel_frames;
	note->copy = copy;
	return keep_if_new(store, undo, note);
}

void stack_store_set_era(struct stack_store *store, unsigned int era)
{
	if (era != store->era)
		forget(store);
	store->era = era;
}

void stack_store_free(struct stack_store *store)
{
	forget(store);
	run_free(&store->notes);
}

// SPDX-License-Identifier: MIT
/*
 * A cycle is packed as a row of words.  Only those that differ from its loop's last
 * cycle in the block are written, each as a difference in as few bytes as it needs.
 */
#include "lib/cycles/cycle_store.h"

#include <errno.h>
#include <unistd.h>

#include "lib/base/io.h"

#define BLOCK_BYTES (64 << 10)
#define BLOCKS_IN_MEMORY 32
/* Loops whose numbers collide here only pack less well. */
#define RECENT_LOOPS 64
#define NUMBER_BYTES 10

struct stored_cycle {
	struct cycle cycle; /* its other times count from its release */
	u32 loop;
	u32 restarts;
};

#define WORDS (sizeof(struct stored_cycle) / sizeof(u64))
#define MOST_BYTES ((WORDS + 2) * NUMBER_BYTES)

union stored_words {
	struct stored_cycle stored;
	u64 words[WORDS];
};

_Static_assert(WORDS <= 64, "A mask has a bit for each word.");

struct block {
	struct interval time;
	u8 *bytes; /* NULL once it is in the file */
	off_t offset;
	size_t size;
};

struct cycle_store {
	ARRAY(struct block) blocks; /* the last is being filled */
	union stored_words recent[RECENT_LOOPS];
	int fd; /* or -1 */
	off_t file_size;
	int failure; /* a negative errno, or 0 */
	struct error error;
};

static u8 *put_number(u8 *at, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = number | 0x80;
	*at++ = number;
	return at;
}

static u64 get_number(const u8 **at)
{
	u64 number = 0;

	for (unsigned int shift = 0;; shift += 7) {
		u8 byte = *(*at)++;

		number |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

static void begin_block(struct cycle_store *store)
{
	*array_push(&store->blocks) = (struct block){
		{ END_OF_TIME, 0 },
		must(malloc(BLOCK_BYTES)),
	};
	memset(store->recent, 0, sizeof(store->recent));
}

struct cycle_store *cycle_store_new(void)
{
	struct cycle_store *store = new_zeroed(struct cycle_store, 1);

	store->fd = -1;
	begin_block(store);
	return store;
}

void cycle_store_free(struct cycle_store *store)
{
	if (!store)
		return;
	array_for_each(block, &store->blocks)
		free(block->bytes);
	free(store->blocks.at);
	if (store->fd >= 0)
		close(store->fd);
	free(store);
}

static int write_block(struct cycle_store *store, struct block *block)
{
	int ret;

	if (store->fd < 0)
		store->fd = io_scratch_file(&store->error);
	if (store->fd < 0)
		return store->fd;
	ret = io_write_all(store->fd, block->bytes, block->size);
	if (ret < 0)
		return error_set(
			&store->error, ret,
			"cannot keep the log's cycles in %s: %s; set TMPDIR to a directory with more room",
			io_scratch_directory(), strerror(-ret));
	free(block->bytes);
	block->bytes = NULL;
	block->offset = store->file_size;
	store->file_size += (off_t)block->size;
	return 0;
}

static void shift_times(struct cycle *cycle, s64 ns)
{
	cycle->started_ns += ns;
	cycle->to_ns += ns;
	cycle->latest_ns += ns;
}

static u8 *pack(u8 *at, union stored_words *recent,
		const union stored_words *next)
{
	u64 mask = 0;

	for (size_t i = 0; i < WORDS; i++)
		mask |= (u64)(next->words[i] != recent->words[i]) << i;
	at = put_number(at, mask);
	for (; mask; mask &= mask - 1) {
		unsigned int i = __builtin_ctzll(mask);
		u64 change = next->words[i] - recent->words[i];

		/* The sign goes into the lowest bit, so that a small fall is short too. */
		at = put_number(at, change << 1 ^ -(change >> 63));
		recent->words[i] = next->words[i];
	}
	return at;
}

static void unpack(const u8 **at, union stored_words *recent)
{
	for (u64 mask = get_number(at); mask; mask &= mask - 1) {
		u64 change = get_number(at);

		recent->words[__builtin_ctzll(mask)] += change >> 1 ^
							-(change & 1);
	}
}

void cycle_store_add(struct cycle_store *store, const struct loop_info *loop,
		     const struct cycle *cycle)
{
	struct block *block = &store->blocks.at[store->blocks.count - 1];
	union stored_words next = { { *cycle, loop->number, loop->restarts } };
	u8 slot = loop->number % RECENT_LOOPS, *at = block->bytes + block->size;

	if (unlikely(store->failure))
		return;
	shift_times(&next.stored.cycle, -cycle->from_ns);
	*at++ = slot;
	block->size = pack(at, &store->recent[slot], &next) - block->bytes;
	block->time.from_ns = MIN(block->time.from_ns, cycle->from_ns);
	block->time.to_ns = MAX(block->time.to_ns, cycle->to_ns);
	if (likely(block->size + MOST_BYTES <= BLOCK_BYTES))
		return;
	if (store->blocks.count > BLOCKS_IN_MEMORY)
		store->failure = write_block(store, block);
	begin_block(store);
}

static void read_block(const u8 *at, size_t size, struct interval time,
		       stored_cycle_fn *take, void *arg)
{
	union stored_words recent[RECENT_LOOPS] = {};

	for (const u8 *end = at + size; at < end;) {
		union stored_words *words = &recent[*at++];
		struct cycle cycle;

		unpack(&at, words);
		cycle = words->stored.cycle;
		shift_times(&cycle, cycle.from_ns);
		if (cycle.to_ns >= time.from_ns && cycle.from_ns <= time.to_ns)
			take(arg, words->stored.loop, words->stored.restarts,
			     &cycle);
	}
}

int cycle_store_read(struct cycle_store *store, struct interval time,
		     stored_cycle_fn *take, void *arg, struct error *err)
{
	u8 bytes[BLOCK_BYTES];

	if (store->failure)
		return error_set(err, store->failure, "%s", store->error.text);
	array_for_each(block, &store->blocks) {
		if (block->time.to_ns < time.from_ns ||
		    block->time.from_ns > time.to_ns)
			continue;
		if (!block->bytes && pread(store->fd, bytes, block->size,
					   block->offset) != block->size)
			return error_set(
				err, -EIO,
				"cannot read the log's cycles back from %s",
				io_scratch_directory());
		read_block(block->bytes ?: bytes, block->size, time, take, arg);
	}
	return 0;
}

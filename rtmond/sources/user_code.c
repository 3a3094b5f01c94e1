// SPDX-License-Identifier: MIT
/*
 * Notes where a program's code is mapped: from its pool, which outlives it, and
 * from /proc when an event comes from anywhere else.
 */

#include "rtmond/sources/mapping_note.h"
#include "rtmond/sources/user_pool.h"

#define CODE_RANGE_LIMIT 4096
#define FIRST_SCAN_PAUSE_NS NSEC_PER_MSEC

void pool_find_code(struct pool *pool, u64 address)
{
	if (pool->code_missed)
		return;
	array_for_each(range, &pool->code) {
		if (address - range->start < range->size) {
			pool->last_code = *range;
			return;
		}
	}
	pool->code_missed = true;
}

/* With no kernel source, only a new pool tells of an exec or a reused pid. */
static void note_space(struct pool *pool, u64 clock)
{
	const struct recording_config *config = pool->source->recording->config;
	struct rec_space *space;

	if (config->kernel || config->classes & BIT(CLASS_PROFILE))
		return;
	space = run_add(&pool->notes, EV_SPACE, clock);
	space->pid = pool->pid;
	space->parent = UNKNOWN_32;
}

/*
 * Returns whether @mapping is new.  It is given the pool's pid, whatever it
 * says.
 */
static bool note_mapping(struct pool *pool, const struct rec_mapping *mapping,
			 u64 clock)
{
	struct code_range new = { mapping->start, mapping->size };
	u64 start = pool->source->recording->start[RTMON_CLOCK_MONOTONIC];
	struct rec_mapping *note;

	if (pool->pid == NO_TID || pool->code.count == CODE_RANGE_LIMIT ||
	    mapping->build_id_size > sizeof(mapping->build_id))
		return false;
	array_for_each(range, &pool->code)
		if (range->start == new.start && range->size == new.size)
			return false;

	clock = MIN(MAX(clock, start), clock_now(RTMON_CLOCK_MONOTONIC));
	if (!pool->code.count)
		note_space(pool, clock);
	*array_push(&pool->code) = new;
	note = run_add_tail(&pool->notes, EV_MAPPING, clock, mapping->path,
			    mapping->path_size);
	note->pid = pool->pid;
	note->start = mapping->start;
	note->size = mapping->size;
	note->offset = mapping->offset;
	note->build_id_size = mapping->build_id_size;
	memcpy(note->build_id, mapping->build_id, note->build_id_size);
	return true;
}

static bool note_mappings(struct pool *pool, const struct run *run)
{
	struct run_walker walker = { .clock = run->first };
	const void *at = run->records, *end = at + run->size;
	bool news = false;

	for (size_t size; at < end; at += size) {
		size = record_size(dictionary_builtin(), at, end - at);
		if (!size)
			break;
		run_step(&walker, at);
		if (*(const u8 *)at == EV_MAPPING)
			news |= note_mapping(pool, at, walker.clock);
	}
	return news;
}

void pool_read_mappings(struct pool *pool)
{
	u32 used = load_acquire(&pool->shared->notes_used);
	struct run run = {};
	void *copy;

	if (used <= pool->notes_read ||
	    used > MIN(pool->layout.notes_size, RUN_SIZE_TARGET))
		return;
	run.size = used - pool->notes_read;
	copy = memcpy(must(malloc(run.size)),
		      (void *)pool->shared + pool->layout.notes_offset +
			      pool->notes_read,
		      run.size);
	run.records = copy;
	note_mappings(pool, &run);
	pool->notes_read = used;
	free(copy);
}

/* Each look in vain doubles the pause, so made-up addresses cost us little. */
void pool_scan_mappings(struct pool *pool)
{
	u64 now = pool->now.on[RTMON_CLOCK_MONOTONIC];
	struct run_builder found = {};
	struct run run;

	if (now < pool->next_code_scan)
		return;
	/* Before the pool was made, the pid may have been another program's. */
	mapping_notes_from_proc(&found,
				MAX(pool->drained.on[RTMON_CLOCK_MONOTONIC],
				    pool->layout.made_ns),
				pool->pid);
	run = run_built(&found);
	/* Once the owner is gone, its pid may be another program's. */
	if (run.size && pool_owner_lives(pool) && note_mappings(pool, &run))
		pool->code_scan_pause = 0;
	else
		pool->code_scan_pause =
			2 * pool->code_scan_pause + FIRST_SCAN_PAUSE_NS;
	pool->next_code_scan = now + pool->code_scan_pause;
	pool->code_missed = false;
	run_free(&found);
}

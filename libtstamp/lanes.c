// SPDX-License-Identifier: MIT
/*
 * Hands out lanes and chunks.  A handler may leave any of this by longjmp, and
 * the process may die in it, so each step leaves the pool fit to read.
 */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "libtstamp/producer.h"

/* More than a thread can take, so that the dead never pile up. */
#define REAPS_PER_THREAD (2 * CLASSES_LOGGED * NESTING_LEVELS)

#define HELD UINT64_MAX

static void note_lane_used(struct pool_header *pool, u32 index)
{
	u32 used;

	do
		used = load_relaxed(&pool->lanes_used);
	while (used <= index &&
	       !compare_swap(&pool->lanes_used, used, index + 1));
}

/* A dead thread's lane keeps its class once it has a chunk. */
static bool claim_lane(struct pool_lane *lane, u8 class, pid_t tid)
{
	if (load_relaxed(&lane->owner) || !compare_swap(&lane->owner, 0, tid))
		return false;
	if (!lane->ticket || lane->class == class)
		return true;
	store_release(&lane->owner, 0);
	return false;
}

static struct pool_lane *take_lane(struct producer *producer, u8 class,
				   pid_t tid)
{
	if (load_relaxed(&producer->lanes_taken) == producer->lane_count)
		return NULL;
	for (u32 i = 0; i < producer->lane_count; i++) {
		struct pool_lane *lane = &producer->lanes[i];

		if (!claim_lane(lane, class, tid))
			continue;
		__atomic_fetch_add(&producer->lanes_taken, 1, __ATOMIC_RELAXED);
		store_relaxed(&lane->class, class);
		note_lane_used(producer->pool, i);
		return lane;
	}
	return NULL;
}

/*
 * Asking the kernel who is dead needs no hook at a thread's exit, which a signal
 * handler could not safely install.  A lane under the new thread's own tid was
 * left by an earlier holder of that tid.
 */
static void reap_lanes(struct producer *producer, pid_t tid, u32 count)
{
	u32 used = load_relaxed(&producer->pool->lanes_used);
	u32 at = __atomic_fetch_add(&producer->reap_cursor, count,
				    __ATOMIC_RELAXED);

	for (u32 i = 0; i < MIN(count, used); i++) {
		struct pool_lane *lane = &producer->lanes[(at + i) % used];
		pid_t owner = load_relaxed(&lane->owner);

		if (!owner ||
		    (owner != tid &&
		     !(tgkill(producer->pid, owner, 0) && errno == ESRCH)))
			continue;
		if (compare_swap(&lane->owner, owner, 0))
			__atomic_fetch_sub(&producer->lanes_taken, 1,
					   __ATOMIC_RELAXED);
	}
}

struct pool_lane *rtmon_lane_for_new_thread(struct producer *producer,
					    pid_t tid)
{
	struct pool_lane *lane;

	reap_lanes(producer, tid, REAPS_PER_THREAD);
	lane = take_lane(producer, CLASS_USER, tid);
	if (lane)
		return lane;
	reap_lanes(producer, tid, producer->lane_count);
	return take_lane(producer, CLASS_USER, tid);
}

static struct pool_chunk *chunk_of(const struct producer *producer, u64 ticket)
{
	return producer->chunks + ticket % producer->chunk_count * CHUNK_SIZE;
}

/* Returns the oldest chunk that may be reused, now held; or NULL. */
static struct pool_chunk *take_chunk(struct producer *producer, u64 *drawn)
{
	for (u32 i = 0; i < 2 * producer->chunk_count; i++) {
		u64 ticket = __atomic_add_fetch(&producer->pool->tickets, 1,
						__ATOMIC_RELAXED);
		struct pool_chunk *chunk = chunk_of(producer, ticket);
		u64 free_from = load_relaxed(&chunk->free_from);

		*drawn = ticket;
		if (free_from <= ticket &&
		    compare_swap(&chunk->free_from, free_from, HELD))
			return chunk;
	}
	return NULL;
}

/*
 * A quiet thread's chunk may fill just before its turn comes round.  It sits
 * that turn out, so that readers always have half a lap in which to copy it.
 */
static void release_chunk(const struct producer *producer,
			  struct pool_chunk *chunk, u64 latest_ticket)
{
	store_release(&chunk->free_from,
		      latest_ticket + producer->chunk_count / 2);
}

static struct pool_chunk *extend_lane(struct producer *producer,
				      struct pool_lane *lane,
				      struct pool_chunk *old,
				      enum rtmon_clock clock)
{
	u64 ticket;
	struct pool_chunk *chunk = take_chunk(producer, &ticket);

	if (!chunk)
		return NULL;
	store_relaxed(&chunk->ticket, 0);
	/* A reader that sees anything below also sees that its copy is bad. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	chunk->previous = lane->ticket;
	chunk->before = old ? old->before + POOL_FILL_EVENTS(old->fill) : 0;
	chunk->clock = clock;
	store_relaxed(&chunk->fill, 0);
	store_release(&chunk->ticket, ticket);
	store_release(&lane->ticket, ticket);
	if (old)
		release_chunk(producer, old, ticket);
	return chunk;
}

static void append_note(struct pool_chunk *chunk, const void *note, size_t size)
{
	memcpy(chunk->records + POOL_FILL_BYTES(chunk->fill), note, size);
	store_release(&chunk->fill, chunk->fill + size);
}

static void append_time(struct pool_chunk *chunk, u64 now)
{
	struct rec_time note = { .clock = now };

	record_stamp(&note, EV_TIME, now);
	append_note(chunk, &note, sizeof(note));
}

static void append_context(struct pool_chunk *chunk, u64 now)
{
	struct rec_context note = { .tid = rtmon_thread.tid,
				    .pid = rtmon_thread.producer->pid };

	record_stamp(&note, EV_CONTEXT, now);
	memcpy(note.comm, rtmon_thread.comm, sizeof(note.comm));
	append_note(chunk, &note, sizeof(note));
}

/* Readies @writer's chunk for @size bytes stamped @now. */
bool rtmon_writer_prepare(struct writer *writer, u8 class,
			  enum rtmon_clock clock, u64 now, size_t size)
{
	struct producer *producer = rtmon_thread.producer;
	struct pool_chunk *chunk = writer->chunk;

	writer->epoch = NO_EPOCH;
	barrier();
	if (!writer->lane)
		writer->lane = take_lane(producer, class, rtmon_thread.tid);
	if (!writer->lane)
		return false;
	if (!chunk && writer->lane->ticket)
		chunk = chunk_of(producer, writer->lane->ticket);

	size += sizeof(struct rec_time) + sizeof(struct rec_context);
	if (!chunk || chunk->clock != clock ||
	    POOL_FILL_BYTES(chunk->fill) + size > CHUNK_ROOM) {
		writer->chunk = NULL;
		barrier();
		chunk = extend_lane(producer, writer->lane, chunk, clock);
		if (!chunk)
			return false;
	}
	append_time(chunk, now);
	if (writer->chunk != chunk)
		append_context(chunk, now);
	barrier();
	writer->chunk = chunk;
	barrier();
	writer->epoch = record_epoch(now) | clock;
	return true;
}

// SPDX-License-Identifier: MIT
/* Copies what is new out of a pool while its program goes on overwriting it. */
#include "rtmond/sources/user_pool.h"

/* A lane's newest chunk is reused only if we sleep through half a lap. */
#define NEWEST_TRIES 8

#define COPIES_KEPT (32 << 20)

static const struct pool_lane *shared_lane(const struct pool *pool, u32 index)
{
	const struct pool_lane *lanes =
		(void *)pool->shared + pool->layout.lanes_offset;

	return &lanes[index];
}

static const struct pool_chunk *shared_chunk(const struct pool *pool,
					     u64 ticket)
{
	return (void *)pool->shared + pool->layout.chunks_offset +
	       ticket % pool->layout.chunk_count * pool->layout.chunk_size;
}

/* Appends a copy to @copies and returns it; or NULL if the chunk was reused. */
static const struct pool_chunk *copy_chunk(const struct pool *pool, u64 ticket,
					   struct chunk_copies *copies)
{
	const struct pool_chunk *chunk = shared_chunk(pool, ticket);
	u32 room = pool->layout.chunk_size - sizeof(*chunk), fill;
	struct pool_chunk *copy;

	if (load_acquire(&chunk->ticket) != ticket)
		return NULL;
	fill = load_acquire(&chunk->fill);
	/* Such a chunk's events are counted as lost. */
	if (POOL_FILL_BYTES(fill) > room)
		fill -= POOL_FILL_BYTES(fill);
	array_reserve(&copies->bytes, pool->layout.chunk_size);
	copy = memcpy(copies->bytes.at + copies->bytes.count, chunk,
		      sizeof(*chunk) + POOL_FILL_BYTES(fill));
	/* Pairs with the fence that follows the writer's clearing of the ticket. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (load_relaxed(&chunk->ticket) != ticket)
		return NULL;
	copy->ticket = ticket;
	copy->fill = fill;
	copies->bytes.count += pool->layout.chunk_size;
	return copy;
}

void chunk_copies_trim(struct chunk_copies *copies)
{
	if (copies->bytes.capacity <= COPIES_KEPT)
		return;
	free(copies->bytes.at);
	*copies = (struct chunk_copies){};
}

/* Returns NULL if the lane is empty or is of a class that we do not read. */
static const struct pool_chunk *copy_newest(struct pool *pool, u32 index,
					    struct chunk_copies *copies)
{
	const struct pool_lane *lane = shared_lane(pool, index);

	copies->bytes.count = 0;
	for (int i = 0; i < NEWEST_TRIES; i++) {
		u64 ticket = load_acquire(&lane->ticket);
		u8 class = load_relaxed(&lane->class);
		const struct pool_chunk *copy;

		if (!ticket || !pool_wants_class(pool, class))
			return NULL;
		pool->lanes.at[index].class = class;
		copy = copy_chunk(pool, ticket, copies);
		if (copy)
			return copy;
	}
	pool->corrupt = "its pool is corrupt: a lane has lost its chunk";
	return NULL;
}

/*
 * Goes from the newest chunk back, so that it meets an overwriting program once:
 * following it forwards would shred the lane into small losses.
 */
static void copy_older(const struct pool *pool, const struct lane_cursor *lane,
		       const struct pool_chunk *copy,
		       struct chunk_copies *copies)
{
	while (copy && copy->previous > lane->ticket &&
	       copy->previous < copy->ticket && copies->budget) {
		copies->budget--;
		copy = copy_chunk(pool, copy->previous, copies);
	}
	if (lane->ticket && (!copy || copy->ticket > lane->ticket))
		copy_chunk(pool, lane->ticket, copies);
}

static bool has_news(const struct pool *pool, u32 index)
{
	const struct lane_cursor *lane = &pool->lanes.at[index];
	u64 ticket = load_acquire(&shared_lane(pool, index)->ticket);

	return ticket != lane->ticket ||
	       (ticket &&
		load_relaxed(&shared_chunk(pool, ticket)->fill) != lane->fill);
}

static u64 events_so_far(const struct pool_chunk *newest)
{
	return newest->before + POOL_FILL_EVENTS(newest->fill);
}

static void drain_lane(struct pool *pool, u32 index,
		       struct chunk_copies *copies)
{
	const struct pool_chunk *newest = copy_newest(pool, index, copies);
	enum rtmon_clock clock = pool->source->recording->clock;
	struct lane_cursor *lane = &pool->lanes.at[index];
	u64 produced, lost = pool->lost;

	if (!newest)
		return;
	produced = events_so_far(newest);
	/* The pool must be let go, and there is nowhere to put its events. */
	if (pool->source->recording->held_up)
		copies->bytes.count = 0;
	else
		copy_older(pool, lane, newest, copies);
	pool_read_clocks(pool);
	for (size_t at = copies->bytes.count; at && !pool->corrupt;) {
		at -= pool->layout.chunk_size;
		lane_read_chunk(pool, lane, (void *)copies->bytes.at + at);
	}
	lane_account_up_to(pool, lane, produced, clock, pool->now.on[clock]);
	if (pool->source->recording->held_up)
		pool->discarded += pool->lost - lost;
}

static void add_new_lanes(struct pool *pool)
{
	u32 used = load_acquire(&pool->shared->lanes_used);

	while (pool->lanes.count < MIN(used, pool->layout.lane_count))
		*array_push(&pool->lanes) =
			(struct lane_cursor){ .claimed_tid = NO_TID };
}

static u64 refusals_so_far(const struct pool *pool)
{
	u64 dropped = 0;

	for (int class = 0; class < POOL_CLASSES; class ++)
		if (pool_wants_class(pool, class))
			dropped += load_acquire(&pool->shared->dropped[class]);
	return dropped;
}

static void count_refusals(struct pool *pool)
{
	u64 count = refusals_so_far(pool) - pool->dropped_seen, restored;
	enum rtmon_clock clock = pool->source->recording->clock;

	if (!count)
		return;
	pool->dropped_seen += count;
	pool_restore_refused_triggers(pool, false);
	restored = MIN(count, pool->refusals_restored);
	pool->refusals_restored -= restored;
	if (count == restored)
		return;
	pool_read_clocks(pool);
	pool_write_loss(pool, count - restored, clock, pool->drained.on[clock],
			pool->now.on[clock]);
	if (!pool->corrupt)
		pool->refused += count - restored;
}

void pool_claimed_name(struct pool *pool, struct chunk_copies *copies,
		       char name[RECORD_COMM_SIZE])
{
	const struct pool_chunk *newest = NULL;
	struct run run = {};

	add_new_lanes(pool);
	for (u32 i = 0; i < pool->lanes.count && !newest; i++)
		newest = copy_newest(pool, i, copies);
	memset(name, 0, RECORD_COMM_SIZE);
	if (!newest)
		return;
	run.records = newest->records;
	run.size = POOL_FILL_BYTES(newest->fill);
	for_each_record(place, &(struct origin){}, &run)
		if (record_id(place.record) == EV_CONTEXT)
			memcpy(name,
			       ((const struct rec_context *)place.record)->comm,
			       RECORD_COMM_SIZE - 1);
}

void pool_skip_history(struct pool *pool, struct chunk_copies *copies)
{
	pool->tickets_seen = load_relaxed(&pool->shared->tickets);
	pool->dropped_seen = refusals_so_far(pool);
	if (pool->dropped_seen)
		pool_restore_refused_triggers(pool, true);
	add_new_lanes(pool);
	for (u32 i = 0; i < pool->lanes.count; i++) {
		const struct pool_chunk *newest = copy_newest(pool, i, copies);
		struct lane_cursor *lane = &pool->lanes.at[i];

		lane->may_straddle = true;
		if (!newest)
			continue;
		lane->accounted = events_so_far(newest);
		lane_read_chunk(pool, lane, newest);
	}
}

unsigned int pool_drain(struct pool *pool, struct chunk_copies *copies)
{
	/* The program may refill the pool while we go from lane to lane. */
	size_t budget = 4UL * pool->layout.chunk_count;
	u64 tickets = load_relaxed(&pool->shared->tickets);
	struct moment began;

	pool_read_clocks(pool);
	began = pool->now;
	copies->budget = budget;
	pool->aliases_fresh = false;
	pool->lookups = 0;
	if (!pool->source->recording->held_up)
		pool_read_mappings(pool);
	add_new_lanes(pool);
	for (u32 i = 0; i < pool->lanes.count && !pool->corrupt; i++)
		if (has_news(pool, i))
			drain_lane(pool, i, copies);
	count_refusals(pool);
	if (pool->code_missed)
		pool_scan_mappings(pool);
	pool->drained = began;
	pool->most_tickets =
		MAX(pool->most_tickets,
		    load_relaxed(&pool->shared->tickets) - pool->tickets_seen);
	pool->tickets_seen = tickets;
	return MIN((budget - copies->budget) * 100 / pool->layout.chunk_count,
		   100);
}

void pool_flush(struct pool *pool)
{
	array_for_each(lane, &pool->lanes) {
		/* A lane that has gone quiet gives its buffer back. */
		if (!lane->run.bytes.count)
			run_free(&lane->run);
		lane_write_run(pool, lane);
	}
	if (pool->notes.bytes.count)
		recording_write_notes(pool->source->recording,
				      RTMON_CLOCK_MONOTONIC, &pool->notes);
}

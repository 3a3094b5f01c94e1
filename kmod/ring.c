// SPDX-License-Identifier: MIT
#include "ring.h"

#define ONE_DROP (1ULL << 32)
#define OPENING_SIZE (sizeof(struct rec_chunk) + sizeof(struct rec_context))

/* A CPU in an event storm is between events often enough for this. */
#define POLL_TRIES 1000

/* What a writer has seen, and so what it must put before its record. */
struct ring_view {
	u64 head;
	u64 clock;
	bool new_epoch;
	bool new_task;
	u8 nesting;
};

static u64 ring_dropped(struct ring *ring, u64 head)
{
	u64 drops = local64_read(&ring->drops);

	return drops + (s32)((head >> 32) - drops);
}

static bool claim(struct ring *ring, const struct ring_view *view, u64 head)
{
	return local64_cmpxchg(&ring->head, view->head, head) == view->head;
}

static void put_context(struct ring *ring, const struct ring_view *view,
			u32 position)
{
	struct rec_context *context = ring_at(ring, position);

	record_stamp(context, EV_CONTEXT, view->clock);
	cpu_describe(context);
	context->nesting = view->nesting;
	WRITE_ONCE(ring->task, cpu_task_key());
}

static void put_time(struct ring *ring, u32 position, u8 id, u64 clock)
{
	struct rec_time *time = ring_at(ring, position);

	record_stamp(time, id, clock);
	time->clock = clock;
	WRITE_ONCE(ring->epoch, record_epoch(clock));
}

static unsigned int prefix_size(const struct ring_view *view)
{
	return view->new_epoch * sizeof(struct rec_time) +
	       view->new_task * sizeof(struct rec_context);
}

static void put_prefix(struct ring *ring, const struct ring_view *view)
{
	u32 position = view->head;

	if (view->new_epoch) {
		put_time(ring, position, EV_TIME, view->clock);
		position += sizeof(struct rec_time);
	}
	if (view->new_task)
		put_context(ring, view, position);
}

static void put_opening(struct ring *ring, const struct ring_view *view,
			u32 start)
{
	struct rec_chunk *chunk = ring_at(ring, start);

	put_time(ring, start, EV_CHUNK, view->clock);
	chunk->dropped = ring_dropped(ring, view->head);
	put_context(ring, view, start + sizeof(*chunk));
}

/*
 * Closes the open chunk, and opens the next or counts a drop.  After a drop no
 * chunk is open, so a smaller event cannot slip in: a loss is always one span.
 * Returns false if the head has moved.
 */
static bool turn_chunk(struct ring *ring, const struct ring_view *view,
		       bool *full)
{
	u32 position = view->head;
	u32 padding = -position % RTMON_CHUNK_SIZE;
	u32 start = position + padding;
	u64 head = view->head - position + start;

	/* Pairs with ring_poll(): the reader is done with what we overwrite. */
	*full = start + RTMON_CHUNK_SIZE - smp_load_acquire(&ring->tail) >
		ring->mask + 1;
	if (!claim(ring, view, head + (*full ? ONE_DROP : OPENING_SIZE)))
		return false;

	memset(ring_at(ring, position), EV_PADDING, padding);
	if (*full)
		local64_inc(&ring->drops);
	else
		put_opening(ring, view, start);
	return true;
}

/*
 * Writes whatever the record needs before it, and leaves the record to the
 * caller's next claim.  Returns false after counting a drop.
 */
static bool prepare(struct ring *ring, const struct ring_request *request)
{
	unsigned int size = request->size;
	struct ring_view view;
	bool full;

	/* x86 counts the breakpoint that hooks sigreturn as an NMI. */
	view.nesting = request->id == EV_SIGRETURN ? NESTING_TASK :
						     cpu_nesting();
	for (;;) {
		view.head = local64_read(&ring->head);
		barrier();
		view.clock = cpu_read_clock(ring->use_counter) - request->early;
		view.new_epoch = record_epoch(view.clock) !=
				 READ_ONCE(ring->epoch);
		view.new_task = cpu_task_key() != READ_ONCE(ring->task);

		if (!ring_fits(view.head, prefix_size(&view) + size)) {
			if (turn_chunk(ring, &view, &full))
				return !full;
		} else if (claim(ring, &view, view.head + prefix_size(&view))) {
			put_prefix(ring, &view);
			return true;
		}
	}
}

void *ring_reserve(struct ring *ring, const struct ring_request *request)
{
	void *record;

	ring_enter(ring);
	while (!ring_claim(ring, request, false, &record)) {
		if (!prepare(ring, request)) {
			ring_commit(ring);
			return NULL;
		}
	}
	return record;
}

/*
 * Frees what the reader has finished, and looks for a moment when no event is
 * half written.  The ring's CPU is neither interrupted nor made to wait.  Any
 * tail is safe: a wrong one spoils only the reader's own records.
 */
void ring_poll(struct ring *ring, struct rtmon_ring_state *state)
{
	/* The reader's loads from the ring, before a writer can reuse it. */
	smp_store_release(&ring->tail, state->tail);

	state->settled = false;
	for (int try = 0; try < POLL_TRIES; try++) {
		u64 left, head;

		left = local64_read(&ring->left);
		/* The records that @left counts are whole, and within @head. */
		smp_rmb();
		head = local64_read(&ring->head);
		/* Every writer that has moved @head is in the count below. */
		smp_rmb();
		if (local64_read(&ring->entered) == left) {
			state->settled = true;
			state->head = head;
			state->produced = left;
			state->dropped = ring_dropped(ring, head);
			return;
		}
		cpu_relax();
	}
}

/* SPDX-License-Identifier: MIT */
/*
 * One CPU's ring.  Its writers are the probes on that CPU, which may interrupt
 * each other up to NMI; its reader is on any CPU.  Nobody waits for anybody.
 *
 * A writer reads the head, then the clock, and claims its bytes with one
 * CPU-local compare-and-swap.  Whatever interrupts it and writes, or drops,
 * changes the head, and the writer starts over: so times never step back, and
 * the epoch and task that it checked are still those of the stream.
 */
#ifndef RTMON_RING_H
#define RTMON_RING_H

#include "cpu.h"

struct ring {
	/*
	 *  63            32 31             0
	 * +----------------+----------------+
	 * | drops, mod 2^32|    position    |
	 * +----------------+----------------+
	 *
	 * A position on a chunk's boundary means that no chunk is open.
	 */
	local64_t head;
	local64_t entered; /* events begun */
	local64_t left; /* events committed or dropped */
	/* As a reader will know them at the head; if stale, they are repeated. */
	u64 epoch;
	u64 task;
	u8 *data;
	u32 mask;
	bool use_counter;
	bool on;

	u32 tail;
	local64_t drops; /* trails the head's count, and gives its high bits */
};

static __always_inline bool ring_fits(u32 position, unsigned int size)
{
	return (position - 1) % RTMON_CHUNK_SIZE + size < RTMON_CHUNK_SIZE - 1;
}

bool ring_prepare(struct ring *ring, unsigned int size, u64 early);
void ring_poll(struct ring *ring, struct rtmon_ring_state *state);

static __always_inline void ring_commit(struct ring *ring)
{
	/* The record, before the count that ring_poll() reads first. */
	smp_wmb();
	local64_inc(&ring->left);
}

/*
 * Returns a stamped record for the caller to fill and ring_commit(), or NULL
 * after counting a drop.  It is dated @early ticks ago.  A switch gives the key
 * of the next task in @handover.  The caller must not leave the CPU meanwhile.
 */
static __always_inline void *ring_reserve(struct ring *ring, u8 id,
					  unsigned int size, u64 early,
					  const u64 *handover)
{
	u64 head, clock;
	void *record;

	local64_inc(&ring->entered);
	/* The count that ring_poll() reads last, before the head moves. */
	smp_wmb();
	do {
		head = local64_read(&ring->head);
		barrier();
		clock = cpu_read_clock(ring->use_counter) - early;
		if (unlikely(!ring_fits(head, size) ||
			     record_epoch(clock) != READ_ONCE(ring->epoch) ||
			     cpu_task_key() != READ_ONCE(ring->task))) {
			if (ring_prepare(ring, size, early))
				continue;
			ring_commit(ring);
			return NULL;
		}
		/* First, so that an NMI after the claim names its own task. */
		if (handover)
			WRITE_ONCE(ring->task, *handover);
		if (likely(local64_cmpxchg(&ring->head, head, head + size) ==
			   head))
			break;
	} while (true);

	record = ring->data + ((u32)head & ring->mask);
	record_stamp(record, id, clock);
	return record;
}

/* Has the next event say again which task it is in, and by what name. */
static inline void ring_forget_task(struct ring *ring)
{
	WRITE_ONCE(ring->task, ~cpu_task_key());
}

#endif

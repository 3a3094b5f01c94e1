// SPDX-License-Identifier: MIT
/*
 * Copies each trigger to where no burst of other events can overwrite it.  Each
 * class has two rings.  A trigger that closely follows another goes in the
 * second, so that a storm of them cannot overwrite those that came before it.
 */
#include <string.h>

#include "libtstamp/producer.h"

#define STORM_NS (100 * NSEC_PER_MSEC)

_Static_assert(POOL_TRIGGER_RINGS == 2 * CLASSES_LOGGED, "each class has two");
_Static_assert(sizeof(struct rec_overrun) <=
		       sizeof(((struct pool_trigger *)NULL)->record),
	       "the largest trigger fits");

static unsigned int choose_ring(struct producer *producer, u8 class)
{
	u64 *latest = &producer->rare_trigger_ns[class - FIRST_CLASS];
	u64 now = coarse_now(producer), before = load_relaxed(latest);
	bool is_rare = now >= before + STORM_NS &&
		       compare_swap(latest, before, now);

	return 2 * (class - FIRST_CLASS) + !is_rare;
}

/* A place stays busy while its writer is preempted, or if it left by longjmp. */
static struct pool_trigger *take_place(struct producer *producer,
				       unsigned int ring, u64 *ticket)
{
	u32 count = producer->trigger_count;

	for (u32 i = 0; i < count; i++) {
		struct pool_trigger *place;
		u64 old;

		*ticket = __atomic_add_fetch(
			&producer->pool->trigger_tickets[ring], 1,
			__ATOMIC_RELAXED);
		place = &producer->triggers[ring * count + *ticket % count];
		old = load_relaxed(&place->ticket);
		if (old < *ticket &&
		    compare_swap(&place->ticket, old, POOL_TRIGGER_BUSY))
			return place;
	}
	return NULL;
}

void rtmon_copy_trigger(u8 class, const struct pool_lane *lane, u64 number,
			enum rtmon_clock clock, u64 now, const void *record,
			size_t size)
{
	struct producer *producer = rtmon_thread.producer;
	u64 ticket;
	struct pool_trigger *copy =
		take_place(producer, choose_ring(producer, class), &ticket);

	if (!copy)
		return;
	copy->time = now;
	copy->number = number;
	copy->lane = lane ? lane - producer->lanes : POOL_NO_LANE;
	copy->tid = rtmon_thread.tid;
	memcpy(copy->comm, rtmon_thread.comm, sizeof(copy->comm));
	copy->class = class;
	copy->clock = clock;
	memcpy(copy->record, record, size);
	store_release(&copy->ticket, ticket);
}

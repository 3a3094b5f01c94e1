// SPDX-License-Identifier: MIT
/*
 * Restores, from their copies in the pool, the triggers among lost events.  An
 * event is counted only after its copy is complete, so a count that has been
 * read has all its copies in view.
 */
#include "lib/base/sorted.h"
#include "rtmond/sources/user_pool.h"

static u32 place_count(const struct pool *pool)
{
	return POOL_TRIGGER_RINGS * pool->layout.trigger_count;
}

/* A ring fills from its second place, and most never go round. */
static bool was_ever_used(const struct pool *pool, u32 place)
{
	u32 count = pool->layout.trigger_count;

	return load_relaxed(&pool->shared->trigger_tickets[place / count]) >=
	       (place % count ?: count);
}

/* Returns whether @place holds a whole trigger of the lane @lane. */
static bool copy_trigger(const struct pool *pool, u32 place, u32 lane,
			 struct pool_trigger *copy)
{
	const struct pool_trigger *trigger = (void *)pool->shared +
					     pool->layout.triggers_offset +
					     place * sizeof(*trigger);
	u64 ticket;

	if (!was_ever_used(pool, place))
		return false;
	ticket = load_acquire(&trigger->ticket);
	*copy = *trigger;
	/* This pairs with the swap by which a writer makes the place busy. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	copy->ticket = ticket;
	copy->time -= pool_clock_offset(pool, copy->clock);
	return ticket && ticket != POOL_TRIGGER_BUSY &&
	       load_relaxed(&trigger->ticket) == ticket && copy->lane == lane;
}

static int compare_numbers(const void *left, const void *right)
{
	const struct pool_trigger *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

void lane_restore_triggers(struct pool *pool, struct lane_cursor *lane,
			   u64 number)
{
	ARRAY(struct pool_trigger) lost = {};
	struct pool_trigger copy;

	for (u32 place = 0; place < place_count(pool); place++)
		if (copy_trigger(pool, place, lane - pool->lanes.at, &copy) &&
		    copy.number >= lane->accounted && copy.number < number)
			*array_push(&lost) = copy;
	array_sort(&lost, compare_numbers);
	/* A call that was left by longjmp shares its number with the next. */
	array_for_each(trigger, &lost)
		if (trigger->number >= lane->accounted)
			lane_restore_trigger(pool, lane, trigger);
	free(lost.at);
}

static void restore_refused(struct pool *pool, struct pool_trigger *trigger)
{
	struct lane_cursor lane = { trigger->class, .claimed_tid = NO_TID };

	if (!pool_wants_class(pool, trigger->class))
		return;
	trigger->number = 0;
	pool_read_clocks(pool);
	pool->refusals_restored += lane_restore_trigger(pool, &lane, trigger);
	lane_write_run(pool, &lane);
	run_free(&lane.run);
	run_free(&lane.name);
}

void pool_restore_refused_triggers(struct pool *pool, bool skip)
{
	struct pool_trigger copy;

	for (u32 place = 0; place < place_count(pool); place++) {
		if (!copy_trigger(pool, place, POOL_NO_LANE, &copy))
			continue;
		if (!pool->triggers_taken)
			pool->triggers_taken =
				new_zeroed(u64, place_count(pool));
		if (copy.ticket != pool->triggers_taken[place] && !skip)
			restore_refused(pool, &copy);
		pool->triggers_taken[place] = copy.ticket;
	}
}

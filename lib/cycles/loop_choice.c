// SPDX-License-Identifier: MIT
/* A thread may have had several loops.  The one that stands for it hides no miss. */
#include "lib/base/sorted.h"
#include "lib/cycles/habits.h"
#include "lib/cycles/loop.h"
#include "lib/cycles/wait_pattern.h"

/* Loops of a lower standing count only if the thread has no other. */
static int standing_of(const struct loop *loop, bool polls)
{
	switch (loop->info.kind) {
	case CYCLE_BY_FRAME:
		return 5;
	case CYCLE_BY_WAIT:
		return loop_is_realtime(loop) ? 4 : 3;
	case CYCLE_BY_GAP:
		return loop_is_realtime(loop) ? 4 : 0;
	case CYCLE_BY_SPAN:
	case CYCLE_BY_EVENTS:
		return polls ? 4 : 2;
	case CYCLE_BY_STARVATION:
		break;
	}
	return 2;
}

static double weight_of(const struct loop *loop)
{
	if (loop->info.kind == CYCLE_BY_SPAN)
		return (double)loop->all_cycles;
	return wait_rank_weigh(loop->info.rank, (s64)loop->all_cycles);
}

static s64 duration_ns(const struct loop *loop)
{
	return loop->last_to_ns - loop->first_from_ns;
}

/* A thread that polls may sleep a few times first, but not on a schedule. */
static bool is_start_or_end(const struct loop *loop, const struct loop *chief)
{
	if (chief->info.kind == CYCLE_BY_GAP &&
	    (loop->info.rank == RANK_SCHEDULE || !loop_is_brief(loop)))
		return false;
	if (!loop_is_brief(loop) && loop->info.rank != RANK_INNER &&
	    (loop->keeps_period || duration_ns(loop) > duration_ns(chief)))
		return false;
	return loop->info.is_outermost &&
	       weight_of(loop) * EXCEPTION_SHARE < weight_of(chief);
}

/*
 * Gaps say least about what a thread is there to do.  An event loop is there for the
 * kind of wake-up that it works most for.
 */
static int compare(const struct loop *a, const struct loop *b)
{
	int order = COMPARE(a->lateness, b->lateness);

	order = order ?:
			COMPARE(b->info.kind == CYCLE_BY_GAP,
				a->info.kind == CYCLE_BY_GAP);
	if (!order && a->info.kind == b->info.kind)
		order = COMPARE(loop_is_realtime(a), loop_is_realtime(b));
	if (!order && a->info.is_side != b->info.is_side)
		order = COMPARE(a->ran_ns, b->ran_ns);
	return order ?: COMPARE(weight_of(a), weight_of(b));
}

static bool stands_higher(const struct loop *a, const struct loop *b)
{
	return (COMPARE(standing_of(a, false), standing_of(b, false)) ?:
			COMPARE(weight_of(a), weight_of(b))) > 0;
}

static struct loop *find_chief(struct loop *const *loops, size_t count)
{
	struct loop *chief = NULL;

	for (size_t i = 0; i < count; i++)
		if (standing_of(loops[i], false) &&
		    (!chief || stands_higher(loops[i], chief)))
			chief = loops[i];
	return chief;
}

/* A loop that is given a real-time policy as it runs has had no start-up. */
static bool is_same_loop(const struct loop *loop, const struct loop *chief)
{
	return loop->info.kind == CYCLE_BY_WAIT &&
	       chief->info.kind == CYCLE_BY_WAIT && loop->keeps_period &&
	       !loop_is_brief(loop) &&
	       is_near_period(loop->period_ns, chief->period_ns,
			      ON_PERIOD_SHARE);
}

static bool counts_beside(const struct loop *loop, const struct loop *chief)
{
	bool polls = chief->info.kind == CYCLE_BY_GAP;

	return is_same_loop(loop, chief) ||
	       (standing_of(loop, polls) == standing_of(chief, polls) &&
		!is_start_or_end(loop, chief));
}

/* An earlier loop that does not count is start-up, but its lateness is still told. */
static void take_other_loop(struct loop *best, struct loop *other,
			    const struct loop *chief)
{
	if (other->info.kind != CYCLE_BY_WAIT)
		return;
	best->other_cycles += other->cycles;
	if (other->info.is_side != best->info.is_side)
		best->side_cycles += other->cycles;
	if (counts_beside(other, chief)) {
		other->counts = best->info.kind == CYCLE_BY_WAIT &&
				other->worst.count;
		if (other->counts)
			best->missed += other->missed;
	} else if (other->lateness == LATE && other->keeps_period &&
		   other->first_from_ns < best->first_from_ns &&
		   cycle_ns(&other->longest) >
			   cycle_ns(&best->longest_start_up)) {
		best->longest_start_up = other->longest;
	}
}

/* Which loops count does not depend on the cycles that the options choose. */
struct loop *loop_choose(struct loop *const *loops, size_t count)
{
	struct loop *chief = find_chief(loops, count), *best = NULL;

	for (size_t i = 0; chief && i < count; i++)
		if (loops[i]->worst.count && counts_beside(loops[i], chief) &&
		    (!best || compare(loops[i], best) > 0))
			best = loops[i];
	for (size_t i = 0; best && i < count; i++)
		if (loops[i] != best)
			take_other_loop(best, loops[i], chief);
	if (best)
		best->counts = true;
	return best;
}

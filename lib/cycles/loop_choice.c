// SPDX-License-Identifier: MIT
/* A thread may have had several loops.  The one that stands for it hides no miss. */
#include "lib/base/sorted.h"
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

/* A thread that polls may sleep a few times first, but not on a schedule. */
static bool is_start_or_end(const struct loop *loop, const struct loop *chief)
{
	if (chief->info.kind == CYCLE_BY_GAP &&
	    (loop->info.rank == RANK_SCHEDULE ||
	     loop->all_cycles > LEARNING_WAITS / EXCEPTION_SHARE))
		return false;
	return loop->info.is_outermost &&
	       weight_of(loop) * EXCEPTION_SHARE < weight_of(chief);
}

/* Gaps say least about what a thread is there to do. */
static int compare(const struct loop *a, const struct loop *b)
{
	return COMPARE(a->lateness, b->lateness) ?:
		       COMPARE(b->info.kind == CYCLE_BY_GAP, a->info.kind == CYCLE_BY_GAP) ?:
		       COMPARE(weight_of(a), weight_of(b));
}

static struct loop *find_chief(struct loop *const *loops, size_t count,
			       bool polls)
{
	struct loop *chief = NULL;

	for (size_t i = 0; i < count; i++)
		if (standing_of(loops[i], polls) &&
		    (!chief ||
		     (COMPARE(standing_of(loops[i], polls), standing_of(chief, polls)) ?:
			      COMPARE(weight_of(loops[i]), weight_of(chief))) >
			     0))
			chief = loops[i];
	return chief;
}

struct loop *loop_choose(struct loop *const *loops, size_t count)
{
	struct loop *chief = find_chief(loops, count, false), *best = chief;
	u64 missed = 0, cycles = 0;
	bool polls;

	if (!chief)
		return NULL;
	polls = chief->info.kind == CYCLE_BY_GAP;
	for (size_t i = 0; i < count; i++) {
		struct loop *loop = loops[i];

		if (standing_of(loop, polls) != standing_of(chief, polls) ||
		    is_start_or_end(loop, chief))
			continue;
		if (compare(loop, best) > 0)
			best = loop;
		if (loop->info.kind == CYCLE_BY_WAIT)
			missed += loop->missed;
	}
	for (size_t i = 0; i < count; i++)
		if (loops[i] != best && loops[i]->info.kind == CYCLE_BY_WAIT)
			cycles += loops[i]->cycles;
	if (best->info.kind == CYCLE_BY_WAIT)
		best->missed = missed;
	best->other_cycles = cycles;
	return best;
}

// SPDX-License-Identifier: MIT
/* Fits a window to the times at which the tree's nodes are split. */
#include "viewer/index/internal.h"

/* A window with fewer events than this is quick to fill on any grid. */
#define FEW_EVENTS 65536
/* A column is made of at most twice this many units of the grid. */
#define GRID_FINENESS 8

static u64 seq_near(struct index *index, s64 ns)
{
	const struct index_node *leaf = index_leaf_at(index, ns);

	return leaf ? leaf->first_seq : index->status.events;
}

static s64 power_of_two_below(s64 number)
{
	return 1LL << (63 - __builtin_clzll(number | 1));
}

void index_snap(struct index *index, struct window *window)
{
	s64 from_ns = MAX(window->from_ns, 0);
	s64 to_ns = window->from_ns + window->cell_ns * window->columns;
	s64 indexed_ns = MIN(to_ns, index->status.indexed_ns) - from_ns;
	u64 events = seq_near(index, to_ns) - seq_near(index, from_ns);
	s64 unit = power_of_two_below(window->cell_ns) / GRID_FINENESS;

	/* What is still to be indexed may be dense. */
	if (events < FEW_EVENTS &&
	    (index->status.done || to_ns <= index->status.indexed_ns))
		return;
	/*
	 * The unit is no shorter than a leaf, with a margin for the leaves in a
	 * lull.
	 */
	if (events >= FEW_EVENTS)
		unit = MAX(unit, power_of_two_below(
					 indexed_ns /
					 (s64)(events / (3UL * LEAF_EVENTS))));
	unit = MIN(MAX(unit, 1), power_of_two_below(2 * window->cell_ns - 1));
	window->cell_ns = roundup(window->cell_ns, unit);
	window->from_ns &= -unit;
}

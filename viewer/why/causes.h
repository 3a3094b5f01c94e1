/* SPDX-License-Identifier: MIT */
/* The causes that an explanation names, and the chains that lead from them. */
#ifndef WHY_CAUSES_H
#define WHY_CAUSES_H

#include "viewer/why/explain.h"

/* A link, together with those of its siblings that have the same cause. */
struct cause_sum {
	s64 ns;
	bool matters; /* the link alone would understate the cause */
	/* The rest is set only if the sum matters. */
	u32 sources; /* the different tasks or interrupts that the parts name */
	s64 source_ns; /* the time of the link's own source, or 0 if it has none */
	bool is_longest; /* no other source has more */
};

/* Sets the cause, the culprit and the chains, from the parts. */
void causes_choose(struct explanation *explanation);
/* Sums the link @at.  @also_told is a part that is told beside it, or NULL. */
struct cause_sum causes_sum(const struct explanation *explanation,
			    const struct chain *chain, size_t at,
			    const struct part *also_told);

/* How many of the links are worth telling. */
size_t chain_length(const struct chain *chain);
/* How many tasks lie between those of the links @from and @to. */
size_t chain_tasks_between(const struct chain *chain, size_t from, size_t to);

static inline const struct part *chain_parent(const struct chain *chain,
					      size_t at)
{
	return at ? chain->links[at - 1] : chain->cause;
}

#endif

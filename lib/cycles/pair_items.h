/* SPDX-License-Identifier: MIT */
/* What event_pairs.c and pair_choice.c share.  An item is what one pair of events bounds. */
#ifndef CYCLES_PAIR_ITEMS_H
#define CYCLES_PAIR_ITEMS_H

#include "lib/cycles/threads.h"

/* An item is forgotten once this many later ones have begun. */
#define ITEM_BITS 16
#define MAX_ITEMS (1 << ITEM_BITS)
/* This bounds a search, where thousands of threads use one qualifier. */
#define MAX_SEARCHED 256

struct pair_item {
	u64 number;
	u64 older; /* the next in its bucket, or 0 */
	u64 qualifier;
	s64 from_ns;
	s64 gap_ns;
	u32 producer;
	u32 consumer; /* the last to end it, or NO_TASK */
	s16 cpu;
	bool is_pending;
	bool is_self_ended; /* by its producer */
	bool is_crossed; /* it counts in its last consumer's @crossed */
	bool is_repeat; /* its producer's last item had the same qualifier */
	bool is_in_loss; /* its end may have been lost */
};

struct pair_task {
	/* As a producer. */
	bool has_begun;
	u64 last_qualifier;
	s64 last_from_ns;
	u64 newest_ended; /* by its number */
	u32 consumer; /* of its last item to end, or NO_TASK */

	/* As a consumer. */
	u32 loop;
	s64 longest_ns;
	u64 ends;
	u64 by_order; /* ends that follow a beginning of its own */
	u64 by_qualifier; /* ends that found their item */
	u64 crossed; /* those of them whose item was not the last that it began */
	u64 disputed; /* ends with a pair by order, and no sure one by qualifier */
};

struct item_match {
	struct pair_item *item; /* or NULL */
	bool is_guess; /* another item may as well be the one */
	bool is_known; /* some item has the qualifier */
};

static inline u64 *pair_items_bucket(const struct event_pairs *pairs,
				     u64 qualifier)
{
	return &pairs->buckets[qualifier * 0x9e3779b97f4a7c15 >>
			       (64 - ITEM_BITS)];
}

static inline struct pair_item *pair_items_get(const struct event_pairs *pairs,
					       u64 number)
{
	return number > pairs->forgotten ? &pairs->items[number % MAX_ITEMS] :
					   NULL;
}

/* Whether an item that its producer began later has ended. */
static inline bool pair_item_is_overtaken(const struct event_pairs *pairs,
					  const struct pair_item *item)
{
	return pairs->tasks.at[item->producer].newest_ended > item->number;
}

/* pair_choice.c.  Finds the item that @thread ends. */
struct item_match pair_choice_find_item(const struct cycle_thread *thread,
					u64 qualifier);
/* Supersedes the loops that do not stand, of all threads. */
void pair_choice_supersede(struct cycle_finder *finder);

#endif

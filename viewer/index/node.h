/* SPDX-License-Identifier: MIT */
/*
 * The index is a tree over time.  A leaf sums up a thousand events or so, and
 * another node its children, with a tally for each track that did anything.
 * Nodes part where the time is roundest in binary, so the columns of a window
 * on that grid are made of whole nodes, and need no event to be read again.
 *
 *	struct node | u64 children[] | struct slot slots[] | packed tallies
 */
#ifndef INDEX_NODE_H
#define INDEX_NODE_H

#include "viewer/index/store.h"
#include "viewer/index/tally.h"

/*
 * A leaf ends at the next round time after this many events, or half as many if
 * its tallies are few.  A frame replays at most half a leaf for each column, so
 * smaller leaves make for quicker frames, and a larger index.
 */
#define LEAF_EVENTS 1024
#define MAX_CHILDREN 16

struct node {
	s64 first_ns; /* of any event or change; no two nodes share a moment */
	s64 last_ns;
	u64 first_seq;
	u64 events;
	struct kinds kinds;
	u32 child_count;
	u32 slot_count;
	u64 children[];
};

/* In order of track. */
struct slot {
	u32 track;
	u32 offset; /* of its tally, from the node */
};

static inline const struct slot *node_slots(const struct node *node)
{
	return (const void *)(node->children + node->child_count);
}

/* With its children's offsets, but not its slots.  NULL if the store is damaged. */
static inline const struct node *node_at(struct store *store, u64 offset)
{
	return store_at(store, offset,
			sizeof(struct node) + MAX_CHILDREN * sizeof(u64));
}

/* False if the store is damaged. */
static inline bool node_load_slots(struct store *store, const struct node *node)
{
	return store_at(store, (const u8 *)node_slots(node) - store->map,
			node->slot_count * sizeof(struct slot));
}

/* NULL if the store is damaged. */
static inline const u8 *slot_tally(struct store *store, const struct node *node,
				   const struct slot *slot)
{
	return store_at(store, (const u8 *)node - store->map + slot->offset,
			MAX_PACKED_TALLY + PACKED_SLACK);
}

/* The slot of @track, or else some other. */
static inline const struct slot *node_slot(const struct node *node, u32 track)
{
	const struct slot *slot = node_slots(node);

	for (u32 left = node->slot_count; left > 1; left -= left / 2)
		slot += slot[left / 2].track <= track ? left / 2 : 0;
	return slot;
}

/* The packed tally of @track, or NULL. */
static inline const u8 *node_tally(struct store *store, const struct node *node,
				   u32 track)
{
	const struct slot *slot;

	if (!node_load_slots(store, node))
		return NULL;
	slot = node_slot(node, track);
	return slot->track == track ? slot_tally(store, node, slot) : NULL;
}

#endif

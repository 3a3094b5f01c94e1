/* SPDX-License-Identifier: MIT */
/*
 * The index is a tree over time.  A leaf sums up a thousand events or so, and any
 * other node sums up its children.  A node has a packed summary for each track that
 * did anything in its time.
 *
 * A time is rounder than another if it ends in more zero bits.  Nodes are split at
 * the roundest times, so the columns of a window on that grid are made of whole
 * nodes, and no event need be read again.
 *
 *	struct index_node | u64 children[] | struct node_slot slots[] | summaries
 */
#ifndef INDEX_NODE_H
#define INDEX_NODE_H

#include "viewer/index/store.h"
#include "viewer/index/summary.h"

/*
 * A leaf ends at the next round time after this many events, or half as many if
 * its summaries are few.  A redraw replays at most half a leaf for each column,
 * so smaller leaves make redraws quicker and the index larger.
 */
#define LEAF_EVENTS 1024
#define MAX_CHILDREN 16

struct index_node {
	s64 first_ns; /* of any event or change; no two nodes share a moment */
	s64 last_ns;
	u64 first_seq;
	u64 events;
	struct record_set kinds;
	u32 child_count;
	u32 slot_count;
	u64 children[];
};

/* A node's slots are sorted by track. */
struct node_slot {
	u32 track;
	u32 offset; /* of the track's summary, from the node's start */
};

static inline const struct node_slot *node_slots(const struct index_node *node)
{
	return (const void *)(node->children + node->child_count);
}

/*
 * Loads a node with its children's offsets, but not its slots.  Returns NULL if
 * the store is damaged.
 */
static inline const struct index_node *node_at(struct store *store, u64 offset)
{
	return store_at(store, offset,
			sizeof(struct index_node) + MAX_CHILDREN * sizeof(u64));
}

/* Returns false if the store is damaged. */
static inline bool node_load_slots(struct store *store,
				   const struct index_node *node)
{
	return store_at(store, (const u8 *)node_slots(node) - store->map,
			node->slot_count * sizeof(struct node_slot));
}

/* Returns @slot's packed summary, or NULL if the store is damaged. */
static inline const u8 *slot_summary(struct store *store,
				     const struct index_node *node,
				     const struct node_slot *slot)
{
	return store_at(store, (const u8 *)node - store->map + slot->offset,
			MAX_PACKED_SUMMARY + PACKED_SLACK);
}

/* Returns the slot of @track, or some other slot if the node lacks that track. */
static inline const struct node_slot *
node_find_slot(const struct index_node *node, u32 track)
{
	const struct node_slot *slot = node_slots(node);

	for (u32 left = node->slot_count; left > 1; left -= left / 2)
		slot += slot[left / 2].track <= track ? left / 2 : 0;
	return slot;
}

/* Returns the packed summary of @track, or NULL. */
static inline const u8 *node_summary(struct store *store,
				     const struct index_node *node, u32 track)
{
	const struct node_slot *slot;

	if (!node_load_slots(store, node))
		return NULL;
	slot = node_find_slot(node, track);
	return slot->track == track ? slot_summary(store, node, slot) : NULL;
}

#endif

// SPDX-License-Identifier: MIT
#include "viewer/index/builder.h"

#include "lib/model/catalog.h"

#define FEW_SUMMARIES 128
/* A group ends anywhere once it is this many times its usual size. */
#define OVERSIZE 4
#define CHILDREN (MAX_CHILDREN / OVERSIZE)

/* This holds the summaries of the node being built, one for each track touched. */
struct summary_set {
	/* The first @used of these are in use, and the rest are spare. */
	ARRAY(struct track_summary *) summaries;
	size_t used;
	ARRAY(struct track_summary *) by_track; /* NULL for an untouched track */
	ARRAY(u64) touched; /* a bit for each track */
	/* GCC would turn a copy of the constant into a slow string instruction. */
	struct index_cell empty_cell;
};

/* A group is the events of an unfinished leaf, or the children of such a parent. */
struct sibling_group {
	s64 first_ns;
	s64 last_ns;
	u64 inner; /* the highest bit in which its times differ, and all below */
	u64 outer; /* the same for its first time and the time before that */
	size_t count;
	bool open;
};

struct tree_level {
	struct sibling_group group;
	struct index_node *nodes[MAX_CHILDREN];
	u64 offsets[MAX_CHILDREN];
};

struct builder {
	const struct model *model;
	struct store *store;
	u64 events; /* in finished leaves */
	struct sibling_group leaf;
	struct summary_set pending;
	ARRAY(struct tree_level) levels;
	ARRAY(u8) packed;
};

static u64 fill_down(u64 bits)
{
	return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

/*
 * A group normally ends only at a time rounder than any inside it.  It ends
 * there if it is full, or if that time is rounder than its start, and so is a
 * boundary between coarser columns.
 */
static inline bool ends_before(const struct sibling_group *group, s64 ns,
			       size_t full)
{
	u64 crossed = ns ^ group->last_ns;

	if (likely(crossed <= group->inner))
		return unlikely(group->count >= OVERSIZE * full) && crossed;
	return group->open && (group->count >= full || crossed > group->outer);
}

static inline void extend(struct sibling_group *group, s64 first_ns,
			  s64 last_ns)
{
	if (unlikely(!group->open)) {
		group->outer = group->last_ns ?
				       fill_down(first_ns ^ group->last_ns) :
				       UINT64_MAX;
		group->first_ns = first_ns;
		group->inner = 0;
		group->open = true;
	}
	if (unlikely((u64)(last_ns ^ group->first_ns) > group->inner))
		group->inner = fill_down(last_ns ^ group->first_ns);
	group->last_ns = last_ns;
}

static void end_group(struct sibling_group *group)
{
	group->open = false;
	group->count = 0;
}

static struct track_summary *new_summary(struct summary_set *set, u32 track)
{
	struct track_summary *summary;

	while (unlikely(set->by_track.count <= track)) {
		if (set->by_track.count % 64 == 0)
			*array_push(&set->touched) = 0;
		*array_push(&set->by_track) = NULL;
	}
	if (unlikely(set->used == set->summaries.count))
		*array_push(&set->summaries) =
			new_zeroed(struct track_summary, 1);
	summary = set->by_track.at[track] = set->summaries.at[set->used++];
	set->touched.at[track / 64] |= 1ULL << track % 64;
	summary->edges.first_ns = NO_TIME;
	summary->cell = set->empty_cell;
	summary->shares.count = 0;
	return summary;
}

static inline struct track_summary *summary_of(struct summary_set *set,
					       u32 track)
{
	if (likely(track < set->by_track.count && set->by_track.at[track]))
		return set->by_track.at[track];
	return new_summary(set, track);
}

/* Adds the time from the track's last change to a new change at @ns. */
static inline void sum_until(struct track_summary *summary, s64 ns)
{
	struct summary_edges *edges = &summary->edges;

	if (unlikely(edges->first_ns == NO_TIME))
		edges->first_ns = ns;
	else
		cell_add_time(&summary->cell, &summary->shares, &edges->last,
			      ns - edges->last.since_ns);
}

static u8 *pack_summaries(struct summary_set *set, struct index_node *node)
{
	struct node_slot *slot = (struct node_slot *)node_slots(node);
	u8 *to = (u8 *)(slot + node->slot_count);
	struct record_set kinds = {};

	for (size_t i = 0; i < set->touched.count; i++) {
		for (u64 word = set->touched.at[i]; word; word &= word - 1) {
			u32 track = 64 * i + __builtin_ctzll(word);
			const struct track_summary *summary =
				set->by_track.at[track];

			set->by_track.at[track] = NULL;
			*slot++ = (struct node_slot){ track, to - (u8 *)node };
			to = summary_pack(to, summary, node->first_ns);
			for (size_t k = 0; k < ARRAY_SIZE(kinds.words); k++)
				kinds.words[k] |= summary->cell.kinds.words[k];
		}
		set->touched.at[i] = 0;
	}
	node->kinds = kinds;
	set->used = 0;
	return memset(to, 0, PACKED_SLACK) + PACKED_SLACK;
}

/* Stores the pending summaries as a node.  Returns a copy, to make its parent from. */
static struct index_node *finish_node(struct builder *builder,
				      struct index_node head,
				      const u64 *children, u64 *offset)
{
	struct index_node *node;
	size_t size;

	head.slot_count = builder->pending.used;
	array_reserve(&builder->packed,
		      sizeof(head) + PACKED_SLACK +
			      head.child_count * sizeof(u64) +
			      head.slot_count * (sizeof(struct node_slot) +
						 MAX_PACKED_SUMMARY));
	node = memcpy(builder->packed.at, &head, sizeof(head));
	for (u32 i = 0; i < head.child_count; i++)
		node->children[i] = children[i];
	size = pack_summaries(&builder->pending, node) - builder->packed.at;
	*offset = store_append(builder->store, node, size);
	return memcpy(must(malloc(size)), node, size);
}

static void add_child(struct summary_set *set, const struct index_node *child)
{
	const struct node_slot *slots = node_slots(child);

	for (u32 i = 0; i < child->slot_count; i++) {
		struct track_summary *summary = summary_of(set, slots[i].track);
		struct summary_edges edges;
		const u8 *sums = summary_unpack_edges((const u8 *)child +
							      slots[i].offset,
						      &edges, child->first_ns);

		if (edges.first_ns != NO_TIME) {
			sum_until(summary, edges.first_ns);
			summary->edges.last = edges.last;
		}
		summary_unpack_sums(sums, &summary->cell, &summary->shares);
	}
}

static struct index_node *make_parent(struct builder *builder,
				      struct tree_level *level, u64 *offset)
{
	struct index_node head = { .first_ns = level->group.first_ns,
				   .last_ns = level->group.last_ns,
				   .first_seq = level->nodes[0]->first_seq,
				   .child_count = level->group.count };

	end_group(&level->group);
	*offset = level->offsets[0];
	if (head.child_count == 1)
		return level->nodes[0];
	for (u32 i = 0; i < head.child_count; i++) {
		head.events += level->nodes[i]->events;
		add_child(&builder->pending, level->nodes[i]);
		free(level->nodes[i]);
	}
	return finish_node(builder, head, level->offsets, offset);
}

static void add_node(struct builder *builder, struct index_node *node,
		     u64 offset)
{
	for (size_t height = 0; node; height++) {
		struct index_node *parent = NULL;
		u64 parent_offset = 0;
		struct tree_level *level;

		if (height == builder->levels.count)
			*array_push(&builder->levels) = (struct tree_level){};
		level = &builder->levels.at[height];
		if (level->group.count == MAX_CHILDREN ||
		    ends_before(&level->group, node->first_ns, CHILDREN))
			parent = make_parent(builder, level, &parent_offset);
		extend(&level->group, node->first_ns, node->last_ns);
		level->nodes[level->group.count] = node;
		level->offsets[level->group.count++] = offset;
		node = parent;
		offset = parent_offset;
	}
}

void builder_flush(struct builder *builder)
{
	struct index_node head = { .first_ns = builder->leaf.first_ns,
				   .last_ns = builder->leaf.last_ns,
				   .first_seq = builder->events,
				   .events = builder->leaf.count };
	struct index_node *leaf;
	u64 offset;

	if (!builder->leaf.open)
		return;
	builder->events += head.events;
	end_group(&builder->leaf);
	leaf = finish_node(builder, head, NULL, &offset);
	add_node(builder, leaf, offset);
}

static void move_far(struct builder *builder, s64 ns)
{
	size_t full = builder->pending.used <= FEW_SUMMARIES ? LEAF_EVENTS / 2 :
							       LEAF_EVENTS;

	if (ends_before(&builder->leaf, ns, full))
		builder_flush(builder);
	extend(&builder->leaf, ns, ns);
}

/* Nearly every time is no rounder than one that the leaf already has. */
static inline void move_to(struct builder *builder, s64 ns)
{
	struct sibling_group *leaf = &builder->leaf;

	if (likely((u64)(ns ^ leaf->first_ns) <= leaf->inner && leaf->open &&
		   leaf->count < OVERSIZE * LEAF_EVENTS / 2))
		leaf->last_ns = ns;
	else
		move_far(builder, ns);
}

static inline void add_event(struct builder *builder, const struct event *event)
{
	u32 tracks[EVENT_TRACKS];
	unsigned int count = event_tracks(builder->model, event, tracks);
	u8 id = event->record.id;
	s64 value;

	move_to(builder, event->record.ns);
	builder->leaf.count++;
	for (unsigned int i = 0; i < count; i++)
		cell_add_event(&summary_of(&builder->pending, tracks[i])->cell,
			       id);
	if (!event_value(event, &value))
		return;
	cell_add_value(&summary_of(&builder->pending, event->track)->cell,
		       value);
	if (event->nesting)
		cell_add_value(&summary_of(&builder->pending, tracks[0])->cell,
			       value);
}

void builder_add(struct builder *builder, const struct step *step,
		 const struct event *event)
{
	const struct change *change = step->changes.at;

	for (size_t left = step->changes.count; left; left--, change++) {
		struct state state = { change->ns, change->who,
				       change->activity };
		struct track_summary *summary;

		move_to(builder, state.since_ns);
		summary = summary_of(&builder->pending, change->track);
		sum_until(summary, state.since_ns);
		summary->edges.last = state;
	}
	if (event)
		add_event(builder, event);
}

void builder_forest(const struct builder *builder, struct forest *forest)
{
	forest->roots.count = 0;
	for (size_t height = builder->levels.count; height--;) {
		const struct tree_level *level = &builder->levels.at[height];

		for (size_t i = 0; i < level->group.count; i++)
			*array_push(&forest->roots) = level->offsets[i];
	}
	forest->events = builder->events;
	forest->open_ns = builder->leaf.open ? builder->leaf.first_ns : NO_TIME;
}

struct builder *builder_new(const struct model *model, struct store *store)
{
	struct builder *builder = new_zeroed(struct builder, 1);

	builder->model = model;
	builder->store = store;
	builder->pending.empty_cell = empty_cell;
	return builder;
}

void builder_free(struct builder *builder)
{
	if (!builder)
		return;
	array_for_each(level, &builder->levels)
		for (size_t i = 0; i < level->group.count; i++)
			free(level->nodes[i]);
	array_for_each(summary, &builder->pending.summaries)
		free(*summary);
	free(builder->levels.at);
	free(builder->packed.at);
	free(builder->pending.summaries.at);
	free(builder->pending.by_track.at);
	free(builder->pending.touched.at);
	free(builder);
}

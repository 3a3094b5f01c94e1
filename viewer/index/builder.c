// SPDX-License-Identifier: MIT
#include "viewer/index/builder.h"

#include "lib/model/catalog.h"

#define FEW_TALLIES 128
/* A group ends anywhere once it is this many times its usual size. */
#define OVERSIZE 4
#define CHILDREN (MAX_CHILDREN / OVERSIZE)

/* Tallies in the making, for the tracks that have been touched. */
struct sheet {
	ARRAY(struct tally *) tallies; /* the first @used, and spare ones */
	size_t used;
	ARRAY(struct tally *) by_track; /* NULL if it is untouched */
	ARRAY(u64) touched; /* a bit for each track */
	/* GCC would turn a copy of the constant into a slow string instruction. */
	struct cell empty_cell;
};

/* Events on their way to a leaf, or nodes on their way to a parent. */
struct group {
	s64 first_ns;
	s64 last_ns;
	u64 inner; /* the bits in which its times differ, and all below */
	u64 outer; /* the same, of the time before it and its first */
	size_t count;
	bool open;
};

struct level {
	struct group group;
	struct node *nodes[MAX_CHILDREN];
	u64 offsets[MAX_CHILDREN];
};

struct builder {
	const struct model *model;
	struct store *store;
	u64 events; /* in finished leaves */
	struct group leaf;
	struct sheet sheet;
	ARRAY(struct level) levels;
	ARRAY(u8) packed;
};

static u64 fill_down(u64 bits)
{
	return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

/*
 * A group ends only at a time rounder than any inside it: when it is full, or
 * when that time is rounder than its start, and so parts coarser columns.
 */
static inline bool ends_before(const struct group *group, s64 ns, size_t full)
{
	u64 crossed = ns ^ group->last_ns;

	if (likely(crossed <= group->inner))
		return unlikely(group->count >= OVERSIZE * full) && crossed;
	return group->open && (group->count >= full || crossed > group->outer);
}

static inline void extend(struct group *group, s64 first_ns, s64 last_ns)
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

static void end_group(struct group *group)
{
	group->open = false;
	group->count = 0;
}

static struct tally *new_tally(struct sheet *sheet, u32 track)
{
	struct tally *tally;

	while (unlikely(sheet->by_track.count <= track)) {
		if (sheet->by_track.count % 64 == 0)
			*array_push(&sheet->touched) = 0;
		*array_push(&sheet->by_track) = NULL;
	}
	if (unlikely(sheet->used == sheet->tallies.count))
		*array_push(&sheet->tallies) = new_zeroed(struct tally, 1);
	tally = sheet->by_track.at[track] = sheet->tallies.at[sheet->used++];
	sheet->touched.at[track / 64] |= 1ULL << track % 64;
	tally->edges.first_ns = NO_TIME;
	tally->cell = sheet->empty_cell;
	tally->shares.count = 0;
	return tally;
}

static inline struct tally *tally_of(struct sheet *sheet, u32 track)
{
	if (likely(track < sheet->by_track.count && sheet->by_track.at[track]))
		return sheet->by_track.at[track];
	return new_tally(sheet, track);
}

/* Brings the sums up to a change at @ns. */
static inline void reach(struct tally *tally, s64 ns)
{
	struct edges *edges = &tally->edges;

	if (unlikely(edges->first_ns == NO_TIME))
		edges->first_ns = ns;
	else
		cell_add_time(&tally->cell, &tally->shares, &edges->last,
			      ns - edges->last.since_ns);
}

static u8 *pack_sheet(struct sheet *sheet, struct node *node)
{
	struct slot *slot = (struct slot *)node_slots(node);
	u8 *to = (u8 *)(slot + node->slot_count);
	struct kinds kinds = {};

	for (size_t i = 0; i < sheet->touched.count; i++) {
		for (u64 word = sheet->touched.at[i]; word; word &= word - 1) {
			u32 track = 64 * i + __builtin_ctzll(word);
			const struct tally *tally = sheet->by_track.at[track];

			sheet->by_track.at[track] = NULL;
			*slot++ = (struct slot){ track, to - (u8 *)node };
			to = tally_pack(to, tally, node->first_ns);
			for (size_t k = 0; k < ARRAY_SIZE(kinds.words); k++)
				kinds.words[k] |= tally->cell.kinds.words[k];
		}
		sheet->touched.at[i] = 0;
	}
	node->kinds = kinds;
	sheet->used = 0;
	return memset(to, 0, PACKED_SLACK) + PACKED_SLACK;
}

/* Stores the sheet as a node, and returns a copy to make its parent from. */
static struct node *finish_node(struct builder *builder, struct node head,
				const u64 *children, u64 *offset)
{
	struct node *node;
	size_t size;

	head.slot_count = builder->sheet.used;
	array_reserve(&builder->packed,
		      sizeof(head) + PACKED_SLACK +
			      head.child_count * sizeof(u64) +
			      head.slot_count *
				      (sizeof(struct slot) + MAX_PACKED_TALLY));
	node = memcpy(builder->packed.at, &head, sizeof(head));
	for (u32 i = 0; i < head.child_count; i++)
		node->children[i] = children[i];
	size = pack_sheet(&builder->sheet, node) - builder->packed.at;
	*offset = store_append(builder->store, node, size);
	return memcpy(must(malloc(size)), node, size);
}

static void add_child(struct sheet *sheet, const struct node *child)
{
	const struct slot *slots = node_slots(child);

	for (u32 i = 0; i < child->slot_count; i++) {
		struct tally *tally = tally_of(sheet, slots[i].track);
		struct edges edges;
		const u8 *sums =
			edges_unpack((const u8 *)child + slots[i].offset,
				     &edges, child->first_ns);

		if (edges.first_ns != NO_TIME) {
			reach(tally, edges.first_ns);
			tally->edges.last = edges.last;
		}
		sums_unpack(sums, &tally->cell, &tally->shares);
	}
}

static struct node *make_parent(struct builder *builder, struct level *level,
				u64 *offset)
{
	struct node head = { .first_ns = level->group.first_ns,
			     .last_ns = level->group.last_ns,
			     .first_seq = level->nodes[0]->first_seq,
			     .child_count = level->group.count };

	end_group(&level->group);
	*offset = level->offsets[0];
	if (head.child_count == 1)
		return level->nodes[0];
	for (u32 i = 0; i < head.child_count; i++) {
		head.events += level->nodes[i]->events;
		add_child(&builder->sheet, level->nodes[i]);
		free(level->nodes[i]);
	}
	return finish_node(builder, head, level->offsets, offset);
}

static void add_node(struct builder *builder, struct node *node, u64 offset)
{
	for (size_t height = 0; node; height++) {
		struct node *parent = NULL;
		u64 parent_offset = 0;
		struct level *level;

		if (height == builder->levels.count)
			*array_push(&builder->levels) = (struct level){};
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
	struct node head = { .first_ns = builder->leaf.first_ns,
			     .last_ns = builder->leaf.last_ns,
			     .first_seq = builder->events,
			     .events = builder->leaf.count };
	struct node *leaf;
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
	size_t full = builder->sheet.used <= FEW_TALLIES ? LEAF_EVENTS / 2 :
							   LEAF_EVENTS;

	if (ends_before(&builder->leaf, ns, full))
		builder_flush(builder);
	extend(&builder->leaf, ns, ns);
}

/* Nearly every time is no rounder than one that the leaf already has. */
static inline void move_to(struct builder *builder, s64 ns)
{
	struct group *leaf = &builder->leaf;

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
		cell_add_event(&tally_of(&builder->sheet, tracks[i])->cell, id);
	if (!event_value(event, &value))
		return;
	cell_add_value(&tally_of(&builder->sheet, event->track)->cell, value);
	if (event->nesting)
		cell_add_value(&tally_of(&builder->sheet, tracks[0])->cell,
			       value);
}

void builder_add(struct builder *builder, const struct step *step,
		 const struct event *event)
{
	const struct change *change = step->changes.at;

	for (size_t left = step->changes.count; left; left--, change++) {
		struct state state = { change->ns, change->who,
				       change->activity };
		struct tally *tally;

		move_to(builder, state.since_ns);
		tally = tally_of(&builder->sheet, change->track);
		reach(tally, state.since_ns);
		tally->edges.last = state;
	}
	if (event)
		add_event(builder, event);
}

void builder_forest(const struct builder *builder, struct forest *forest)
{
	forest->roots.count = 0;
	for (size_t height = builder->levels.count; height--;) {
		const struct level *level = &builder->levels.at[height];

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
	builder->sheet.empty_cell = empty_cell;
	return builder;
}

void builder_free(struct builder *builder)
{
	if (!builder)
		return;
	array_for_each(level, &builder->levels)
		for (size_t i = 0; i < level->group.count; i++)
			free(level->nodes[i]);
	array_for_each(tally, &builder->sheet.tallies)
		free(*tally);
	free(builder->levels.at);
	free(builder->packed.at);
	free(builder->sheet.tallies.at);
	free(builder->sheet.by_track.at);
	free(builder->sheet.touched.at);
	free(builder);
}

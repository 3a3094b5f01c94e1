// SPDX-License-Identifier: MIT
/*
 * Fills a window's cells from left to right.  A node that fits in one column is
 * taken whole; a leaf that does not is read again from the log.
 */
#include "viewer/index/internal.h"

struct cell_fill {
	struct index *index;
	struct window window;
	s64 end_ns;
	const struct row *rows;
	struct index_cell *cells;
	struct time_shares *shares;
	struct row_sources *sources;
	u32 *first_sources; /* by track: a source plus one, or 0 */
	u32 track_count;

	/* This is the column that is being filled, or -1 before the window. */
	s64 column;
	s64 column_from_ns;
	s64 column_end_ns;
};

#define for_each_source(source, fill, track)                                \
	for (struct row_source *source = first_source(fill, track); source; \
	     source = source_number(fill, source->next))

static inline struct row_source *source_number(const struct cell_fill *fill,
					       u32 number)
{
	return number ? &fill->sources->all.at[number - 1] : NULL;
}

static inline struct row_source *first_source(const struct cell_fill *fill,
					      u32 track)
{
	return source_number(fill, track < fill->track_count ?
					   fill->first_sources[track] :
					   0);
}

static inline void move_to(struct cell_fill *fill, s64 ns)
{
	const struct window *window = &fill->window;

	if (likely(ns < fill->column_end_ns))
		return;
	fill->column = (ns - window->from_ns) / window->cell_ns;
	fill->column_from_ns = window->from_ns + fill->column * window->cell_ns;
	fill->column_end_ns = fill->column_from_ns + window->cell_ns;
}

static inline size_t cell_number(const struct cell_fill *fill,
				 const struct row_source *source, s64 column)
{
	return (size_t)source->row * fill->window.columns + column;
}

static inline void fill_time(struct cell_fill *fill,
			     const struct row_source *source, s64 column,
			     s64 ns)
{
	size_t at = cell_number(fill, source, column);

	cell_add_time(&fill->cells[at], &fill->shares[at], &source->state, ns);
	if (unlikely(fill->rows[source->row].kind == ROW_COUNTER) && ns &&
	    source->state.activity == ACT_RUNNING) {
		cell_add_value(&fill->cells[at], source->state.who);
		fill->cells[at].who = source->state.who;
	}
}

/*
 * Adds the source's state to the cells, from its start up to @ns, which must be
 * in the present column.
 */
static inline void fill_until(struct cell_fill *fill,
			      const struct row_source *source, s64 ns)
{
	const struct window *window = &fill->window;
	s64 from = MAX(source->state.since_ns, window->from_ns), column;

	if (source->state.activity == ACT_NONE || ns <= from ||
	    (source->losses_only && source->state.activity != ACT_LOST))
		return;
	if (from < fill->column_from_ns) {
		column = (from - window->from_ns) / window->cell_ns;
		for (; column < fill->column; column++) {
			s64 end = window->from_ns +
				  (column + 1) * window->cell_ns;

			fill_time(fill, source, column, end - from);
			from = end;
		}
	}
	if (ns > from)
		fill_time(fill, source, fill->column, ns - from);
}

static inline void take_state(struct cell_fill *fill, struct row_source *source,
			      s64 first_ns, struct state last)
{
	fill_until(fill, source, first_ns);
	source->state = last;
	if (fill->column >= 0 && last.activity == ACT_RUNNING)
		fill->cells[cell_number(fill, source, fill->column)].who =
			last.who;
}

static void fill_from_change(const struct change *change, void *arg)
{
	struct cell_fill *fill = arg;

	if (change->ns >= fill->end_ns)
		return;
	for_each_source(source, fill, change->track) {
		move_to(fill, change->ns);
		take_state(fill, source, change->ns,
			   (struct state){ change->ns, change->who,
					   change->activity });
	}
}

static void fill_from_event(const struct event *event, void *arg)
{
	struct cell_fill *fill = arg;
	u32 tracks[EVENT_TRACKS];
	unsigned int count;
	s64 value = 0;
	bool valued;

	if (event->record.ns < fill->window.from_ns ||
	    event->record.ns >= fill->end_ns)
		return;
	move_to(fill, event->record.ns);
	count = event_tracks(fill->index->model, event, tracks);
	valued = event_value(event, &value);
	for (unsigned int i = 0; i < count; i++) {
		for_each_source(source, fill, tracks[i]) {
			struct index_cell *cell = &fill->cells[cell_number(
				fill, source, fill->column)];

			if (source->losses_only)
				continue;
			cell_add_event(cell, event->record.id);
			if (valued && (tracks[i] == event->track ||
				       (!i && event->nesting)))
				cell_add_value(cell, value);
		}
	}
}

static void fill_from_summary(struct cell_fill *fill, struct row_source *source,
			      const struct index_node *node,
			      const struct node_slot *slot)
{
	const u8 *summary = slot_summary(&fill->index->store, node, slot);
	size_t at = cell_number(fill, source, fill->column);
	struct summary_edges edges;
	const u8 *sums;

	if (unlikely(!summary))
		return;
	sums = summary_unpack_edges(summary, &edges, node->first_ns);
	if (edges.first_ns != NO_TIME)
		take_state(fill, source, edges.first_ns, edges.last);
	if (fill->column < 0)
		return;
	if (source->losses_only) {
		struct track_summary all = {};

		summary_unpack_sums(sums, &all.cell, &all.shares);
		fill->cells[at].ns[ACT_LOST] += all.cell.ns[ACT_LOST];
	} else {
		summary_unpack_sums(sums, &fill->cells[at], &fill->shares[at]);
	}
}

/*
 * A node is seldom in the CPU's cache.  Prefetching a few summaries before any
 * is read lets the misses overlap.
 */
static void fill_from_few_slots(struct cell_fill *fill,
				const struct index_node *node)
{
	const struct node_slot *slots = node_slots(node);

	array_for_each(source, &fill->sources->all) {
		/* Neighbouring nodes tend to have the same tracks. */
		if (source->slot >= node->slot_count ||
		    slots[source->slot].track != source->track)
			source->slot =
				node_find_slot(node, source->track) - slots;
		__builtin_prefetch((const u8 *)node +
				   slots[source->slot].offset);
	}
	array_for_each(source, &fill->sources->all)
		if (slots[source->slot].track == source->track)
			fill_from_summary(fill, source, node,
					  &slots[source->slot]);
}

/* This goes through the slots or the sources, whichever is the quicker. */
static void fill_from_node(struct cell_fill *fill,
			   const struct index_node *node)
{
	const struct node_slot *slots = node_slots(node);

	if (!node_load_slots(&fill->index->store, node))
		return;
	if (node->slot_count > 4 * fill->sources->all.count) {
		fill_from_few_slots(fill, node);
		return;
	}
	for (u32 i = 0; i < node->slot_count; i++)
		for_each_source(source, fill, slots[i].track)
			fill_from_summary(fill, source, node, &slots[i]);
}

static bool has_any_source(struct cell_fill *fill,
			   const struct index_node *node)
{
	array_for_each(source, &fill->sources->all)
		if (node_summary(&fill->index->store, node, source->track))
			return true;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is a few dozen deep at most. */
static void fill_from_nodes(struct cell_fill *fill, const u64 *offsets,
			    size_t count)
{
	struct leaf_visitor visitor = { fill_from_change,
					fill->window.columns ? fill_from_event :
							       NULL,
					fill };

	for (size_t i = 0; i < count; i++) {
		const struct index_node *node =
			node_at(&fill->index->store, offsets[i]);

		if (!node || node->first_ns >= fill->end_ns)
			return;
		move_to(fill, node->first_ns);
		if (node->last_ns < fill->column_end_ns)
			fill_from_node(fill, node);
		else if (node->child_count)
			fill_from_nodes(fill, node->children,
					node->child_count);
		else if (has_any_source(fill, node))
			index_visit_leaf(fill->index, node, &visitor);
	}
}

static void fill_window(struct cell_fill *fill)
{
	const struct window *window = &fill->window;
	struct index *index = fill->index;

	store_trim(&index->store);
	fill->end_ns = window->from_ns + window->cell_ns * window->columns;
	fill->column = -1;
	fill->column_end_ns = window->from_ns;
	fill->track_count = model_track_count(index->model);
	fill->first_sources = new_zeroed(u32, fill->track_count);
	array_for_each(source, &fill->sources->all) {
		source->next = fill->first_sources[source->track];
		fill->first_sources[source->track] =
			source - fill->sources->all.at + 1;
	}
	fill_from_nodes(fill, index->forest.roots.at,
			index->forest.roots.count);
	free(fill->first_sources);
}

void row_sources_seek(struct index *index, struct row_sources *sources, s64 ns)
{
	fill_window(&(struct cell_fill){ .index = index,
					 .window = { ns + 1, 1, 0 },
					 .sources = sources });
}

static void finish_cell(struct index_cell *cell,
			const struct time_shares *shares, enum row_kind kind)
{
	if (cell->low > cell->high)
		cell->low = cell->high = 0;
	if (kind == ROW_COUNTER)
		return;
	cell->who = NO_WHO;
	for (unsigned int i = 0; i < shares->count; i++) {
		if (!i || shares->ns[i] > cell->who_ns) {
			cell->who = shares->who[i];
			cell->who_ns = shares->ns[i];
		}
	}
}

void index_cells(struct index *index, const struct window *window,
		 const struct row *rows, size_t row_count,
		 struct index_cell *cells)
{
	size_t count = row_count * window->columns;
	struct row_sources sources = {};
	struct cell_fill fill = { .index = index,
				  .window = *window,
				  .rows = rows,
				  .cells = cells,
				  .sources = &sources };
	s64 end_ns;

	if (!count)
		return;
	fill.shares = new_zeroed(struct time_shares, count);
	for (size_t i = 0; i < count; i++)
		cells[i] = empty_cell;
	for (size_t i = 0; i < row_count; i++)
		row_sources_add(&sources, index->model, rows[i], i);
	fill_window(&fill);

	end_ns = MIN(fill.end_ns, index->status.indexed_ns);
	move_to(&fill, end_ns);
	array_for_each(source, &sources.all)
		fill_until(&fill, source, end_ns);
	for (size_t row = 0, i = 0; row < row_count; row++)
		for (unsigned int column = 0; column < window->columns;
		     column++, i++)
			finish_cell(&cells[i], &fill.shares[i], rows[row].kind);
	free(fill.shares);
	free(sources.all.at);
}

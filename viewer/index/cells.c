// SPDX-License-Identifier: MIT
/*
 * Paints a window from left to right: with whole nodes where they fit in one
 * column, and from the log where a leaf does not.
 */
#include "viewer/index/private.h"

struct painting {
	struct index *index;
	struct window window;
	s64 end_ns;
	const struct row *rows;
	struct cell *cells;
	struct shares *shares;
	struct sources *sources;
	u32 *first_sources; /* by track: a source plus one, or 0 */
	u32 track_count;

	/* The column that is being painted; -1 before the window. */
	s64 column;
	s64 column_from_ns;
	s64 column_end_ns;
};

#define for_each_source(source, painting, track)                            \
	for (struct source *source = first_source(painting, track); source; \
	     source = source_number(painting, source->next))

static inline struct source *source_number(const struct painting *painting,
					   u32 number)
{
	return number ? &painting->sources->all.at[number - 1] : NULL;
}

static inline struct source *first_source(const struct painting *painting,
					  u32 track)
{
	return source_number(painting, track < painting->track_count ?
					       painting->first_sources[track] :
					       0);
}

static inline void move_to(struct painting *painting, s64 ns)
{
	const struct window *window = &painting->window;

	if (likely(ns < painting->column_end_ns))
		return;
	painting->column = (ns - window->from_ns) / window->cell_ns;
	painting->column_from_ns =
		window->from_ns + painting->column * window->cell_ns;
	painting->column_end_ns = painting->column_from_ns + window->cell_ns;
}

static inline size_t place(const struct painting *painting,
			   const struct source *source, s64 column)
{
	return (size_t)source->row * painting->window.columns + column;
}

static inline void paint_time(struct painting *painting,
			      const struct source *source, s64 column, s64 ns)
{
	size_t at = place(painting, source, column);

	cell_add_time(&painting->cells[at], &painting->shares[at],
		      &source->state, ns);
	if (unlikely(painting->rows[source->row].kind == ROW_COUNTER) && ns &&
	    source->state.activity == ACT_RUNNING) {
		cell_add_value(&painting->cells[at], source->state.who);
		painting->cells[at].who = source->state.who;
	}
}

/* Paints the source's state from its start up to @ns, in the present column. */
static inline void carry(struct painting *painting, const struct source *source,
			 s64 ns)
{
	const struct window *window = &painting->window;
	s64 from = MAX(source->state.since_ns, window->from_ns), column;

	if (source->state.activity == ACT_NONE || ns <= from ||
	    (source->losses_only && source->state.activity != ACT_LOST))
		return;
	if (from < painting->column_from_ns) {
		column = (from - window->from_ns) / window->cell_ns;
		for (; column < painting->column; column++) {
			s64 end = window->from_ns +
				  (column + 1) * window->cell_ns;

			paint_time(painting, source, column, end - from);
			from = end;
		}
	}
	if (ns > from)
		paint_time(painting, source, painting->column, ns - from);
}

static inline void take_state(struct painting *painting, struct source *source,
			      s64 first_ns, struct state last)
{
	carry(painting, source, first_ns);
	source->state = last;
	if (painting->column >= 0 && last.activity == ACT_RUNNING)
		painting->cells[place(painting, source, painting->column)].who =
			last.who;
}

static void paint_change(const struct change *change, void *arg)
{
	struct painting *painting = arg;

	if (change->ns >= painting->end_ns)
		return;
	for_each_source(source, painting, change->track) {
		move_to(painting, change->ns);
		take_state(painting, source, change->ns,
			   (struct state){ change->ns, change->who,
					   change->activity });
	}
}

static void paint_event(const struct event *event, void *arg)
{
	struct painting *painting = arg;
	u32 tracks[EVENT_TRACKS];
	unsigned int count;
	s64 value = 0;
	bool valued;

	if (event->record.ns < painting->window.from_ns ||
	    event->record.ns >= painting->end_ns)
		return;
	move_to(painting, event->record.ns);
	count = event_tracks(painting->index->model, event, tracks);
	valued = event_value(event, &value);
	for (unsigned int i = 0; i < count; i++) {
		for_each_source(source, painting, tracks[i]) {
			struct cell *cell = &painting->cells[place(
				painting, source, painting->column)];

			if (source->losses_only)
				continue;
			cell_add_event(cell, event->record.id);
			if (valued && (tracks[i] == event->track ||
				       (!i && event->nesting)))
				cell_add_value(cell, value);
		}
	}
}

static void paint_tally(struct painting *painting, struct source *source,
			const struct node *node, const struct slot *slot)
{
	const u8 *tally = slot_tally(&painting->index->store, node, slot);
	size_t at = place(painting, source, painting->column);
	struct edges edges;
	const u8 *sums;

	if (unlikely(!tally))
		return;
	sums = edges_unpack(tally, &edges, node->first_ns);
	if (edges.first_ns != NO_TIME)
		take_state(painting, source, edges.first_ns, edges.last);
	if (painting->column < 0)
		return;
	if (source->losses_only) {
		struct tally all = {};

		sums_unpack(sums, &all.cell, &all.shares);
		painting->cells[at].ns[ACT_LOST] += all.cell.ns[ACT_LOST];
	} else {
		sums_unpack(sums, &painting->cells[at], &painting->shares[at]);
	}
}

/*
 * A node is seldom in the CPU's cache.  Asking for a few tallies before any is
 * read lets the misses overlap.
 */
static void paint_few(struct painting *painting, const struct node *node)
{
	const struct slot *slots = node_slots(node);

	array_for_each(source, &painting->sources->all) {
		/* Neighbouring nodes tend to have the same tracks. */
		if (source->slot >= node->slot_count ||
		    slots[source->slot].track != source->track)
			source->slot = node_slot(node, source->track) - slots;
		__builtin_prefetch((const u8 *)node +
				   slots[source->slot].offset);
	}
	array_for_each(source, &painting->sources->all)
		if (slots[source->slot].track == source->track)
			paint_tally(painting, source, node,
				    &slots[source->slot]);
}

/* Looks each of the shorter list up in the longer. */
static void paint_whole(struct painting *painting, const struct node *node)
{
	const struct slot *slots = node_slots(node);

	if (!node_load_slots(&painting->index->store, node))
		return;
	if (node->slot_count > 4 * painting->sources->all.count) {
		paint_few(painting, node);
		return;
	}
	for (u32 i = 0; i < node->slot_count; i++)
		for_each_source(source, painting, slots[i].track)
			paint_tally(painting, source, node, &slots[i]);
}

static bool concerns(struct painting *painting, const struct node *node)
{
	array_for_each(source, &painting->sources->all)
		if (node_tally(&painting->index->store, node, source->track))
			return true;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is a few dozen deep at most. */
static void paint_nodes(struct painting *painting, const u64 *offsets,
			size_t count)
{
	struct visitor visitor = { paint_change,
				   painting->window.columns ? paint_event :
							      NULL,
				   painting };

	for (size_t i = 0; i < count; i++) {
		const struct node *node =
			node_at(&painting->index->store, offsets[i]);

		if (!node || node->first_ns >= painting->end_ns)
			return;
		move_to(painting, node->first_ns);
		if (node->last_ns < painting->column_end_ns)
			paint_whole(painting, node);
		else if (node->child_count)
			paint_nodes(painting, node->children,
				    node->child_count);
		else if (concerns(painting, node))
			walk_leaf(painting->index, node, &visitor);
	}
}

static void paint(struct painting *painting)
{
	const struct window *window = &painting->window;
	struct index *index = painting->index;

	store_trim(&index->store);
	painting->end_ns = window->from_ns + window->cell_ns * window->columns;
	painting->column = -1;
	painting->column_end_ns = window->from_ns;
	painting->track_count = model_track_count(index->model);
	painting->first_sources = new_zeroed(u32, painting->track_count);
	array_for_each(source, &painting->sources->all) {
		source->next = painting->first_sources[source->track];
		painting->first_sources[source->track] =
			source - painting->sources->all.at + 1;
	}
	paint_nodes(painting, index->forest.roots.at,
		    index->forest.roots.count);
	free(painting->first_sources);
}

void sources_settle(struct index *index, struct sources *sources, s64 ns)
{
	paint(&(struct painting){ .index = index,
				  .window = { ns + 1, 1, 0 },
				  .sources = sources });
}

static void finish_cell(struct cell *cell, const struct shares *shares,
			enum row_kind kind)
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
		 const struct row *rows, size_t row_count, struct cell *cells)
{
	size_t count = row_count * window->columns;
	struct sources sources = {};
	struct painting painting = { .index = index,
				     .window = *window,
				     .rows = rows,
				     .cells = cells,
				     .sources = &sources };
	s64 end_ns;

	if (!count)
		return;
	painting.shares = new_zeroed(struct shares, count);
	for (size_t i = 0; i < count; i++)
		cells[i] = empty_cell;
	for (size_t i = 0; i < row_count; i++)
		sources_add(&sources, index->model, rows[i], i);
	paint(&painting);

	end_ns = MIN(painting.end_ns, index->status.indexed_ns);
	move_to(&painting, end_ns);
	array_for_each(source, &sources.all)
		carry(&painting, source, end_ns);
	for (size_t row = 0, i = 0; row < row_count; row++)
		for (unsigned int column = 0; column < window->columns;
		     column++, i++)
			finish_cell(&cells[i], &painting.shares[i],
				    rows[row].kind);
	free(painting.shares);
	free(sources.all.at);
}

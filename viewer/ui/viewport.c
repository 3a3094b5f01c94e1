// SPDX-License-Identifier: MIT
#include "viewer/ui/event_glyphs.h"
#include "viewer/ui/response_lane.h"
#include "viewer/ui/window.h"

/*
 * Returns true if @cache has these rows on this grid, though perhaps at another
 * time.
 */
static bool cache_suits(const struct cell_cache *cache,
			const struct window *window, const struct row *rows,
			size_t count)
{
	return cache->window.cell_ns == window->cell_ns &&
	       cache->window.columns == window->columns &&
	       !((window->from_ns - cache->window.from_ns) % window->cell_ns) &&
	       cache->rows.count == count &&
	       !memcmp(cache->rows.at, rows, count * sizeof(*rows));
}

/* Keeps the columns that a pan leaves in view. */
static void cache_shift(struct view *view, struct cell_cache *cache, int shift)
{
	struct window *window = &cache->window;
	int added = abs(shift), kept = window->columns - added;
	struct window strip = {
		window_time(window, shift > 0 ? (int)window->columns : shift),
		window->cell_ns, added
	};
	struct index_cell *fresh =
		new_zeroed(struct index_cell, cache->rows.count * added);

	index_cells(view->index, &strip, cache->rows.at, cache->rows.count,
		    fresh);
	for (size_t i = 0; i < cache->rows.count; i++) {
		struct index_cell *line = cache->cells.at + i * window->columns;

		memmove(line + MAX(-shift, 0), line + MAX(shift, 0),
			kept * sizeof(*line));
		memcpy(line + (shift > 0 ? kept : 0), fresh + i * added,
		       added * sizeof(*line));
	}
	window->from_ns = window_time(window, shift);
	free(fresh);
}

const struct index_cell *viewport_cells(struct view *view,
					struct cell_cache *cache,
					const struct window *window,
					const struct row *rows, size_t count)
{
	s64 shift = (window->from_ns - cache->window.from_ns) / window->cell_ns;

	if (!count)
		return NULL;
	if (cache->revision == view->revision &&
	    llabs(shift) < window->columns &&
	    cache_suits(cache, window, rows, count)) {
		if (shift)
			cache_shift(view, cache, shift);
		return cache->cells.at;
	}
	cache->window = *window;
	cache->revision = view->revision;
	cache->rows.count = 0;
	for (size_t i = 0; i < count; i++)
		*array_push(&cache->rows) = rows[i];
	array_reserve(&cache->cells, count * window->columns);
	index_cells(view->index, window, rows, count, cache->cells.at);
	return cache->cells.at;
}

static size_t want(struct viewport *viewport, struct row row)
{
	for (size_t i = 0; i < viewport->wanted.count; i++)
		if (!memcmp(&viewport->wanted.at[i], &row, sizeof(row)))
			return i;
	*array_push(&viewport->wanted) = row;
	return viewport->wanted.count - 1;
}

static struct row interrupts_of(struct row cpu)
{
	return (struct row){ .kind = ROW_INTERRUPTS, .id = cpu.id };
}

/* Returns false unless @node is a lane of cycles that a program marks itself. */
static bool find_loss_row(const struct view *view, const struct row_node *node,
			  struct row *row)
{
	enum cycle_kind kind;

	if (!node->is_response_lane)
		return false;
	kind = responses_of(view->cycles.shown, node->row.id)->loop->info.kind;
	*row = kind == CYCLE_BY_SPAN ? (struct row){ ROW_SPAN, node->row.id } :
				       (struct row){ .kind = ROW_ALL };
	return cycle_kind_is_marked(kind);
}

static void list_strips(struct view *view)
{
	struct viewport *viewport = &view->viewport;
	const struct rows *rows = &view->rows;
	struct row losses;
	int line;

	viewport->strips.count = viewport->wanted.count = 0;
	for (int y = 0; y < view->layout.bars.height &&
			(line = rows_line_at(view, y)) >= 0;
	     y++) {
		const struct row_node *node =
			&rows->nodes.at[rows->lines.at[line]];

		*array_push(&viewport->strips) = (struct strip){ .node = node };
		want(viewport, node->row);
		if (node->row.kind == ROW_CPU)
			want(viewport, interrupts_of(node->row));
		if (find_loss_row(view, node, &losses))
			want(viewport, losses);
	}
}

/* A snapshot begins long after most sleepers were last seen. */
static s64 find_unseen_end(struct view *view, struct row row)
{
	struct row_state state = index_state_at(view->index, row, 0);

	if (state.activity == ACT_NONE && state.to_ns < view->status.indexed_ns)
		state = index_state_at(view->index, row, state.to_ns);
	return state.activity == ACT_UNKNOWN && state.who == NO_WHO ?
		       state.to_ns :
		       NO_TIME;
}

static int count_unseen_columns(struct view *view, const struct strip *strip)
{
	struct row_node *task = &view->rows.nodes.at[strip->node->owner];
	int x = 0;

	while (x < view->window.columns && !strip->cells[x].ns[ACT_UNKNOWN])
		x++;
	if (x == view->window.columns)
		return 0;
	if (task->unseen_revision != view->revision)
		task->unseen_ns = find_unseen_end(view, task->row);
	task->unseen_revision = view->revision;
	if (task->unseen_ns == NO_TIME)
		return 0;
	return window_column(&view->window, task->unseen_ns - 1) + 1;
}

static bool has_event_lane_below(const struct viewport *viewport,
				 const struct strip *strip)
{
	const struct strip *end = viewport->strips.at + viewport->strips.count;

	for (const struct strip *below = strip + 1;
	     below < end && below->node->owner == strip->node->owner; below++)
		if (below->node->is_event_lane)
			return true;
	return false;
}

/* A strip draws what the one below it would, when that one is not there. */
static void assign_cells(struct view *view, struct strip *strip,
			 const struct index_cell *cells)
{
	struct viewport *viewport = &view->viewport;
	const struct row_node *node = strip->node, *below = NULL;
	size_t columns = view->window.columns;
	struct row losses;

	if (strip + 1 < viewport->strips.at + viewport->strips.count &&
	    strip[1].node->owner == node->owner)
		below = strip[1].node;
	strip->cells = cells + want(viewport, node->row) * columns;
	strip->lane_below = has_event_lane_below(viewport, strip);
	if (node->row.kind == ROW_TASK)
		strip->unseen_columns = count_unseen_columns(view, strip);
	if (find_loss_row(view, node, &losses))
		strip->losses = cells + want(viewport, losses) * columns;
	if (row_is_interrupts(node->row))
		strip->interrupts = strip->cells;
	else if (node->row.kind == ROW_CPU &&
		 !(below && below->row.kind == ROW_INTERRUPTS))
		strip->interrupts =
			cells +
			want(viewport, interrupts_of(node->row)) * columns;
}

static void make_strips(struct view *view)
{
	struct viewport *viewport = &view->viewport;
	size_t columns = view->window.columns;
	const struct index_cell *cells;

	rows_scroll(view);
	list_strips(view);
	cells = viewport_cells(view, &viewport->timeline, &view->window,
			       viewport->wanted.at, viewport->wanted.count);
	array_reserve(&viewport->glyph_ids, viewport->strips.count * columns);
	array_for_each(strip, &viewport->strips) {
		strip->glyph_ids = viewport->glyph_ids.at +
				   (strip - viewport->strips.at) * columns;
		assign_cells(view, strip, cells);
	}
	response_lanes_fill(view);
}

void viewport_fill(struct view *view)
{
	make_strips(view);
	array_for_each(strip, &view->viewport.strips)
		event_glyphs_choose(view, strip);
}

const struct strip *viewport_selected(struct view *view)
{
	make_strips(view);
	array_for_each(strip, &view->viewport.strips)
		if (strip->node == rows_selected(view)) {
			event_glyphs_choose(view, strip);
			return strip;
		}
	return NULL;
}

static void cache_free(struct cell_cache *cache)
{
	free(cache->rows.at);
	free(cache->cells.at);
}

static void response_cache_free(struct response_cache *cache)
{
	free(cache->tasks.at);
	free(cache->cells);
}

void viewport_free(struct viewport *viewport)
{
	free(viewport->strips.at);
	free(viewport->glyph_ids.at);
	free(viewport->wanted.at);
	cache_free(&viewport->timeline);
	cache_free(&viewport->overview);
	cache_free(&viewport->summary);
	response_cache_free(&viewport->lanes);
	response_cache_free(&viewport->late_overview);
}

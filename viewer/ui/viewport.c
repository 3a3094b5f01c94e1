// SPDX-License-Identifier: MIT
#include "viewer/ui/event_glyphs.h"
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

static void list_strips(struct view *view)
{
	struct viewport *viewport = &view->viewport;
	const struct rows *rows = &view->rows;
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
	}
}

/* A strip draws what the one below it would, when that one is not there. */
static void assign_cells(struct view *view, struct strip *strip,
			 const struct index_cell *cells)
{
	struct viewport *viewport = &view->viewport;
	const struct row_node *node = strip->node, *below = NULL;
	size_t columns = view->window.columns;

	if (strip + 1 < viewport->strips.at + viewport->strips.count &&
	    strip[1].node->owner == node->owner)
		below = strip[1].node;
	strip->cells = cells + want(viewport, node->row) * columns;
	strip->lane_below = below && below->is_event_lane;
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

void viewport_free(struct viewport *viewport)
{
	free(viewport->strips.at);
	free(viewport->glyph_ids.at);
	free(viewport->wanted.at);
	cache_free(&viewport->timeline);
	cache_free(&viewport->overview);
	cache_free(&viewport->summary);
}

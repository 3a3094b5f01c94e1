/* SPDX-License-Identifier: MIT */
/* The cells on the screen, kept so that most keys need no work of the index. */
#ifndef UI_SHEET_H
#define UI_SHEET_H

#include "viewer/ui/rows.h"

/* One line of the timeline; each array has an item for each column. */
struct strip {
	const struct node *node;
	const struct index_cell *cells;
	const struct index_cell
		*interrupts; /* where to mark long ones, or NULL */
	u16 *marks; /* an event's id, MARK_LONG or 0 */
	u8 crowded; /* an event that there are too many of to draw, or 0 */
	bool lane_below; /* its user events are drawn there */
};

/* Cells of some rows, with what they were asked for. */
struct cell_cache {
	struct window window;
	unsigned int revision;
	ARRAY(struct row) rows;
	ARRAY(struct index_cell) cells;
};

struct sheet {
	ARRAY(struct strip) strips;
	ARRAY(u16) marks;
	ARRAY(struct row) wanted;
	/* What the frame has drawn, for its key. */
	u32 drawn_activities;
	struct kinds drawn_kinds;
	u8 drawn_crowd;
	bool drew_long;
	bool drew_part;
	bool drew_mixed;
	bool drew_overrun;
	bool drew_chain;
	struct cell_cache timeline;
	struct cell_cache overview;
	struct cell_cache summary;
};

/* As index_cells(), unless @cache has the answer. */
const struct index_cell *cells_get(struct view *view, struct cell_cache *cache,
				   const struct window *window,
				   const struct row *rows, size_t count);

/* Makes a strip for each line on the screen. */
void sheet_fill(struct view *view);
/* The cursor's strip, or NULL.  The others are left without their marks. */
const struct strip *sheet_selected(struct view *view);
void sheet_free(struct sheet *sheet);

#endif

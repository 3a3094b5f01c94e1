/* SPDX-License-Identifier: MIT */
/*
 * The viewport holds the timeline's lines that are on the screen.  It caches
 * their cells, so that most keys need no work from the index.
 */
#ifndef UI_VIEWPORT_H
#define UI_VIEWPORT_H

#include "viewer/ui/responses.h"
#include "viewer/ui/rows.h"

/* A strip is one line of the timeline.  Each array has an item for each column. */
struct strip {
	const struct row_node *node;
	const struct index_cell *cells;
	/* Long interrupts are sought in these cells, unless this is NULL. */
	const struct index_cell *interrupts;
	const struct response_cell *responses; /* for a response lane */
	/* These have the losses that may hide a lane's marked cycles; or NULL. */
	const struct index_cell *losses;
	int unseen_columns; /* these come before the log first shows the task */
	u16 *glyph_ids; /* whose glyph is drawn: an event's id, LONG_GLYPH_ID or 0 */
	u8 crowded; /* a kind of event that is too frequent to draw, or 0 */
	bool lane_below; /* a strip below draws this one's user events */
};

/* A cache holds some rows' cells, with the window and rows that they are for. */
struct cell_cache {
	struct window window;
	unsigned int revision;
	ARRAY(struct row) rows;
	ARRAY(struct index_cell) cells;
};

/* This holds a line of cells for each of its tasks. */
struct response_cache {
	struct window window;
	unsigned int revision;
	ARRAY(u32) tasks;
	struct response_cell *cells;
};

struct viewport {
	ARRAY(struct strip) strips;
	ARRAY(u16) glyph_ids;
	ARRAY(struct row) wanted;
	/*
	 * These record what the timeline has drawn, so that its key can explain
	 * just that.
	 */
	u32 drawn_activities;
	struct record_set drawn_kinds;
	u8 drawn_crowd;
	bool drew_long;
	bool drew_part;
	bool drew_mixed;
	bool drew_overrun;
	bool drew_highlight;
	bool drew_unseen;
	bool drew_response;
	bool drew_late;
	struct cell_cache timeline;
	struct cell_cache overview;
	struct cell_cache summary;
	struct response_cache lanes;
	struct response_cache late_overview;
};

/* As index_cells(), unless @cache has the answer. */
const struct index_cell *viewport_cells(struct view *view,
					struct cell_cache *cache,
					const struct window *window,
					const struct row *rows, size_t count);

/* Makes a strip for each line on the screen. */
void viewport_fill(struct view *view);
/* Returns the cursor's strip, or NULL.  No other strip gets its @glyph_ids. */
const struct strip *viewport_selected(struct view *view);
void viewport_free(struct viewport *viewport);

#endif

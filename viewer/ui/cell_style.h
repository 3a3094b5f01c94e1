/* SPDX-License-Identifier: MIT */
/* Turns a cell's times into the one glyph and colour that stand for them. */
#ifndef UI_CELL_STYLE_H
#define UI_CELL_STYLE_H

#include "viewer/ui/view.h"

#define FULL_BLOCK L'█'
/* This shows that a task ran, and was ready, each for over a quarter of a column. */
#define MIXED_GLYPH L'▒'
#define MIXED_NAME "ran and waited"
/* This stands for a task's unknown state before the log first shows it. */
#define UNSEEN_GLYPH L'┈'
#define UNSEEN_NAME "not seen yet"

/* This says how a state is drawn, and what the legend says of it. */
struct state_legend {
	wchar_t glyph;
	enum ink ink;
	const char *name;
	const char *text;
};

/* A cell's style is what its column shows. */
struct cell_style {
	enum activity activity;
	wchar_t glyph;
	enum ink ink;
	s64 who;
	bool solid; /* text on it is drawn in reverse */
	bool shared; /* @who had less than three quarters of the busy time */
};

/* The entry's name is NULL for a state that is not drawn. */
const struct state_legend *cell_style_legend(enum activity activity);

/* Returns the state that @row shows: a task under an interrupt is shown as ready. */
enum activity cell_style_activity(struct row row, enum activity activity);

/*
 * Returns a block as high as @part is of @whole.  It is never empty, and it is
 * full only if @part is nearly all.
 */
wchar_t cell_style_block(double part, double whole);

/* Returns false if the counter has no value in any of the cells. */
bool cell_style_counter_range(const struct index_cell *cells, int count,
			      s64 *low, s64 *high);
/* Returns a style for each of the strip's columns.  The caller frees the array. */
struct cell_style *cell_style_for_columns(const struct view *view,
					  const struct strip *strip);

#endif

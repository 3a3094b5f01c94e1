/* SPDX-License-Identifier: MIT */
/* Turns a cell's times into the one glyph and colour that stand for them. */
#ifndef UI_FACES_H
#define UI_FACES_H

#include "viewer/ui/view.h"

#define FULL_BLOCK L'█'
/* A column in which a task spent over a quarter of the time in each. */
#define MIXED_GLYPH L'▒'
#define MIXED_NAME "ran and waited"

/* How a state is drawn, and what the legend says of it. */
struct look {
	wchar_t glyph;
	enum ink ink;
	const char *name;
	const char *text;
};

/* What a column shows. */
struct face {
	enum activity activity;
	wchar_t glyph;
	enum ink ink;
	s64 who;
	bool solid; /* text on it is drawn in reverse */
	bool shared; /* who had less than three quarters */
};

/* The name is NULL for a state that is not drawn. */
const struct look *look_of(enum activity activity);

/* A task under an interrupt is ready. */
enum activity activity_shown(struct row row, enum activity activity);

/* A block as high as @part is of @whole: never empty, and full only if nearly. */
wchar_t block_glyph(double part, double whole);

/* False if the counter has no value in any of the cells. */
bool counter_range(const struct index_cell *cells, int count, s64 *low,
		   s64 *high);
/* One for each column, to free. */
struct face *faces_of(const struct view *view, const struct strip *strip);

#endif

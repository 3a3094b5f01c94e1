/* SPDX-License-Identifier: MIT */
/* Draws one row's cells: states, glyphs, and names inside the bars. */
#ifndef UI_BAR_H
#define UI_BAR_H

#include "viewer/ui/view.h"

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

/* The name is NULL for a state that is not drawn. */
const struct look *look_of(enum activity activity);

/* A task under an interrupt is ready. */
enum activity activity_shown(struct row row, enum activity activity);

/* A block as high as @part is of @whole: never empty, and full only if nearly. */
wchar_t block_glyph(double part, double whole);

/* False if the counter has no value in any of the cells. */
bool counter_range(const struct cell *cells, int count, s64 *low, s64 *high);
/* @pen is at the strip's first column. */
void bar_draw(struct view *view, const struct strip *strip, struct pen *pen);

#endif

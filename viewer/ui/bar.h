/* SPDX-License-Identifier: MIT */
/* Draws one row's cells: states, glyphs, and names inside the bars. */
#ifndef UI_BAR_H
#define UI_BAR_H

#include "viewer/ui/cell_style.h"

/* @pen is at the strip's first column. */
void bar_draw(struct view *view, const struct strip *strip, struct pen *pen);

#endif

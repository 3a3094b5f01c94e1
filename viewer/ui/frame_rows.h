/* SPDX-License-Identifier: MIT */
/* What is special about a frame scheduler's row. */
#ifndef UI_FRAME_ROWS_H
#define UI_FRAME_ROWS_H

#include "viewer/ui/cell_style.h"

#define OVERRUN_GLYPH L'▞'
#define OVERRUN_NAME "overrun frame"
#define BOUNDARY_GLYPH L'┆'

/* Returns the name of @activity in such a row, or NULL if it has its usual name. */
const char *frame_rows_state_name(enum activity activity);

/* Repaints the work of each frame that was overrun. */
void frame_rows_mark_overruns(const struct view *view,
			      const struct strip *strip,
			      struct cell_style *styles);

/*
 * Returns the strip whose frame boundaries are drawn through all rows.  That is
 * the cursor's strip, or else the first of a frame scheduler.  Returns NULL if
 * there is none, or if its frames are too narrow.
 */
const struct strip *frame_rows_ruling_strip(const struct view *view);

#endif

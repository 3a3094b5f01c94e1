/* SPDX-License-Identifier: MIT */
/* What is special about a frame scheduler's row. */
#ifndef UI_FRAME_ROWS_H
#define UI_FRAME_ROWS_H

#include "viewer/ui/faces.h"

#define OVERRUN_GLYPH L'▞'
#define OVERRUN_NAME "overrun frame"
#define BOUNDARY_GLYPH L'┆'

/* What @activity means in such a row; NULL if it is as in any other. */
const char *frame_state_name(enum activity activity);

/* Repaints the work of each frame that was overrun. */
void frames_mark_overruns(const struct view *view, const struct strip *strip,
			  struct face *faces);

/*
 * The strip whose boundaries are drawn through all rows: the cursor's or else the
 * first, if its frames are wide enough; or NULL.
 */
const struct strip *frames_ruling_strip(const struct view *view);

#endif

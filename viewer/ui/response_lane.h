/* SPDX-License-Identifier: MIT */
/* Draws the lane of a thread's responses, and the overview's marks. */
#ifndef UI_RESPONSE_LANE_H
#define UI_RESPONSE_LANE_H

#include "viewer/ui/view.h"

#define LATE_GLYPH L'!'
#define LATE_NAME "late cycle"
#define RESPONSE_GLYPH L'▂'
#define RESPONSE_NAME "response"

/* Gives each response lane on the screen its cells. */
void response_lanes_fill(struct view *view);
/* Returns a cell for each column of @window, with all threads that are judged. */
const struct response_cell *
response_lanes_overview(struct view *view, const struct window *window);

void response_lane_draw_label(struct view *view, u32 task, struct pen *pen);
void response_lane_draw(struct view *view, const struct strip *strip,
			struct pen *pen);
/* Says what the cursor's column has, for the inspector. */
void response_lane_describe(struct view *view, const struct strip *strip,
			    struct text *text);

#endif

/* SPDX-License-Identifier: MIT */
/* The lines above the rows: title, overview, ruler, and the cursor's time. */
#ifndef UI_HEADER_H
#define UI_HEADER_H

#include "viewer/ui/view.h"

enum { TITLE_LINE, OVERVIEW_LINE, RULER_LINE, CURSOR_LINE, HEADER_LINES };

void header_draw(struct view *view);

#endif

/* SPDX-License-Identifier: MIT */
/* The lines above the rows: title, verdict, overview, ruler, and the cursor's time. */
#ifndef UI_HEADER_H
#define UI_HEADER_H

#include "viewer/ui/view.h"

#define TITLE_LINE 0

void header_draw(struct view *view);

#endif

/* SPDX-License-Identifier: MIT */
/* The rows with their labels, the cursor over them, and the key below. */
#ifndef UI_TIMELINE_H
#define UI_TIMELINE_H

#include "viewer/ui/view.h"

void timeline_draw(struct view *view);

#endif

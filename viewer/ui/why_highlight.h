/* SPDX-License-Identifier: MIT */
/* Highlights, on the timeline, the time that an explanation blames. */
#ifndef UI_WHY_HIGHLIGHT_H
#define UI_WHY_HIGHLIGHT_H

#include "viewer/ui/view.h"

/* Restyles a strip that @pen has drawn.  Returns true if any of its time is blamed. */
bool why_highlight_draw(const struct view *view, const struct strip *strip,
			const struct pen *pen);

#endif

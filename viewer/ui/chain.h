/* SPDX-License-Identifier: MIT */
/* Picks out, on the timeline, the time that an explanation blames. */
#ifndef UI_CHAIN_H
#define UI_CHAIN_H

#include "viewer/ui/view.h"

/* Restyles a strip that @pen has drawn; returns whether it is in the chain. */
bool chain_draw(const struct view *view, const struct strip *strip,
		const struct pen *pen);

#endif

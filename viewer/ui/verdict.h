/* SPDX-License-Identifier: MIT */
/* Says in one line how many cycles were late, or that the log cannot tell. */
#ifndef UI_VERDICT_H
#define UI_VERDICT_H

#include "viewer/ui/view.h"

void verdict_draw(struct view *view, struct pen *pen);

#endif

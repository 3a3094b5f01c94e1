/* SPDX-License-Identifier: MIT */
/* What stands before a row's bar: its place in the tree, its name, and a priority or a scale. */
#ifndef UI_LABEL_H
#define UI_LABEL_H

#include "viewer/ui/view.h"

void label_draw(struct view *view, const struct strip *strip, struct pen *pen);

#endif

/* SPDX-License-Identifier: MIT */
/* The interval of time that the user has selected. */
#ifndef UI_SELECTION_H
#define UI_SELECTION_H

#include "viewer/ui/view.h"

/* Returns false if nothing is selected. */
bool selection_get(const struct view *view, struct interval *interval);

/* For the key table. */
void selection_mark(struct view *view, int unused);
void selection_zoom(struct view *view, int unused);

#endif

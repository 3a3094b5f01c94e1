/* SPDX-License-Identifier: MIT */
/* The pane that lists the late cycles by cause. */
#ifndef UI_TAIL_PANE_H
#define UI_TAIL_PANE_H

#include "viewer/ui/view.h"

extern const struct pane tail_pane;

/* Returns true if the pane is shown, and has cycles to sort. */
bool tail_pane_is_busy(const struct view *view);
/* Sorts for a moment.  Returns true if that was the last of the work. */
bool tail_pane_work(struct view *view);
void tail_pane_close(struct view *view);

#endif

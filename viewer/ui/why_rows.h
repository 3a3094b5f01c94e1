/* SPDX-License-Identifier: MIT */
/* Keeps the rows of an explanation's tasks in view. */
#ifndef UI_WHY_ROWS_H
#define UI_WHY_ROWS_H

#include "viewer/ui/view.h"
#include "viewer/why/explain.h"

struct why_rows {
	ARRAY(u32) pinned; /* the nodes that were pinned for the answer */
	ARRAY(u32) closed; /* those of them that were closed, to make room */
};

/* Brings the rows of the verdict's tasks together, at the top. */
void why_rows_pin(struct view *view, struct why_rows *taken,
		  const struct explanation *explanation);
void why_rows_restore(struct view *view, struct why_rows *taken);
void why_select_task(struct view *view, u32 task);

#endif

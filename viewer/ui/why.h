/* SPDX-License-Identifier: MIT */
/* The pane that says why a thread was late. */
#ifndef UI_WHY_H
#define UI_WHY_H

#include "viewer/why/explain.h"
#include "viewer/ui/view.h"

extern const struct pane why_pane;

/* Whether a question waits for the log's cycles to be found. */
bool why_is_busy(const struct view *view);
/* Goes on with that for a few milliseconds, and answers if it is done. */
void why_work(struct view *view);
void why_close(struct view *view);

/* For the pane.  The answer may be NULL. */
const struct explanation *why_answer(const struct view *view);
unsigned int why_percent(const struct view *view);
void why_select_task(struct view *view, u32 task);

/* For the key table. */
void why_explain(struct view *view, int unused);
void why_step(struct view *view, int direction);

#endif

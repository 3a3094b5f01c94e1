/* SPDX-License-Identifier: MIT */
/* The pane that says why a thread was late. */
#ifndef UI_WHY_H
#define UI_WHY_H

#include "viewer/text/why/answer.h"
#include "viewer/ui/view.h"

extern const struct pane why_pane;

/* Returns true while a question waits for the log's cycles to be found. */
bool why_is_busy(const struct view *view);
/* Returns true once they are, and why_work() can answer it. */
bool why_is_ready(const struct view *view);
void why_work(struct view *view);
/* Goes to a cycle of @responses, and explains it. */
void why_show(struct view *view, struct responses *responses,
	      const struct loop *loop, const struct cycle *cycle);
/* The rows are arranged for an answer only while its pane is open. */
void why_set_open(struct view *view, bool is_open);
void why_close(struct view *view);

/* These are for the pane.  They return NULL while nothing is explained. */
const struct explanation *why_explanation(const struct view *view);
const struct answer *why_answer(const struct view *view);

/* For the key table. */
void why_explain(struct view *view, int unused);
void why_step(struct view *view, int direction);
void why_step_late(struct view *view, int direction);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * Finds the log's cycles in the viewer's idle time, once the index is whole.  The
 * lanes, the explanations and the tail all take them from here.
 */
#ifndef UI_CYCLES_H
#define UI_CYCLES_H

#include "viewer/ui/responses.h"

struct view;

struct cycles {
	struct responses *shown; /* NULL until the first scan is done */
	struct responses *next; /* the scan that is under way, or NULL */
	unsigned int revision; /* of @shown; cached cells expire with it */
	s64 spent_ns; /* on @next */
	s64 due_ns; /* on index_now_ns(): when a live log is scanned again */
};

void cycles_close(struct cycles *cycles);

/* Returns true if cycles_work() has something to do now. */
bool cycles_are_due(const struct view *view);
/* Works for a few milliseconds.  Returns true if there are new cycles to show. */
bool cycles_work(struct view *view);
/* Does all the work that is due. */
void cycles_finish(struct view *view);
/* Has a live log's new part scanned as soon as can be. */
void cycles_hurry(struct view *view);
unsigned int cycles_percent(const struct view *view);

#endif

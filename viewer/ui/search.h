/* SPDX-License-Identifier: MIT */
/* Searches that show their progress and can be cancelled. */
#ifndef UI_SEARCH_H
#define UI_SEARCH_H

#include "viewer/ui/view.h"

/* Returns SEARCH_UNFINISHED if the user cancelled the search. */
enum search_result search_run(struct view *view, struct event_search *search);

/*
 * Goes to the next or previous match of the view's query, wrapping at the log's
 * ends.
 */
void search_again(struct view *view, int direction);

void search_ask(struct view *view, int unused);

#endif

/* SPDX-License-Identifier: MIT */
/* Searches that show their progress and can be cancelled. */
#ifndef UI_SEARCH_H
#define UI_SEARCH_H

#include "viewer/ui/view.h"

/* SEARCH_UNFINISHED if the user cancelled it. */
enum search_result search_run(struct view *view, struct event_search *search);

/* To the next or previous match of the view's query, round the log's ends. */
void search_again(struct view *view, int direction);

void search_ask(struct view *view, int unused);

#endif

/* SPDX-License-Identifier: MIT */
/* Moves the cursor through time, and from event to event. */
#ifndef UI_TRAVEL_H
#define UI_TRAVEL_H

#include "viewer/ui/view.h"

/* To the event that @column of the cursor's row shows, else to its start. */
void travel_to_column(struct view *view, int column);
void travel_to_time(struct view *view, s64 ns);
/* Also goes to a row that has the event, unless the cursor's row does. */
void travel_to_event(struct view *view, u64 seq);
/* To the first event in the window, from @ns on, if that is quick to find. */
void travel_start_at(struct view *view, s64 ns);
/* After the window has moved away from the cursor. */
void travel_into_window(struct view *view);
/* To the end of what a growing log has so far. */
void travel_tail(struct view *view);
/* Call it before a jump, so that the user can come back. */
void travel_remember(struct view *view);

/* Where a search starts, so as to leave the cursor in @direction. */
bool travel_search_from(struct view *view, int direction,
			struct event_search *search);

/* For the key table; a @direction is 1 or -1. */
void travel_column(struct view *view, int direction);
void travel_pan(struct view *view, int direction);
void travel_end(struct view *view, int direction);
void travel_ask_time(struct view *view, int unused);
void travel_in_row(struct view *view, int direction);
void travel_same_kind(struct view *view, int direction);
void travel_anywhere(struct view *view, int direction);
void travel_link(struct view *view, int direction);
void travel_back(struct view *view, int unused);

#endif

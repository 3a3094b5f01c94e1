/* SPDX-License-Identifier: MIT */
/* Moves the cursor through time, and from event to event. */
#ifndef UI_CURSOR_H
#define UI_CURSOR_H

#include "viewer/ui/view.h"

/* Goes to the event that @column of the cursor's row shows, or else to its start. */
void cursor_to_column(struct view *view, int column);
void cursor_to_time(struct view *view, s64 ns);
/* This also goes to a row that has the event, unless the cursor's row has it. */
void cursor_to_event(struct view *view, u64 seq);
/* Goes to the first event in the window from @ns on, if that is quick to find. */
void cursor_start_at(struct view *view, s64 ns);
/* Brings the cursor back after the window has moved away from it. */
void cursor_into_window(struct view *view);
/* Goes to the end of what a growing log has so far, and keeps to that end. */
void cursor_to_tail(struct view *view);
/* Call this before a jump, so that the user can come back. */
void cursor_remember(struct view *view);

/*
 * Sets @search to start beside the cursor and go in @direction.  Returns false
 * if that is backward from the first event.
 */
bool cursor_search_from(struct view *view, int direction,
			struct event_search *search);

/* For the key table; a @direction is 1 or -1. */
void cursor_step_column(struct view *view, int direction);
void cursor_pan(struct view *view, int direction);
void cursor_to_end(struct view *view, int direction);
void cursor_ask_time(struct view *view, int unused);
void cursor_step_in_row(struct view *view, int direction);
void cursor_step_same_kind(struct view *view, int direction);
void cursor_step_anywhere(struct view *view, int direction);
void cursor_follow_link(struct view *view, int direction);
void cursor_back(struct view *view, int unused);

#endif

/* SPDX-License-Identifier: MIT */
/* Which part of the log the timeline shows: zoom, pan, and intervals. */
#ifndef UI_WINDOW_H
#define UI_WINDOW_H

#include "viewer/ui/view.h"

static inline s64 window_time(const struct window *window, int column)
{
	return window->from_ns + column * window->cell_ns;
}

static inline struct interval window_interval(const struct window *window)
{
	return (struct interval){ window->from_ns,
				  window_time(window, window->columns) };
}

/* Returns -1 for a time before the window, and its width for a time after it. */
int window_column(const struct window *window, s64 ns);

/* Returns the window that has all of the log, at the timeline's width. */
struct window window_of_log(struct view *view);

void window_show(struct view *view, struct interval interval);
/* As window_show(), and brings the cursor along. */
void window_go_to(struct view *view, struct interval interval);
void window_resize(struct view *view, unsigned int columns);
/* Call this after the log or its index has grown. */
void window_refit(struct view *view);
/* Moves by whole columns, but not off the log. */
void window_shift(struct view *view, s64 columns);
/* If @ns is outside the window, puts it in the middle. */
void window_reveal(struct view *view, s64 ns);
/* Zooms in for a positive @direction, and otherwise out.  @ns stays in its column. */
void window_zoom_about(struct view *view, s64 ns, int direction);

/* For the key table. */
void window_zoom(struct view *view, int direction);
void window_whole(struct view *view, int unused);
void window_push(struct view *view, int unused);
void window_pop(struct view *view, int unused);
void window_exchange(struct view *view, int unused);

#endif

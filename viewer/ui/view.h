/* SPDX-License-Identifier: MIT */
/* All that the screen remembers between one key and the next. */
#ifndef UI_VIEW_H
#define UI_VIEW_H

#include "viewer/ui/cycles.h"
#include "viewer/ui/file_watch.h"
#include "viewer/ui/format.h"
#include "viewer/ui/kind.h"
#include "viewer/ui/pane.h"
#include "viewer/ui/prompt.h"
#include "viewer/ui/rows.h"
#include "viewer/ui/ui.h"
#include "viewer/ui/viewport.h"

struct cursor {
	s64 ns;
	u64 seq; /* or NO_SEQ, between events */
	u32 node; /* the row; or NO_NODE, if none is shown */
};

/* A selection runs from its anchor to the cursor, until the user ends it. */
struct selection {
	s64 anchor_ns; /* or NO_TIME */
	s64 end_ns; /* or NO_TIME */
};

/* The layout says where each part of the screen lies.  One that is left out has no height. */
struct screen_layout {
	struct rect verdict;
	struct rect overview;
	struct rect ruler;
	struct rect cursor_time;
	struct rect labels;
	struct rect bars;
	struct rect key;
	struct rect tabs;
	struct rect inspector; /* when it stands beside another pane */
	struct rect pane;
	int least_rows; /* the lines that the tallest pane leaves for rows */
};

/* A question on the status line. */
struct question {
	const char *label;
	const char *example;
	/* On failure the question stays, with the error beside it. */
	int (*answer)(struct view *view, const char *text, struct error *err);
};

enum radix { RADIX_HEX, RADIX_DECIMAL, RADIX_OCTAL, RADIX_ASCII, RADIX_COUNT };

struct view {
	const struct ui_options *options;
	struct model *model;
	struct symbols *symbols;
	struct index *index; /* NULL unless the view is open */
	struct index_status status;
	struct file_watch watch;
	unsigned int revision; /* of the index; cached cells expire with it */
	bool settled; /* the index has all that the log will ever have */

	struct window window;
	bool whole; /* the window is the whole log, however that grows */
	struct interval asked; /* what window_show() was last given */
	struct window asked_window; /* what it made of that */
	bool tailing; /* the cursor keeps to the end of a growing log */
	struct cursor cursor;
	bool has_moved; /* the user has put the cursor somewhere */
	struct selection selection;
	ARRAY(struct interval) intervals;
	ARRAY(struct cursor) jumps; /* where each jump came from */
	const char *wanted_thread; /* to go to, once the index finds it */
	bool may_be_on_namesake; /* until the cycles tell, or a key is pressed */
	bool wants_first_event; /* to go to, once the index has the window */

	struct rows rows;
	struct record_set shown;
	u32 hidden_activities;
	enum radix radix;
	struct query *query;
	struct cycles cycles;
	struct why_state *why;
	struct tail_state *tail;

	struct canvas canvas;
	struct screen_layout layout;
	struct viewport viewport;
	struct panes panes;
	const struct question *question;
	struct prompt prompt;
	struct error message; /* shown until the next key */
	struct text scratch;
	int drag_column; /* where the mouse went down, or -1 */
	bool quit;
};

int view_open(struct view *view, const struct ui_options *options,
	      struct error *err);
void view_close(struct view *view);

/* Takes in what the index has found.  Fails if the wanted thread is not there. */
int view_update(struct view *view, struct error *err);

/* Goes where the command line says.  The canvas must have its size. */
int view_start(struct view *view, struct error *err);

void view_say(struct view *view, const char *format, ...) __printf(2, 3);
void view_ask(struct view *view, const struct question *question,
	      const char *text);

/* Returns an empty text, which lasts until the next call. */
struct text *view_text(struct view *view);

/*
 * Returns the event under the cursor, or NULL.  It lasts until the index is next
 * used.
 */
const struct event *view_event(struct view *view);

bool view_is_live(const struct view *view);

#endif

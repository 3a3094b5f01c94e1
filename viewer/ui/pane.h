/* SPDX-License-Identifier: MIT */
/* The panes under the timeline.  A new one needs a line in pane.c's tabs. */
#ifndef UI_PANE_H
#define UI_PANE_H

#include "lib/base/alloc.h"
#include "viewer/ui/canvas.h"

struct view;

struct pane {
	const char *title;
	/*
	 * This draws all of the pane's lines, and leaves the pen below the last.
	 * The pen starts above its clip when the pane has been scrolled.
	 */
	void (*draw)(struct view *view, struct pen *pen);
	/* If this is set, the user can pick a line, and this acts on it. */
	void (*choose)(struct view *view, int line);
	/* If this is set, it takes the place of scrolling and picking. */
	void (*move)(struct view *view, int lines);
	/* If this is set, it returns the lines that should show without scrolling. */
	int (*needs)(struct view *view, int width);
	/* If this is set, it is told when the pane is opened or left.  The help only covers it. */
	void (*set_open)(struct view *view, bool is_open);
	bool takes_focus;
	bool reads_whole; /* it grows, and displaces the inspector, to fit */
};

struct panes {
	const struct pane *shown; /* or NULL */
	const struct pane *under_help;
	bool focused; /* the up and down keys and Enter go to it */
	int scroll;
	int line; /* the line that is picked */
	int length; /* as last drawn */
	ARRAY(u64) items; /* what each line of the shown pane stands for */
};

extern const struct pane inspector_pane, events_pane, summary_pane, legend_pane,
	display_pane, help_pane;

void panes_draw(struct view *view);
/* Returns how many lines the shown pane would have at @width. */
int pane_length(struct view *view, int width);
void panes_free(struct panes *panes);

/* Shows @pane, or closes it if it is the one shown. */
void pane_toggle(struct view *view, const struct pane *pane);
/* Returns the pane whose tab is in column @x, or NULL. */
const struct pane *pane_of_tab(const struct view *view, int x);
void pane_move(struct view *view, int lines);
void pane_choose(struct view *view, int line);
/* Gives the keys back to the timeline. */
void pane_leave(struct view *view);

/* A line that is off the screen is not worth the work of drawing. */
static inline bool pen_on_screen(const struct pen *pen)
{
	return pen->y >= 0 && pen->y < pen->clip.height;
}

/* For the key table. */
void pane_focus(struct view *view, int unused);
void inspector_next_radix(struct view *view, int unused);

#endif

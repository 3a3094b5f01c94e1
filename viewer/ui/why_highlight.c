// SPDX-License-Identifier: MIT
#include "viewer/ui/why_highlight.h"

#include "viewer/ui/why.h"
#include "viewer/ui/window.h"

static void underline(const struct window *window, struct interval time,
		      const struct pen *pen)
{
	int last = window_column(window, time.to_ns - 1);

	for (int x = window_column(window, time.from_ns); x <= last; x++) {
		struct tile *tile = pen_tile(pen, x);

		if (tile)
			tile->style.emphasis |= UNDERLINE;
	}
}

/*
 * An underline cannot be seen under a full block, and a colour for blamed time
 * would hide the states.  So the rest of the row is faded instead.
 */
static void fade_the_rest(const struct pen *pen)
{
	for (int x = 0; x < pen->clip.width; x++) {
		struct tile_style *style = &pen_tile(pen, x)->style;

		if (!(style->emphasis & UNDERLINE) && style->ink != INK_ALARM)
			style->ink = INK_FAINT;
	}
}

bool why_highlight_draw(const struct view *view, const struct strip *strip,
			const struct pen *pen)
{
	const struct explanation *explanation = why_explanation(view);
	const struct row_node *node = strip->node;
	bool linked = false;

	if (!explanation || view->panes.shown != &why_pane ||
	    !node_is_task(node))
		return false;
	array_for_each(link, &explanation->parts.links)
		if (link->task == node->row.id) {
			underline(&view->window, link->time, pen);
			linked = true;
		}
	if (linked)
		fade_the_rest(pen);
	return linked;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/keys.h"
#include "viewer/ui/tail_pane.h"
#include "viewer/ui/why.h"

#define TAB_TRIM 4 /* " 1 " before a title, and a space after */
/* From this width on, there is room for a line between two tabs. */
#define RULED_WIDTH 90

static const struct pane *const tabs[] = {
	&inspector_pane, &events_pane, &summary_pane, &legend_pane,
	&display_pane,	 &why_pane,    &tail_pane,
};

void panes_free(struct panes *panes)
{
	free(panes->items.at);
}

static const struct pane *open_pane(const struct panes *panes)
{
	return panes->shown == &help_pane ? panes->under_help : panes->shown;
}

static void show(struct view *view, const struct pane *pane)
{
	struct panes *panes = &view->panes;
	const struct pane *left = open_pane(panes);

	if (pane == &help_pane)
		panes->under_help = panes->shown;
	panes->shown = pane;
	panes->focused = pane && pane->takes_focus;
	panes->scroll = panes->line = panes->items.count = 0;
	if (left == open_pane(panes))
		return;
	if (left && left->set_open)
		left->set_open(view, false);
	if (pane && pane->set_open)
		pane->set_open(view, true);
}

void pane_toggle(struct view *view, const struct pane *pane)
{
	struct panes *panes = &view->panes;

	if (pane != panes->shown)
		show(view, pane);
	else if (pane == &help_pane)
		show(view, panes->under_help);
	else
		show(view, pane == &inspector_pane ? NULL : &inspector_pane);
}

void pane_leave(struct view *view)
{
	struct panes *panes = &view->panes;

	if (panes->shown == &help_pane)
		show(view, panes->under_help);
	panes->focused = false;
	panes->scroll = panes->line = 0;
}

void pane_focus(struct view *view, int unused)
{
	if (view->panes.focused) {
		pane_leave(view);
		return;
	}
	if (!view->panes.shown)
		show(view, &inspector_pane);
	view->panes.focused = true;
}

static bool has_ruled_tabs(const struct view *view)
{
	return view->layout.tabs.width >= RULED_WIDTH;
}

const struct pane *pane_of_tab(const struct view *view, int x)
{
	for (size_t i = 0; i < ARRAY_SIZE(tabs); i++) {
		x -= strlen(tabs[i]->title) + TAB_TRIM + has_ruled_tabs(view);
		if (x < 0)
			return tabs[i];
	}
	return NULL;
}

static void keep_in_bounds(struct view *view)
{
	struct panes *panes = &view->panes;
	int height = view->layout.pane.height;

	panes->line = MAX(MIN(panes->line, panes->length - 1), 0);
	if (panes->focused && panes->shown->choose && !panes->shown->move)
		panes->scroll =
			MIN(MAX(panes->scroll, panes->line - height + 1),
			    panes->line);
	panes->scroll = MAX(MIN(panes->scroll, panes->length - height), 0);
}

void pane_move(struct view *view, int lines)
{
	struct panes *panes = &view->panes;

	if (panes->shown->move)
		panes->shown->move(view, lines);
	else if (panes->shown->choose && panes->focused)
		panes->line += lines;
	else
		panes->scroll += lines;
	keep_in_bounds(view);
}

void pane_choose(struct view *view, int line)
{
	struct panes *panes = &view->panes;

	if (!panes->shown->choose || line >= panes->length)
		return;
	panes->line = line;
	panes->shown->choose(view, line);
}

static void draw_tab(struct view *view, const struct pane *pane,
		     struct pen *pen)
{
	bool shown = pane == view->panes.shown;
	struct tile_style style = shown ? HEADING : PLAIN;
	int emphasis = shown && view->panes.focused ? REVERSE : 0;

	style.emphasis |= emphasis;
	if (has_ruled_tabs(view))
		pen_text(pen, "─");
	pen_styled(pen, style, shown ? "[%s %s]" : " %s %s ",
		   keys_of_pane(pane).text, pane->title);
}

static void draw_tabs(struct view *view)
{
	struct pen pen = pen_in(&view->canvas, view->layout.tabs);
	const struct panes *panes = &view->panes;
	int below = panes->length - panes->scroll - view->layout.pane.height;
	struct text *more = view_text(view);

	pen.style = FAINT;
	for (size_t i = 0; i < ARRAY_SIZE(tabs); i++)
		draw_tab(view, tabs[i], &pen);
	if (panes->shown && below > 0)
		text_printf(more, " %d more ↓ ", below);
	if (more->count &&
	    pen.x + canvas_columns(text_string(more)) > pen.clip.width + 1)
		text_add(view_text(view), " more ↓ ");
	pen_fill(&pen, L'─',
		 pen.clip.width - 1 - canvas_columns(text_string(more)));
	pen_text(&pen, text_string(more));
	pen_fill(&pen, L'─', pen.clip.width);
}

/* Returns the pane's length. */
static int draw_pane(struct view *view, const struct pane *pane,
		     struct rect area, int scroll)
{
	struct pen pen = pen_in(&view->canvas, area);

	pen_clear(&pen);
	pen.clip.x++;
	pen.clip.width--;
	pen.y = -scroll;
	pane->draw(view, &pen);
	return pen.y + scroll;
}

int pane_length(struct view *view, int width)
{
	return draw_pane(view, view->panes.shown,
			 (struct rect){ .width = width }, 0);
}

static void draw_shown(struct view *view)
{
	struct panes *panes = &view->panes;
	struct pen pen = pen_in(&view->canvas, view->layout.pane);
	int scroll;

	/* A pane's length is known only when it has been drawn. */
	do {
		scroll = panes->scroll;
		panes->length = draw_pane(view, panes->shown, pen.clip, scroll);
		keep_in_bounds(view);
	} while (scroll != panes->scroll);
	pen.y = panes->line - scroll;
	if (panes->focused && panes->shown->choose)
		pen_styled(&pen, HEADING, ">");
}

static void draw_inspector_beside(struct view *view)
{
	struct rect area = view->layout.inspector;
	struct pen pen;

	draw_pane(view, &inspector_pane, area, 0);
	area.x += area.width;
	pen = pen_in(&view->canvas, area);
	for (; pen.y < area.height; pen_newline(&pen))
		pen_styled(&pen, FAINT, "│");
}

void panes_draw(struct view *view)
{
	if (view->layout.inspector.width)
		draw_inspector_beside(view);
	if (view->panes.shown)
		draw_shown(view);
	draw_tabs(view);
}

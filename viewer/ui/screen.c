// SPDX-License-Identifier: MIT
#include "viewer/ui/screen.h"

#include "viewer/ui/header.h"
#include "viewer/ui/status.h"
#include "viewer/ui/timeline.h"
#include "viewer/ui/window.h"

#define LEAST_WIDTH 40
#define LEAST_HEIGHT 12
/* From this width on, the inspector stays, with another pane beside it. */
#define TWO_PANE_WIDTH 120
/* From this height on, the key has a second line. */
#define TALL_HEIGHT 32
/* The footer is the tabs and the status line. */
#define FOOTER_LINES 2

static int tallest_pane(int room)
{
	return room * 2 / 3;
}

/* The rows get what they need, but leave a third for the pane. */
static int pane_height(struct view *view, int room, int width)
{
	const struct pane *pane = view->panes.shown;
	int wanted = room - (int)view->rows.lines.count;

	if (!pane)
		return 0;
	if (view->panes.focused)
		return tallest_pane(room);
	if (pane->reads_whole)
		wanted = MAX(wanted, pane_length(view, width));
	return MAX(MIN(wanted, room / 2), (room + 1) / 3);
}

static int pane_width(struct view *view, int room, int width)
{
	const struct pane *pane = view->panes.shown;
	int half = width - width / 2;

	if (width < TWO_PANE_WIDTH || pane == &inspector_pane ||
	    pane == &help_pane ||
	    (pane && pane->reads_whole && pane_length(view, half) > room / 2))
		return width;
	return half;
}

static void cover_with_help(struct screen_layout *layout)
{
	int end = layout->pane.y + layout->pane.height;

	layout->tabs.y = TITLE_LINE + 1;
	layout->pane.y = layout->tabs.y + 1;
	layout->pane.height = end - layout->pane.y;
}

void screen_lay_out(struct view *view)
{
	int width = MAX(view->canvas.width, LEAST_WIDTH);
	int height = MAX(view->canvas.height, LEAST_HEIGHT);
	int labels = MIN(MAX(width / 5 + 3, 12), 30);
	int key = height >= TALL_HEIGHT ? 2 : 1;
	int room = height - HEADER_LINES - key - FOOTER_LINES;
	int columns = pane_width(view, room, width);
	int pane = pane_height(view, room, columns);
	int key_y = HEADER_LINES + room - pane;
	int pane_y = key_y + key + 1;

	view->layout = (struct screen_layout){
		.overview = { labels, OVERVIEW_LINE, width - labels, 1 },
		.labels = { 0, HEADER_LINES, labels, room - pane },
		.bars = { labels, HEADER_LINES, width - labels, room - pane },
		.key = { 0, key_y, width, key },
		.tabs = { 0, key_y + key, width, 1 },
		.inspector = { 0, pane_y, MAX(width - columns - 1, 0), pane },
		.pane = { width - columns, pane_y, columns, pane },
		.least_rows = room - tallest_pane(room),
	};
	if (view->panes.shown == &help_pane)
		cover_with_help(&view->layout);
	window_resize(view, width - labels);
}

static void draw_too_small(struct view *view)
{
	struct canvas *canvas = &view->canvas;
	struct pen pen = pen_in(canvas, (struct rect){ 0, 0, canvas->width,
						       canvas->height });
	struct text *text = view_text(view);

	text_printf(text, "rtview needs %dx%d; q quits", LEAST_WIDTH,
		    LEAST_HEIGHT);
	pen_wrap(&pen, text_string(text));
}

void screen_draw(struct view *view)
{
	screen_lay_out(view);
	if (view->canvas.width < LEAST_WIDTH ||
	    view->canvas.height < LEAST_HEIGHT) {
		draw_too_small(view);
		return;
	}
	header_draw(view);
	timeline_draw(view);
	panes_draw(view);
	status_draw(view);
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/frame.h"

#include "viewer/ui/header.h"
#include "viewer/ui/status.h"
#include "viewer/ui/timeline.h"
#include "viewer/ui/window.h"

#define LEAST_WIDTH 40
#define LEAST_HEIGHT 12
/* From here on the inspector stays, with another pane beside it. */
#define TWO_PANE_WIDTH 120
/* From here on the key has a second line. */
#define TALL_HEIGHT 32
/* The tabs and the status line. */
#define FOOTER_LINES 2

/* The rows get what they need, but leave a third for the pane. */
static int pane_height(const struct view *view, int room)
{
	int spare = room - (int)view->rows.lines.count;

	if (!view->panes.shown)
		return 0;
	return MAX(MIN(spare, room / 2),
		   view->panes.focused ? room * 2 / 3 : (room + 1) / 3);
}

static void lay_out_panes(struct view *view, struct rect area)
{
	struct layout *layout = &view->layout;
	int half = area.width / 2;

	layout->pane = area;
	layout->inspector = (struct rect){ 0 };
	if (view->panes.shown == &help_pane) {
		layout->tabs.y = TITLE_LINE + 1;
		layout->pane.y = layout->tabs.y + 1;
		layout->pane.height += area.y - layout->pane.y;
	} else if (area.width >= TWO_PANE_WIDTH &&
		   view->panes.shown != &inspector_pane) {
		layout->inspector = area;
		layout->inspector.width = half - 1;
		layout->pane.x += half;
		layout->pane.width -= half;
	}
}

void frame_lay_out(struct view *view)
{
	int width = MAX(view->canvas.width, LEAST_WIDTH);
	int height = MAX(view->canvas.height, LEAST_HEIGHT);
	int labels = MIN(MAX(width / 5 + 3, 12), 30);
	int key = height >= TALL_HEIGHT ? 2 : 1;
	int room = height - HEADER_LINES - key - FOOTER_LINES;
	int pane = pane_height(view, room);
	int key_y = HEADER_LINES + room - pane;

	view->layout = (struct layout){
		.overview = { labels, OVERVIEW_LINE, width - labels, 1 },
		.labels = { 0, HEADER_LINES, labels, room - pane },
		.bars = { labels, HEADER_LINES, width - labels, room - pane },
		.key = { 0, key_y, width, key },
		.tabs = { 0, key_y + key, width, 1 },
	};
	lay_out_panes(view, (struct rect){ 0, key_y + key + 1, width, pane });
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

void frame_draw(struct view *view)
{
	frame_lay_out(view);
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

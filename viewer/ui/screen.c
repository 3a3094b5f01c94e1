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
/* Labels this wide have room for a name, a tid and a priority. */
#define USUAL_LABELS 23
/* A pane that needs more than this, and more than half the room, is scrolled. */
#define MOST_NEEDED 20
#define FEWEST_ROWS 3

/* The lines that a pane can take over, in the order in which they give way. */
enum spare { KEY_LINES, CURSOR_LINE, VERDICT_LINE, OVERVIEW_LINE, SPARES };
/* The title and the ruler always stay. */
#define FIXED_LINES (2 + FOOTER_LINES)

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
	if (view->panes.focused && pane->reads_whole)
		return MIN(MAX(pane_length(view, width), room / 2),
			   tallest_pane(room));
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

/* The pinned tasks stay in view, with a line for the cursor to move on. */
static int fewest_rows(const struct view *view, int room)
{
	int pinned = 0;

	for (int i = 0; i < view->rows.pinned_lines; i++)
		pinned += view->rows.nodes.at[view->rows.lines.at[i]].pinned;
	return MIN(MAX(MIN(pinned, MOST_PINNED_TASKS) + 1, FEWEST_ROWS), room);
}

/* Gives the pane what it needs, first from the rows and then from @spares. */
static int grow_pane(struct view *view, int height, int width, int *room,
		     int *spares)
{
	const struct pane *pane = view->panes.shown;
	int rows = fewest_rows(view, *room), needed;

	if (!pane || !pane->needs)
		return height;
	needed = MIN(pane->needs(view, width - 1), MAX(MOST_NEEDED, *room / 2));
	for (int i = 0; i < SPARES && needed > *room - rows; i++) {
		*room += spares[i];
		spares[i] = 0;
	}
	return MAX(height, MIN(needed, *room - rows));
}

/* Returns the next @height lines, from column @x to the screen's right edge. */
static struct rect take_lines(struct rect *rest, int x, int height)
{
	rest->y += height;
	return (struct rect){ x, rest->y - height, rest->width - x, height };
}

static int label_width(int width)
{
	return MIN(MAX(width / 5 + 3, MIN(width * 3 / 10, USUAL_LABELS)), 30);
}

void screen_lay_out(struct view *view)
{
	struct screen_layout *layout = &view->layout;
	int width = MAX(view->canvas.width, LEAST_WIDTH);
	int height = MAX(view->canvas.height, LEAST_HEIGHT);
	int spares[SPARES] = { height >= TALL_HEIGHT ? 2 : 1, 1, 1, 1 };
	int room = height - FIXED_LINES - spares[KEY_LINES] - (SPARES - 1);
	int labels = label_width(width), least_rows = room - tallest_pane(room);
	int columns = pane_width(view, room, width);
	int pane = grow_pane(view, pane_height(view, room, columns), columns,
			     &room, spares);
	struct rect rest = { 0, TITLE_LINE + 1, width };

	layout->verdict = take_lines(&rest, 1, spares[VERDICT_LINE]);
	layout->overview = take_lines(&rest, labels, spares[OVERVIEW_LINE]);
	layout->ruler = take_lines(&rest, labels, 1);
	layout->cursor_time = take_lines(&rest, labels, spares[CURSOR_LINE]);
	layout->labels = (struct rect){ 0, rest.y, labels, room - pane };
	layout->bars = take_lines(&rest, labels, room - pane);
	layout->key = take_lines(&rest, 0, spares[KEY_LINES]);
	layout->tabs = take_lines(&rest, 0, 1);
	layout->inspector =
		(struct rect){ 0, rest.y, MAX(width - columns - 1, 0), pane };
	layout->pane = take_lines(&rest, width - columns, pane);
	layout->least_rows = MIN(least_rows, layout->bars.height);
	if (view->panes.shown == &help_pane)
		cover_with_help(layout);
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

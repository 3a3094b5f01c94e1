// SPDX-License-Identifier: MIT
/* The pane that lists the events around the cursor.  Moving in it moves the cursor. */
#include "viewer/ui/cursor.h"

/* The kinds that are shown may be rare, and a redraw cannot wait long for them. */
#define SEARCH_BUDGET_NS (2 * NSEC_PER_MSEC)

/* Adds up to @count shown events to the pane's items, from @seq on. */
static void gather(struct view *view, u64 seq, int direction, int count)
{
	struct event_search search = { .seq = seq,
				       .backward = direction < 0,
				       .kinds = &view->shown };

	while (count-- > 0 && search.seq < view->status.events &&
	       index_search(view->index, &search, SEARCH_BUDGET_NS) ==
		       SEARCH_FOUND) {
		*array_push(&view->panes.items) = search.seq;
		search.seq += direction;
	}
}

/* Returns the line of the cursor's event, or of the next if it is on none. */
static int list_events(struct view *view, int height)
{
	struct panes *panes = &view->panes;
	u64 seq = view->cursor.seq;
	int before;

	panes->items.count = 0;
	if (seq == NO_SEQ)
		seq = index_seq_at(view->index, view->cursor.ns);
	gather(view, seq - 1, -1, (height - 1) / 2);
	before = panes->items.count;
	for (int i = 0; i < before / 2; i++) {
		u64 *first = &panes->items.at[i];
		u64 *last = &panes->items.at[before - 1 - i];
		u64 held = *first;

		*first = *last;
		*last = held;
	}
	if (view->cursor.seq != NO_SEQ)
		*array_push(&panes->items) = seq++;
	gather(view, seq, 1, height - panes->items.count);
	return before;
}

static void draw_event(struct view *view, const struct event *event,
		       struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);
	bool current = event->seq == view->cursor.seq;
	int emphasis = current ? REVERSE : 0;
	struct text *text = view_text(view);
	u8 id = event->record.id;

	pen->style = STYLE(current ? INK_PLAIN : INK_FAINT, emphasis);
	pen_printf(pen, "%s ", SECONDS(event->record.ns, 9));
	if (event->record.cpu == NO_CPU)
		pen_text(pen, "[-] ");
	else
		pen_printf(pen, "[%d] ", event->record.cpu);
	pen->style = STYLE(INK_PLAIN, emphasis);
	text_context(text, view->model, event);
	pen_fit(pen, text_string(text), pen->clip.width > 90 ? 16 : 11);
	pen_styled(pen,
		   STYLE(current ? INK_PLAIN : kind_ink(dictionary, id),
			 emphasis),
		   " %lc ",
		   (wint_t)kind_glyph(dictionary, id, view->canvas.ascii));
	text_description(view_text(view), view->model, view->symbols, event);
	pen_fit(pen, text_string(text), pen->clip.width - pen->x);
}

static void draw_events(struct view *view, struct pen *pen)
{
	struct panes *panes = &view->panes;
	struct pen margin = *pen;

	panes->line = list_events(view, pen->clip.height);
	array_for_each(seq, &panes->items) {
		const struct event *event = index_event(view->index, *seq);

		if (event)
			draw_event(view, event, pen);
		pen_newline(pen);
	}
	margin.clip.x--;
	margin.y = panes->line;
	pen_styled(&margin, HEADING, ">");
}

static void choose_event(struct view *view, int line)
{
	if (line < view->panes.items.count)
		cursor_to_event(view, view->panes.items.at[line]);
}

static void move_by_events(struct view *view, int lines)
{
	for (int i = 0; i < abs(lines) && !*view->message.text; i++)
		cursor_step_anywhere(view, lines > 0 ? 1 : -1);
}

const struct pane events_pane = { .title = "Events",
				  .draw = draw_events,
				  .choose = choose_event,
				  .move = move_by_events };

// SPDX-License-Identifier: MIT
#include "viewer/ui/timeline.h"

#include "viewer/ui/bar.h"
#include "viewer/ui/event_glyphs.h"
#include "viewer/ui/frame_rows.h"
#include "viewer/ui/label.h"
#include "viewer/ui/response_lane.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/why_highlight.h"
#include "viewer/ui/window.h"

static void draw_crowd(struct view *view, u8 id, struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	record_set_add(&view->viewport.drawn_kinds, id);
	view->viewport.drawn_crowd = id;
	pen->style = STYLE(kind_ink(dictionary, id), UNDERLINE);
	pen_glyph(pen, kind_glyph(dictionary, id, view->canvas.ascii));
}

/* A guide line covers only blank, idle and blocked columns. */
static void draw_guide(struct view *view, s64 ns, wchar_t glyph, enum ink ink)
{
	struct pen pen = pen_in(&view->canvas, view->layout.bars);
	int column = window_column(&view->window, ns);

	pen.style = STYLE(ink, 0);
	for (; pen.y < view->viewport.strips.count; pen.y++) {
		const struct tile *tile = pen_tile(&pen, column);

		pen.x = column;
		if (tile && (tile->glyph == L' ' ?
				     !tile->style.emphasis :
				     tile->style.ink == INK_FAINT &&
					     wcschr(L"·─┈.-`", tile->glyph)))
			pen_glyph(&pen, glyph);
	}
}

static void draw_frame_boundaries(struct view *view)
{
	const struct strip *ruler = frame_rows_ruling_strip(view);

	for (int x = 0; ruler && x < view->window.columns; x++)
		if (record_set_has(&ruler->cells[x].kinds, EV_MINOR))
			draw_guide(view, window_time(&view->window, x),
				   BOUNDARY_GLYPH, INK_FAINT);
}

/* The cursor shows its event, but hides neither a loss nor a late cycle. */
static wchar_t cursor_glyph(struct view *view, const struct strip *strip, int x)
{
	const struct dictionary *dictionary = model_dictionary(view->model);
	const struct event *event = view_event(view);

	if (x < 0 || x >= view->window.columns)
		return L'│';
	if (strip->responses)
		return strip->responses[x].flags & RESPONSE_LATE ? LATE_GLYPH :
								   L'│';
	if (strip->glyph_ids[x] == EV_DROPPED)
		return kind_glyph(dictionary, EV_DROPPED, view->canvas.ascii);
	if (!event || !row_has_event(view->model, strip->node->row, event))
		return L'│';
	record_set_add(&view->viewport.drawn_kinds, event->record.id);
	return kind_glyph(dictionary, event->record.id, view->canvas.ascii);
}

static void draw_cursor(struct view *view, const struct strip *strip)
{
	struct pen pen = pen_in(&view->canvas, view->layout.bars);

	pen.x = window_column(&view->window, view->cursor.ns);
	pen.y = strip - view->viewport.strips.at;
	pen.style = STYLE(INK_PLAIN, BOLD | REVERSE);
	pen_glyph(&pen, cursor_glyph(view, strip, pen.x));
}

/* The key ends in an ellipsis once something has been left out. */
static void key_item(struct pen *pen, enum ink ink, wchar_t glyph,
		     const char *name)
{
	if (pen->x + 4 + canvas_columns(name) > pen->clip.width) {
		if (pen->y + 1 >= pen->clip.height) {
			struct pen end = pen_span(pen, pen->clip.width - 1, 1);

			pen_styled(&end, FAINT, "…");
			return;
		}
		pen_newline(pen);
	}
	pen_styled(pen, STYLE(ink, 0), " %lc", (wint_t)glyph);
	pen_styled(pen, FAINT, " %s ", name);
}

static void key_states(const struct viewport *viewport, u32 activities,
		       struct pen *pen)
{
	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		if (viewport->drawn_activities & activities & BIT(i))
			key_item(pen, cell_style_legend(i)->ink,
				 cell_style_legend(i)->glyph,
				 cell_style_legend(i)->name);
}

static void key_kinds(const struct view *view, bool notable, struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	for (int id = 0; id < RECORD_IDS; id++)
		if (record_set_has(&view->viewport.drawn_kinds, id) &&
		    kind_is_notable(dictionary, id) == notable)
			key_item(pen, kind_ink(dictionary, id),
				 kind_glyph(dictionary, id, view->canvas.ascii),
				 kind_tag(dictionary, id));
}

static void key_crowd(const struct view *view, u8 id, struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	key_item(pen, kind_ink(dictionary, id),
		 kind_glyph(dictionary, id, view->canvas.ascii),
		 "before a row: too many to draw");
}

/* Explains what is on the screen now, as far as there is room. */
static void draw_key(struct view *view)
{
	struct pen pen = pen_in(&view->canvas, view->layout.key);
	const struct viewport *viewport = &view->viewport;
	u32 first = BIT(ACT_LOST) | BIT(ACT_RUNNING) | BIT(ACT_READY) |
		    BIT(ACT_BLOCKED);

	if (viewport->drew_late)
		key_item(&pen, INK_ALARM, LATE_GLYPH, LATE_NAME);
	if (viewport->drew_response)
		key_item(&pen, INK_USER, RESPONSE_GLYPH, RESPONSE_NAME);
	key_states(viewport, first, &pen);
	if (viewport->drew_overrun)
		key_item(&pen, INK_ALARM, OVERRUN_GLYPH, OVERRUN_NAME);
	if (viewport->drew_highlight)
		key_item(&pen, INK_PLAIN, L'_', "explained below");
	if (viewport->drew_part)
		key_item(&pen, INK_RUNNING, L'▃', "partly busy");
	if (viewport->drew_mixed)
		key_item(&pen, INK_READY, MIXED_GLYPH, MIXED_NAME);
	if (viewport->drew_long)
		key_item(&pen, INK_ALARM, LONG_GLYPH, "long interrupt");
	key_kinds(view, true, &pen);
	key_kinds(view, false, &pen);
	key_states(viewport, ~first, &pen);
	if (viewport->drew_unseen)
		key_item(&pen, INK_FAINT, UNSEEN_GLYPH, UNSEEN_NAME);
	if (viewport->drawn_crowd)
		key_crowd(view, viewport->drawn_crowd, &pen);
}

static void draw_strip(struct view *view, const struct strip *strip)
{
	struct pen labels = pen_in(&view->canvas, view->layout.labels);
	struct pen bars = pen_in(&view->canvas, view->layout.bars);
	struct pen label;

	labels.y = bars.y = strip - view->viewport.strips.at;
	label = pen_span(&labels, 0, labels.clip.width - 1);
	label_draw(view, strip, &label);
	labels.x = label.clip.width;
	if (strip->crowded)
		draw_crowd(view, strip->crowded, &labels);
	if (strip->responses)
		response_lane_draw(view, strip, &bars);
	else
		bar_draw(view, strip, &bars);
	view->viewport.drew_highlight |= why_highlight_draw(view, strip, &bars);
}

static const char *why_no_rows(const struct view *view)
{
	if (*view->rows.filter)
		return "No row passes the filter";
	if (view->rows.hidden_count)
		return "Every row is hidden";
	if (!view->settled)
		return "Waiting for events";
	return view->status.events ? "This view has no rows" :
				     "The log has no events";
}

void timeline_draw(struct view *view)
{
	const struct strip *selected = viewport_selected(view);
	struct pen pen = pen_in(&view->canvas, view->layout.bars);
	struct viewport *viewport = &view->viewport;
	struct interval selection;

	viewport->drawn_activities = viewport->drawn_crowd = 0;
	viewport->drew_long = viewport->drew_part = viewport->drew_mixed =
		false;
	viewport->drew_highlight = viewport->drew_overrun = false;
	viewport->drew_unseen = viewport->drew_response = viewport->drew_late =
		false;
	viewport->drawn_kinds = (struct record_set){ 0 };
	viewport_fill(view);
	array_for_each(strip, &viewport->strips)
		draw_strip(view, strip);
	if (!view->rows.lines.count)
		pen_styled(&pen, FAINT, "%s", why_no_rows(view));
	draw_guide(view, view->cursor.ns, L'│', INK_ACCENT);
	if (selection_get(view, &selection)) {
		draw_guide(view, selection.from_ns, L'┊', INK_ACCENT);
		draw_guide(view, selection.to_ns, L'┊', INK_ACCENT);
	}
	draw_frame_boundaries(view);
	if (selected)
		draw_cursor(view, selected);
	draw_key(view);
}

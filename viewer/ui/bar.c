// SPDX-License-Identifier: MIT
#include "viewer/ui/bar.h"

#include "viewer/ui/event_glyphs.h"
#include "viewer/ui/frame_rows.h"
#include "viewer/ui/window.h"

#define SHORTEST_NAME 3

static void draw_event_glyph(struct view *view, u16 id, struct cell_style style,
			     struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	if (id == LONG_GLYPH_ID) {
		view->viewport.drew_long = true;
		pen->style = STYLE(INK_ALARM, BOLD);
		pen_glyph(pen, LONG_GLYPH);
		return;
	}
	record_set_add(&view->viewport.drawn_kinds, id);
	pen->style = style.solid && id != EV_DROPPED ?
			     STYLE(style.ink, REVERSE) :
			     STYLE(kind_ink(dictionary, id), BOLD);
	pen_glyph(pen, kind_glyph(dictionary, id, view->canvas.ascii));
}

static void draw_column(struct view *view, const struct strip *strip,
			struct cell_style style, struct pen *pen)
{
	u16 id = strip->glyph_ids[pen->x];
	struct viewport *viewport = &view->viewport;

	if (id) {
		draw_event_glyph(view, id, style, pen);
		return;
	}
	if (style.glyph == cell_style_legend(style.activity)->glyph)
		viewport->drawn_activities |= BIT(style.activity);
	else if (style.glyph == MIXED_GLYPH)
		viewport->drew_mixed = true;
	else if (style.glyph == UNSEEN_GLYPH)
		viewport->drew_unseen = true;
	else if (style.glyph == OVERRUN_GLYPH)
		viewport->drew_overrun = true;
	else if (style.activity != ACT_NONE)
		viewport->drew_part = true;
	pen->style = STYLE(style.ink, 0);
	pen_glyph(pen, style.glyph);
}

/* A run is the columns from @from up to @to, which show the same thing. */
struct style_run {
	int from, to;
	struct cell_style style;
	const struct cell_style *styles; /* of the whole row */
	bool glyphs_are_letters;
	/* This is set if an earlier bar named the CPU that the task is still on. */
	bool placed;
};

static const char *name_of(struct view *view, const struct strip *strip,
			   const struct style_run *run)
{
	const struct cell_style *style = &run->style;
	struct text *name = view_text(view);
	bool kernel = style->activity == ACT_KERNEL;

	if (style->who != NO_WHO) {
		text_add(name, strip->node->row.kind == ROW_TASK ? "on " : "");
		text_add(name, kernel ? "[" : "");
		text_who(name, view->model, strip->node->row, style->who,
			 window_time(&view->window, (run->from + run->to) / 2));
		text_add(name, kernel ? "]" : "");
		text_add(name, style->shared ? "+" : "");
	} else if (style->glyph == MIXED_GLYPH) {
		text_add(name, MIXED_NAME);
	} else if (style->activity != ACT_NONE && style->activity != ACT_IDLE &&
		   style->activity != ACT_BLOCKED &&
		   style->activity != ACT_RUNNING) {
		text_add(name, cell_style_legend(style->activity)->name);
	}
	return text_string(name);
}

/*
 * A name must not cover an event's glyph or a peak, nor follow a glyph that is a
 * letter, which would seem to be its first.
 */
static bool stands_out(const struct strip *strip, const struct style_run *run,
		       int x)
{
	return strip->glyph_ids[x] ||
	       (run->glyphs_are_letters && strip->glyph_ids[x - 1]) ||
	       abs((int)run->styles[x].glyph - (int)run->style.glyph) > 1;
}

/*
 * Finds the first run of plain columns that holds @width, or else the longest.
 * Returns its length.
 */
static int find_gap(const struct strip *strip, const struct style_run *run,
		    int *from, int width)
{
	int best = 0;

	for (int start = *from, x = start; x < run->to && best < width; x++)
		if (stands_out(strip, run, x)) {
			start = x + 1;
		} else if (x + 1 - start > best) {
			best = x + 1 - start;
			*from = start;
		}
	return best;
}

/*
 * A name leaves uncovered the bar's first column, and most of a bar that is not
 * solid.
 */
static void draw_name(struct view *view, const struct strip *strip,
		      struct style_run *run, struct pen *pen)
{
	int length = run->to - run->from, at = run->from + 1, width, room;
	bool is_place = strip->node->row.kind == ROW_TASK &&
			run->style.who != NO_WHO;
	const char *name;

	if (length <= SHORTEST_NAME || run->placed)
		return;
	/*
	 * Beside an event's glyph, the usual interrupt's name would seem to be
	 * that event's.
	 */
	if (!run->style.solid &&
	    (is_place || row_is_interrupts(strip->node->row)) &&
	    run->style.who != NO_WHO)
		return;
	name = name_of(view, strip, run);
	width = canvas_columns(name);
	room = find_gap(strip, run, &at, width);
	if (is_place && room < width)
		return;
	if (run->style.solid ? room < MIN(width, SHORTEST_NAME) :
			       room < width || length < 2 * width + 2)
		return;
	pen->x = at;
	pen->style = STYLE(run->style.ink, run->style.solid ? REVERSE : 0);
	pen_fit(pen, name, room);
	run->placed = is_place;
}

static bool continues(const struct cell_style *a, const struct cell_style *b)
{
	return a->activity == b->activity && a->who == b->who &&
	       a->solid == b->solid &&
	       (a->glyph == MIXED_GLYPH) == (b->glyph == MIXED_GLYPH);
}

static void draw_names(struct view *view, const struct strip *strip,
		       const struct cell_style *styles, struct pen *pen)
{
	struct style_run run = { .styles = styles,
				 .glyphs_are_letters = view->canvas.ascii };

	for (; run.from < view->window.columns; run.from = run.to) {
		int shared = 0;

		run.placed &= styles[run.from].who == run.style.who &&
			      styles[run.from].activity == run.style.activity;
		run.style = styles[run.from];
		for (; run.to < view->window.columns &&
		       continues(&run.style, &styles[run.to]);
		     run.to++)
			shared += styles[run.to].shared;
		run.style.shared = 2 * shared > run.to - run.from;
		draw_name(view, strip, &run, pen);
	}
}

/* A seam is where two bars touch, and only colour would tell them apart. */
static bool is_seam(const struct cell_style *styles, int x, int columns)
{
	return x && x + 1 < columns && styles[x].glyph == FULL_BLOCK &&
	       styles[x - 1].solid && !styles[x].shared &&
	       styles[x].who != styles[x - 1].who &&
	       continues(&styles[x], &styles[x + 1]);
}

void bar_draw(struct view *view, const struct strip *strip, struct pen *pen)
{
	int columns = view->window.columns;
	struct cell_style *styles = cell_style_for_columns(view, strip);

	for (int x = 0; x < columns; x++) {
		struct cell_style style = styles[x];

		if (is_seam(styles, x, columns))
			style.glyph = L'▐';
		draw_column(view, strip, style, pen);
	}
	draw_names(view, strip, styles, pen);
	free(styles);
}

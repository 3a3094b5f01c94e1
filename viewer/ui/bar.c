// SPDX-License-Identifier: MIT
#include "viewer/ui/bar.h"

#include "viewer/ui/frame_rows.h"
#include "viewer/ui/marks.h"
#include "viewer/ui/window.h"

#define SHORTEST_NAME 3

static void draw_mark(struct view *view, u16 mark, struct face face,
		      struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	if (mark == MARK_LONG) {
		view->sheet.drew_long = true;
		pen->style = STYLE(INK_ALARM, BOLD);
		pen_glyph(pen, LONG_GLYPH);
		return;
	}
	kinds_add(&view->sheet.drawn_kinds, mark);
	pen->style = face.solid && mark != EV_DROPPED ?
			     STYLE(face.ink, REVERSE) :
			     STYLE(kind_ink(dictionary, mark), BOLD);
	pen_glyph(pen, kind_glyph(dictionary, mark, view->canvas.ascii));
}

static void draw_column(struct view *view, const struct strip *strip,
			struct face face, struct pen *pen)
{
	u16 mark = strip->marks[pen->x];
	struct sheet *sheet = &view->sheet;

	if (mark) {
		draw_mark(view, mark, face, pen);
		return;
	}
	if (face.glyph == look_of(face.activity)->glyph)
		sheet->drawn_activities |= BIT(face.activity);
	else if (face.glyph == MIXED_GLYPH)
		sheet->drew_mixed = true;
	else if (face.glyph == OVERRUN_GLYPH)
		sheet->drew_overrun = true;
	else if (face.activity != ACT_NONE)
		sheet->drew_part = true;
	pen->style = STYLE(face.ink, 0);
	pen_glyph(pen, face.glyph);
}

/* Columns from..to-1, which show the same thing. */
struct run_of_faces {
	int from, to;
	struct face face;
	const struct face *faces; /* of the whole row */
	bool marks_are_letters;
	bool placed; /* the task has been on this CPU since its bar said so */
};

static const char *name_of(struct view *view, const struct strip *strip,
			   const struct run_of_faces *run)
{
	const struct face *face = &run->face;
	struct text *name = view_text(view);
	bool kernel = face->activity == ACT_KERNEL;

	if (face->who != NO_WHO) {
		text_add(name, strip->node->row.kind == ROW_TASK ? "on " : "");
		text_add(name, kernel ? "[" : "");
		text_who(name, view->model, strip->node->row, face->who,
			 window_time(&view->window, (run->from + run->to) / 2));
		text_add(name, kernel ? "]" : "");
		text_add(name, face->shared ? "+" : "");
	} else if (face->glyph == MIXED_GLYPH) {
		text_add(name, MIXED_NAME);
	} else if (face->activity != ACT_NONE && face->activity != ACT_IDLE &&
		   face->activity != ACT_BLOCKED &&
		   face->activity != ACT_RUNNING) {
		text_add(name, look_of(face->activity)->name);
	}
	return text_string(name);
}

/* A name must cover neither a glyph nor a peak, nor seem to begin with a mark. */
static bool stands_out(const struct strip *strip,
		       const struct run_of_faces *run, int x)
{
	return strip->marks[x] ||
	       (run->marks_are_letters && strip->marks[x - 1]) ||
	       abs((int)run->faces[x].glyph - (int)run->face.glyph) > 1;
}

/* The first plain stretch that holds @width, else the longest. */
static int find_gap(const struct strip *strip, const struct run_of_faces *run,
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

/* A name leaves the bar's first column, and most of a bar that is not solid. */
static void draw_name(struct view *view, const struct strip *strip,
		      struct run_of_faces *run, struct pen *pen)
{
	int length = run->to - run->from, at = run->from + 1, width, room;
	bool is_place = strip->node->row.kind == ROW_TASK &&
			run->face.who != NO_WHO;
	const char *name;

	if (length <= SHORTEST_NAME || run->placed)
		return;
	/* Beside a mark, the usual interrupt's name would seem to be the mark's. */
	if (!run->face.solid &&
	    (is_place || row_is_interrupts(strip->node->row)) &&
	    run->face.who != NO_WHO)
		return;
	name = name_of(view, strip, run);
	width = text_columns(name);
	room = find_gap(strip, run, &at, width);
	if (is_place && room < width)
		return;
	if (run->face.solid ? room < MIN(width, SHORTEST_NAME) :
			      room < width || length < 2 * width + 2)
		return;
	pen->x = at;
	pen->style = STYLE(run->face.ink, run->face.solid ? REVERSE : 0);
	pen_fit(pen, name, room);
	run->placed = is_place;
}

static bool continues(const struct face *a, const struct face *b)
{
	return a->activity == b->activity && a->who == b->who &&
	       a->solid == b->solid &&
	       (a->glyph == MIXED_GLYPH) == (b->glyph == MIXED_GLYPH);
}

static void draw_names(struct view *view, const struct strip *strip,
		       const struct face *faces, struct pen *pen)
{
	struct run_of_faces run = { .faces = faces,
				    .marks_are_letters = view->canvas.ascii };

	for (; run.from < view->window.columns; run.from = run.to) {
		int shared = 0;

		run.placed &= faces[run.from].who == run.face.who &&
			      faces[run.from].activity == run.face.activity;
		run.face = faces[run.from];
		for (; run.to < view->window.columns &&
		       continues(&run.face, &faces[run.to]);
		     run.to++)
			shared += faces[run.to].shared;
		run.face.shared = 2 * shared > run.to - run.from;
		draw_name(view, strip, &run, pen);
	}
}

/* Where two bars touch, and only colour would part them. */
static bool is_seam(const struct face *faces, int x, int columns)
{
	return x && x + 1 < columns && faces[x].glyph == FULL_BLOCK &&
	       faces[x - 1].solid && !faces[x].shared &&
	       faces[x].who != faces[x - 1].who &&
	       continues(&faces[x], &faces[x + 1]);
}

void bar_draw(struct view *view, const struct strip *strip, struct pen *pen)
{
	int columns = view->window.columns;
	struct face *faces = faces_of(view, strip);

	for (int x = 0; x < columns; x++) {
		struct face face = faces[x];

		if (is_seam(faces, x, columns))
			face.glyph = L'▐';
		draw_column(view, strip, face, pen);
	}
	draw_names(view, strip, faces, pen);
	free(faces);
}

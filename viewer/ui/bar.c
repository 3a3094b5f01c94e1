// SPDX-License-Identifier: MIT
#include "viewer/ui/bar.h"

#include <math.h>

#include "viewer/ui/marks.h"
#include "viewer/ui/window.h"

#define FULL_BLOCK L'█'
#define SHORTEST_NAME 3

static const struct look looks[ACT_COUNT] = {
	[ACT_RUNNING] = { FULL_BLOCK, INK_RUNNING, "running",
			  "has a CPU; on a CPU's row, a user task, by name" },
	[ACT_KERNEL] = { L'▓', INK_KERNEL, "kernel",
			 "the CPU runs a kernel thread, named in brackets" },
	[ACT_INTERRUPT] = { L'▚', INK_INTERRUPT, "interrupt",
			    "the CPU is in an interrupt handler" },
	[ACT_READY] = { L'░', INK_READY, "ready",
			"wants a CPU that another task or an interrupt has" },
	[ACT_BLOCKED] = { L'─', INK_FAINT, "blocked",
			  "asleep, or waiting for a lock or another task" },
	[ACT_IO] = { L'≈', INK_IO, "I/O", "blocked until I/O completes" },
	[ACT_STOPPED] = { L'┅', INK_SIGNAL, "stopped",
			  "by a signal or a debugger" },
	[ACT_IDLE] = { L'·', INK_FAINT, "idle", "the CPU has nothing to run" },
	[ACT_UNKNOWN] = { L'╱', INK_FAINT, "unknown", "the log does not say" },
	[ACT_LOST] = { L'╳', INK_ALARM, "lost",
		       "events were dropped, or the log is damaged here" },
};

/* What a column shows. */
struct face {
	enum activity activity;
	wchar_t glyph;
	enum ink ink;
	s64 who;
	bool solid; /* text on it is drawn in reverse */
	bool shared; /* who had less than three quarters */
};

const struct look *look_of(enum activity activity)
{
	return &looks[activity];
}

enum activity activity_shown(struct row row, enum activity activity)
{
	return row.kind == ROW_TASK && activity == ACT_INTERRUPT ? ACT_READY :
								   activity;
}

wchar_t block_glyph(double part, double whole)
{
	return L'▁' + MIN(MAX(lround(part * 8 / whole), 1), 8) - 1;
}

static enum activity longest_of(const s64 *ns, u32 activities)
{
	enum activity longest = ACT_NONE;

	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		if (activities & BIT(i) && ns[i] > ns[longest])
			longest = i;
	return longest;
}

static struct face plain_face(enum activity activity)
{
	return (struct face){ .activity = activity,
			      .glyph = looks[activity].glyph ?: L' ',
			      .ink = looks[activity].ink,
			      .who = NO_WHO };
}

/* Any work at all shows, as a block whose height says how much. */
static struct face busy_face(const struct cell *cell, enum activity activity,
			     s64 busy_ns, s64 cell_ns)
{
	struct face face = plain_face(activity);
	wchar_t block = block_glyph(busy_ns, cell_ns);

	face.who = cell->who;
	face.shared = cell->who_ns < busy_ns - busy_ns / 4;
	face.solid = block == FULL_BLOCK;
	if (!face.solid)
		face.glyph = block;
	return face;
}

static struct face cpu_face(const struct cell *cell, const s64 *ns, s64 cell_ns)
{
	s64 task_ns = ns[ACT_RUNNING] + ns[ACT_KERNEL];
	enum activity most = longest_of(ns, BIT(ACT_RUNNING) | BIT(ACT_KERNEL) |
						    BIT(ACT_INTERRUPT));
	struct face face;

	/* Brief interrupts are the business of their own row. */
	if (!task_ns && ns[ACT_INTERRUPT] < cell_ns / 8)
		most = ACT_NONE;
	if (most == ACT_NONE)
		return plain_face(longest_of(ns, ~0U));
	face = busy_face(cell, most, task_ns + ns[ACT_INTERRUPT], cell_ns);
	if (most == ACT_RUNNING)
		face.ink = INK_TASK + (u64)cell->who % TASK_INKS;
	if (most == ACT_INTERRUPT)
		face.who = NO_WHO;
	return face;
}

static struct face task_face(const struct cell *cell, const s64 *ns,
			     s64 cell_ns)
{
	struct face mixed = plain_face(ACT_READY);

	mixed.glyph = MIXED_GLYPH;
	if (MIN(ns[ACT_READY], ns[ACT_RUNNING]) > cell_ns / 4)
		return mixed;
	if (ns[ACT_READY] > ns[ACT_RUNNING] &&
	    (ns[ACT_READY] >= cell_ns / 8 || !ns[ACT_RUNNING]))
		return plain_face(ACT_READY);
	if (ns[ACT_IO] > ns[ACT_RUNNING] && ns[ACT_IO] >= cell_ns / 2)
		return plain_face(ACT_IO);
	if (ns[ACT_RUNNING])
		return busy_face(cell, ACT_RUNNING, ns[ACT_RUNNING], cell_ns);
	return plain_face(longest_of(ns, ~0U));
}

static struct face lane_face(const struct cell *cell, const s64 *ns,
			     s64 cell_ns, enum row_kind kind)
{
	s64 busy_ns = ns[ACT_RUNNING] + ns[ACT_INTERRUPT];
	struct face face;

	if (!busy_ns)
		return plain_face(ACT_NONE);
	face = busy_face(cell, kind > ROW_TASK ? ACT_RUNNING : ACT_INTERRUPT,
			 busy_ns, cell_ns);
	if (kind > ROW_TASK)
		face.ink = kind == ROW_SYSCALL ? INK_KERNEL :
			   kind == ROW_HANDLER ? INK_SIGNAL :
						 INK_USER;
	return face;
}

static struct face face_of(const struct view *view, const struct node *node,
			   const struct cell *cell, s64 cell_ns)
{
	s64 ns[ACT_COUNT] = { 0 };

	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		if (!(view->hidden_activities &
		      BIT(activity_shown(node->row, i))))
			ns[activity_shown(node->row, i)] += cell->ns[i];
	if (node->is_event_lane)
		return plain_face(ACT_NONE);
	if (ns[ACT_LOST])
		return plain_face(ACT_LOST);
	if (ns[ACT_UNKNOWN] > cell_ns / 2 && node->row.kind != ROW_IRQ)
		return plain_face(ACT_UNKNOWN);
	if (node->row.kind == ROW_CPU)
		return cpu_face(cell, ns, cell_ns);
	if (node->row.kind == ROW_TASK)
		return task_face(cell, ns, cell_ns);
	return lane_face(cell, ns, cell_ns, node->row.kind);
}

/* The column in which the log ends is shorter than the others. */
static s64 column_length(const struct view *view, int x)
{
	s64 left = view->status.indexed_ns - window_time(&view->window, x);

	return MAX(MIN(left, view->window.cell_ns), 1);
}

static bool has_value(const struct cell *cell)
{
	return cell->ns[ACT_RUNNING] || cell->events;
}

bool counter_range(const struct cell *cells, int count, s64 *low, s64 *high)
{
	*low = INT64_MAX;
	*high = INT64_MIN;
	for (int i = 0; i < count; i++)
		if (has_value(&cells[i])) {
			*low = MIN(*low, cells[i].low);
			*high = MAX(*high, cells[i].high);
		}
	return *low <= *high;
}

/* A column shows its highest value, on the scale of those in the window. */
static void plot_counter(const struct cell *cells, struct face *faces,
			 int count)
{
	s64 low, high;

	counter_range(cells, count, &low, &high);
	for (int i = 0; i < count; i++) {
		double height = ((double)cells[i].high - low) /
				fmax((double)high - low, 1);

		if (!has_value(&cells[i]) || faces[i].activity == ACT_LOST)
			continue;
		faces[i] = plain_face(ACT_NONE);
		faces[i].glyph = block_glyph(1 + 7 * height, 8);
		faces[i].ink = INK_USER;
	}
}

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
	if (face.glyph == looks[face.activity].glyph)
		sheet->drawn_activities |= BIT(face.activity);
	else if (face.glyph == MIXED_GLYPH)
		sheet->drew_mixed = true;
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
		text_add(name, looks[face->activity].name);
	}
	return text_string(name);
}

/* A name must cover neither a glyph nor a peak. */
static bool stands_out(const struct strip *strip,
		       const struct run_of_faces *run, int x)
{
	return strip->marks[x] ||
	       abs(run->faces[x].glyph - run->face.glyph) > 1;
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
		      const struct run_of_faces *run, struct pen *pen)
{
	int length = run->to - run->from, at = run->from + 1, width, room;
	bool is_place = strip->node->row.kind == ROW_TASK &&
			run->face.who != NO_WHO;
	const char *name;

	if (length <= SHORTEST_NAME)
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
	struct run_of_faces run = { .faces = faces };

	for (; run.from < view->window.columns; run.from = run.to) {
		int shared = 0;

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
	struct face *faces = new_zeroed(struct face, columns);

	for (int x = 0; x < columns; x++)
		faces[x] = face_of(view, strip->node, &strip->cells[x],
				   column_length(view, x));
	if (strip->node->row.kind == ROW_COUNTER)
		plot_counter(strip->cells, faces, columns);
	for (int x = 0; x < columns; x++) {
		struct face face = faces[x];

		if (is_seam(faces, x, columns))
			face.glyph = L'▐';
		draw_column(view, strip, face, pen);
	}
	draw_names(view, strip, faces, pen);
	free(faces);
}

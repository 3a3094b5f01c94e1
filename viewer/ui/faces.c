// SPDX-License-Identifier: MIT
#include "viewer/ui/faces.h"

#include <math.h>

#include "viewer/ui/frame_rows.h"
#include "viewer/ui/window.h"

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
static struct face busy_face(const struct index_cell *cell,
			     enum activity activity, s64 busy_ns, s64 cell_ns)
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

static struct face cpu_face(const struct index_cell *cell, const s64 *ns,
			    s64 cell_ns)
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

static struct face task_face(const struct index_cell *cell, const s64 *ns,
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

static struct face lane_face(const struct index_cell *cell, const s64 *ns,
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

static struct face frames_face(const struct index_cell *cell, const s64 *ns,
			       s64 cell_ns)
{
	struct face face;

	if (!ns[ACT_RUNNING])
		return plain_face(ns[ACT_IDLE] ? ACT_IDLE : ACT_NONE);
	face = busy_face(cell, ACT_RUNNING, ns[ACT_RUNNING], cell_ns);
	face.ink = INK_USER;
	return face;
}

static struct face face_of(const struct view *view, const struct node *node,
			   const struct index_cell *cell, s64 cell_ns)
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
	if (node->row.kind == ROW_FRAMES)
		return frames_face(cell, ns, cell_ns);
	return lane_face(cell, ns, cell_ns, node->row.kind);
}

/* The column in which the log ends is shorter than the others. */
static s64 column_length(const struct view *view, int x)
{
	s64 left = view->status.indexed_ns - window_time(&view->window, x);

	return MAX(MIN(left, view->window.cell_ns), 1);
}

static bool has_value(const struct index_cell *cell)
{
	return cell->ns[ACT_RUNNING] || cell->events;
}

bool counter_range(const struct index_cell *cells, int count, s64 *low,
		   s64 *high)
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

/*
 * A column shows its highest value, on the scale of those in the window.
 * The tallest leaves a gap under the row above.
 */
static void plot_counter(const struct index_cell *cells, struct face *faces,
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
		faces[i].glyph = block_glyph(1 + 6 * height, 8);
		faces[i].ink = INK_USER;
	}
}

struct face *faces_of(const struct view *view, const struct strip *strip)
{
	int columns = view->window.columns;
	struct face *faces = new_zeroed(struct face, columns);

	for (int x = 0; x < columns; x++)
		faces[x] = face_of(view, strip->node, &strip->cells[x],
				   column_length(view, x));
	if (strip->node->row.kind == ROW_COUNTER)
		plot_counter(strip->cells, faces, columns);
	if (strip->node->row.kind == ROW_FRAMES)
		frames_mark_overruns(view, strip, faces);
	return faces;
}

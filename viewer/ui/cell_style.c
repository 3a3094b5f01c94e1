// SPDX-License-Identifier: MIT
#include "viewer/ui/cell_style.h"

#include <math.h>

#include "lib/model/review.h"
#include "viewer/ui/frame_rows.h"
#include "viewer/ui/window.h"

static const struct state_legend legends[ACT_COUNT] = {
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

const struct state_legend *cell_style_legend(enum activity activity)
{
	return &legends[activity];
}

enum activity cell_style_activity(struct row row, enum activity activity)
{
	return row.kind == ROW_TASK && activity == ACT_INTERRUPT ? ACT_READY :
								   activity;
}

wchar_t cell_style_block(double part, double whole)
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

static struct cell_style plain_style(enum activity activity)
{
	return (struct cell_style){ .activity = activity,
				    .glyph = legends[activity].glyph ?: L' ',
				    .ink = legends[activity].ink,
				    .who = NO_WHO };
}

/* Any work at all shows, as a block whose height says how much. */
static struct cell_style busy_style(const struct index_cell *cell,
				    enum activity activity, s64 busy_ns,
				    s64 cell_ns)
{
	struct cell_style style = plain_style(activity);
	wchar_t block = cell_style_block(busy_ns, cell_ns);

	style.who = cell->who;
	style.shared = cell->who_ns < busy_ns - busy_ns / 4;
	style.solid = block == FULL_BLOCK;
	if (!style.solid)
		style.glyph = block;
	return style;
}

static struct cell_style cpu_style(const struct index_cell *cell, const s64 *ns,
				   s64 cell_ns)
{
	s64 task_ns = ns[ACT_RUNNING] + ns[ACT_KERNEL];
	enum activity most = longest_of(ns, BIT(ACT_RUNNING) | BIT(ACT_KERNEL) |
						    BIT(ACT_INTERRUPT));
	struct cell_style style;

	/* Brief interrupts are left to the CPU's row of interrupts. */
	if (!task_ns && ns[ACT_INTERRUPT] < cell_ns / 8)
		most = ACT_NONE;
	if (most == ACT_NONE)
		return plain_style(longest_of(ns, ~0U));
	style = busy_style(cell, most, task_ns + ns[ACT_INTERRUPT], cell_ns);
	if (most == ACT_RUNNING)
		style.ink = INK_TASK + (u64)cell->who % TASK_INKS;
	if (most == ACT_INTERRUPT)
		style.who = NO_WHO;
	return style;
}

static struct cell_style task_style(const struct index_cell *cell,
				    const s64 *ns, s64 cell_ns)
{
	struct cell_style mixed = plain_style(ACT_READY);

	mixed.glyph = MIXED_GLYPH;
	if (MIN(ns[ACT_READY], ns[ACT_RUNNING]) > cell_ns / 4)
		return mixed;
	if (ns[ACT_READY] > ns[ACT_RUNNING] &&
	    (ns[ACT_READY] >= cell_ns / 8 || !ns[ACT_RUNNING]))
		return plain_style(ACT_READY);
	if (ns[ACT_IO] > ns[ACT_RUNNING] && ns[ACT_IO] >= cell_ns / 2)
		return plain_style(ACT_IO);
	if (ns[ACT_RUNNING])
		return busy_style(cell, ACT_RUNNING, ns[ACT_RUNNING], cell_ns);
	return plain_style(longest_of(ns, ~0U));
}

static struct cell_style lane_style(const struct index_cell *cell,
				    const s64 *ns, s64 cell_ns,
				    enum row_kind kind)
{
	s64 busy_ns = ns[ACT_RUNNING] + ns[ACT_INTERRUPT];
	struct cell_style style;

	if (!busy_ns)
		return plain_style(ACT_NONE);
	style = busy_style(cell,
			   row_is_lane(kind) ? ACT_RUNNING : ACT_INTERRUPT,
			   busy_ns, cell_ns);
	if (row_is_lane(kind))
		style.ink = kind == ROW_SYSCALL ? INK_KERNEL :
			    kind == ROW_HANDLER ? INK_SIGNAL :
						  INK_USER;
	return style;
}

static struct cell_style frames_style(const struct index_cell *cell,
				      const s64 *ns, s64 cell_ns)
{
	struct cell_style style;

	if (!ns[ACT_RUNNING])
		return plain_style(ns[ACT_IDLE] ? ACT_IDLE : ACT_NONE);
	style = busy_style(cell, ACT_RUNNING, ns[ACT_RUNNING], cell_ns);
	style.ink = INK_USER;
	return style;
}

/* Where wake-ups are missing, most sleeps are unknown, and would hide all work. */
static bool runs_between_unknowns(const struct view *view,
				  const struct row_node *node, const s64 *ns)
{
	return node->row.kind == ROW_TASK && ns[ACT_RUNNING] &&
	       model_omits(view->model, OMITS_WAKEUPS | OMITS_CPUS);
}

static struct cell_style style_of(const struct view *view,
				  const struct row_node *node,
				  const struct index_cell *cell, s64 cell_ns)
{
	s64 ns[ACT_COUNT] = { 0 };

	for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
		if (!(view->hidden_activities &
		      BIT(cell_style_activity(node->row, i))))
			ns[cell_style_activity(node->row, i)] += cell->ns[i];
	if (node->is_event_lane)
		return plain_style(ACT_NONE);
	if (ns[ACT_LOST])
		return plain_style(ACT_LOST);
	if (ns[ACT_UNKNOWN] > cell_ns / 2 && node->row.kind != ROW_IRQ &&
	    !runs_between_unknowns(view, node, ns))
		return plain_style(ACT_UNKNOWN);
	if (node->row.kind == ROW_CPU)
		return cpu_style(cell, ns, cell_ns);
	if (node->row.kind == ROW_TASK)
		return task_style(cell, ns, cell_ns);
	if (node->row.kind == ROW_FRAMES)
		return frames_style(cell, ns, cell_ns);
	return lane_style(cell, ns, cell_ns, node->row.kind);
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

bool cell_style_counter_range(const struct index_cell *cells, int count,
			      s64 *low, s64 *high)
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
 * A column shows its highest value, on the scale of the values in the window.
 * The tallest block leaves a gap under the row above.
 */
static void plot_counter(const struct index_cell *cells,
			 struct cell_style *styles, int count)
{
	s64 low, high;

	cell_style_counter_range(cells, count, &low, &high);
	for (int i = 0; i < count; i++) {
		double height = ((double)cells[i].high - low) /
				fmax((double)high - low, 1);

		if (!has_value(&cells[i]) || styles[i].activity == ACT_LOST)
			continue;
		styles[i] = plain_style(ACT_NONE);
		styles[i].glyph = cell_style_block(1 + 6 * height, 8);
		styles[i].ink = INK_USER;
	}
}

struct cell_style *cell_style_for_columns(const struct view *view,
					  const struct strip *strip)
{
	int columns = view->window.columns;
	struct cell_style *styles = new_zeroed(struct cell_style, columns);

	for (int x = 0; x < columns; x++)
		styles[x] = style_of(view, strip->node, &strip->cells[x],
				     column_length(view, x));
	for (int x = 0; x < MIN(strip->unseen_columns, columns); x++)
		if (styles[x].activity == ACT_UNKNOWN)
			styles[x] = (struct cell_style){ ACT_NONE, UNSEEN_GLYPH,
							 INK_FAINT, NO_WHO };
	if (strip->node->row.kind == ROW_COUNTER)
		plot_counter(strip->cells, styles, columns);
	if (strip->node->row.kind == ROW_FRAMES)
		frame_rows_mark_overruns(view, strip, styles);
	return styles;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/response_lane.h"

#include "viewer/ui/cell_style.h"
#include "viewer/ui/window.h"

#define ALL_JUDGED NO_TASK

static bool cache_is_fresh(const struct view *view,
			   const struct response_cache *cache,
			   const struct window *window, const u32 *tasks,
			   size_t count)
{
	return cache->revision == view->revision + view->cycles.revision &&
	       cache->window.from_ns == window->from_ns &&
	       cache->window.cell_ns == window->cell_ns &&
	       cache->window.columns == window->columns &&
	       cache->tasks.count == count &&
	       !memcmp(cache->tasks.at, tasks, count * sizeof(*tasks));
}

static void aim_plots(const struct responses *responses, u32 task,
		      struct response_cell *cells, struct response_plot *plots)
{
	array_for_each(thread, &responses->threads)
		if (task == ALL_JUDGED ? thread->is_judged && thread->late :
					 thread->loop->info.task == task)
			plots[thread - responses->threads.at].cells = cells;
}

/* Returns a line of cells for each of @tasks. */
static const struct response_cell *cells_of(struct view *view,
					    struct response_cache *cache,
					    const struct window *window,
					    const u32 *tasks, size_t count)
{
	struct responses *responses = view->cycles.shown;
	struct response_plot *plots;

	if (cache_is_fresh(view, cache, window, tasks, count))
		return cache->cells;
	free(cache->cells);
	cache->cells =
		new_zeroed(struct response_cell, count * window->columns);
	cache->revision = view->revision + view->cycles.revision;
	cache->window = *window;
	cache->tasks.count = 0;
	plots = new_zeroed(struct response_plot, responses->threads.count + 1);
	for (size_t i = 0; i < count; i++) {
		*array_push(&cache->tasks) = tasks[i];
		aim_plots(responses, tasks[i],
			  cache->cells + i * window->columns, plots);
	}
	responses_plot(responses, window, plots);
	free(plots);
	return cache->cells;
}

void response_lanes_fill(struct view *view)
{
	struct viewport *viewport = &view->viewport;
	const struct response_cell *cells;
	ARRAY(u32) tasks = {};

	array_for_each(strip, &viewport->strips)
		if (strip->node->is_response_lane)
			*array_push(&tasks) = strip->node->row.id;
	if (!tasks.count)
		return;
	cells = cells_of(view, &viewport->lanes, &view->window, tasks.at,
			 tasks.count);
	array_for_each(strip, &viewport->strips) {
		if (!strip->node->is_response_lane)
			continue;
		strip->responses = cells;
		cells += view->window.columns;
	}
	free(tasks.at);
}

const struct response_cell *response_lanes_overview(struct view *view,
						    const struct window *window)
{
	if (!view->cycles.shown)
		return NULL;
	return cells_of(view, &view->viewport.late_overview, window,
			&(u32){ ALL_JUDGED }, 1);
}

void response_lane_draw_label(struct view *view, u32 task, struct pen *pen)
{
	const struct thread_responses *thread =
		responses_of(view->cycles.shown, task);
	struct text *scale = view_text(view);
	int width;

	if (thread->late)
		pen_styled(pen, STYLE(INK_ALARM, BOLD), "%s%s late",
			   GROUPED(thread->late),
			   thread->is_in_doubt ? "+" : "");
	else if (thread->is_in_doubt)
		pen_styled(pen, STYLE(INK_READY, 0), "cannot tell");
	else
		pen_text(pen, "none late");
	text_printf(scale, "0–%s", DURATION(thread_responses_top_ns(thread)));
	width = canvas_columns(text_string(scale));
	if (pen->x + width >= pen->clip.width)
		return;
	pen->x = pen->clip.width - width;
	pen_styled(pen, FAINT, "%s", text_string(scale));
}

static bool has_loss(const struct index_cell *cell)
{
	return cell->ns[ACT_LOST] || record_set_has(&cell->kinds, EV_DROPPED);
}

/* Marked cycles need no states, so only a loss can hide one. */
static bool may_hide_cycle(const struct strip *strip, int x)
{
	if (strip->losses)
		return has_loss(&strip->losses[x]);
	return strip->cells[x].ns[ACT_UNKNOWN] || strip->cells[x].ns[ACT_LOST];
}

/* The tallest block leaves a gap under the row above. */
static wchar_t glyph_of(const struct thread_responses *thread,
			const struct strip *strip, int x)
{
	struct response_cell cell = strip->responses[x];
	wchar_t unknown = cell_style_legend(ACT_UNKNOWN)->glyph;

	if (cell.flags & RESPONSE_LATE)
		return LATE_GLYPH;
	if (cell.flags & RESPONSE_UNKNOWN)
		return unknown;
	if (may_hide_cycle(strip, x) &&
	    (cell.flags || x >= strip->unseen_columns))
		return unknown;
	if (cell.flags & RESPONSE_ON_TIME)
		return cell_style_block(7.0 * cell.worst_ns,
					8.0 * thread_responses_top_ns(thread));
	return cell.flags & RESPONSE_CUT ? unknown : L' ';
}

static bool is_all(const struct pen *pen, int from, int count,
		   const wchar_t *glyphs)
{
	for (int x = from; x < from + count; x++)
		if (!pen_tile(pen, x) ||
		    !wcschr(glyphs, pen_tile(pen, x)->glyph))
			return false;
	return true;
}

/* Returns the last column of those that have the same cycle as column @x. */
static int end_of_mark(const struct view *view, const struct strip *strip,
		       int x)
{
	while (x + 1 < view->window.columns &&
	       strip->responses[x + 1].worst_ns == strip->responses[x].worst_ns)
		x++;
	return x;
}

/* A mark has no height, so the worst gets its time: inside it, or on an empty side. */
static void draw_worst_time(struct view *view, const struct strip *strip,
			    int first, struct pen *pen)
{
	struct short_text time =
		format_duration(strip->responses[first].worst_ns);
	int width = strlen(time.text) + 2;
	int last = end_of_mark(view, strip, first);

	pen->style = STYLE(INK_ALARM, 0);
	if (last - first > width) {
		pen->x = first + 1;
		pen_printf(pen, " %s ", time.text);
	} else if (is_all(pen, last + 1, width, L" ")) {
		pen->x = last + 2;
		pen_text(pen, time.text);
	}
}

void response_lane_draw(struct view *view, const struct strip *strip,
			struct pen *pen)
{
	const struct thread_responses *thread =
		responses_of(view->cycles.shown, strip->node->row.id);
	const struct response_cell *cells = strip->responses;
	struct viewport *viewport = &view->viewport;
	int worst = -1;

	for (int x = 0; x < view->window.columns; x++) {
		wchar_t glyph = glyph_of(thread, strip, x);

		pen->style = STYLE(INK_USER, 0);
		if (glyph == LATE_GLYPH) {
			pen->style = STYLE(INK_ALARM, BOLD | REVERSE);
			viewport->drew_late = true;
			if (worst < 0 ||
			    cells[x].worst_ns > cells[worst].worst_ns)
				worst = x;
		} else if (glyph == cell_style_legend(ACT_UNKNOWN)->glyph) {
			pen->style = FAINT;
			viewport->drawn_activities |= BIT(ACT_UNKNOWN);
		} else if (glyph != L' ') {
			viewport->drew_response = true;
		}
		pen_glyph(pen, glyph);
	}
	if (worst >= 0)
		draw_worst_time(view, strip, worst, pen);
}

void response_lane_describe(struct view *view, const struct strip *strip,
			    struct text *text)
{
	const struct thread_responses *thread =
		responses_of(view->cycles.shown, strip->node->row.id);
	int x = window_column(&view->window, view->cursor.ns);
	wchar_t glyph = x >= 0 && x < view->window.columns ?
				glyph_of(thread, strip, x) :
				L' ';

	if (glyph == cell_style_legend(ACT_UNKNOWN)->glyph)
		text_add(text, "not known in this column");
	else if (glyph == L' ')
		text_add(text, "no cycle in this column");
	else
		text_printf(text, "%s at worst in this column%s",
			    DURATION(strip->responses[x].worst_ns),
			    glyph == LATE_GLYPH ? ", late" : "");
	text_printf(text, "; usually %s",
		    DURATION(cycle_ns(&thread->loop->usual)));
}

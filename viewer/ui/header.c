// SPDX-License-Identifier: MIT
#include "lib/model/review.h"
#include "viewer/ui/header.h"

#include "viewer/ui/bar.h"
#include "viewer/ui/response_lane.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/verdict.h"
#include "viewer/ui/window.h"

#define PROGRESS_WIDTH 10
#define ALARM STYLE(INK_ALARM, BOLD)

/* Returns a pen for the label that stands before @line. */
static struct pen label_pen(struct view *view, struct rect line)
{
	return pen_in(&view->canvas,
		      (struct rect){ 0, line.y, line.x, line.height });
}

static void draw_progress(struct pen *pen, unsigned int percent)
{
	int start;

	pen_text(pen, "indexing ");
	start = pen->x;
	pen->style = STYLE(INK_ACCENT, 0);
	pen_fill(pen, L'█', start + percent * PROGRESS_WIDTH / 100);
	pen_fill(pen, L'░', start + PROGRESS_WIDTH);
	pen_printf(pen, " %u%%", percent);
}

static void draw_health(struct view *view, struct pen *pen)
{
	const struct index_status *status = &view->status;
	const char *shortfall = file_watch_shortfall(view);

	if (shortfall)
		pen_styled(pen, ALARM, "%s%s", shortfall,
			   status->dropped || status->dropped_uncounted ?
				   " · " :
				   "");
	if (status->dropped)
		pen_styled(pen, ALARM, "%s%s dropped", GROUPED(status->dropped),
			   status->dropped_uncounted ? " or more" : "");
	else if (status->dropped_uncounted)
		pen_styled(pen, ALARM, "some dropped");
	else if (!shortfall)
		pen_text(pen,
			 log_fact(model_log(view->model), FACT_LOSSES_UNKNOWN) ?
				 "losses unknown" :
				 "none dropped");
	if (status->damaged_chunks)
		pen_styled(pen, ALARM, " · %u damaged chunk%s",
			   status->damaged_chunks,
			   status->damaged_chunks == 1 ? "" : "s");
	if (status->clock_in_doubt)
		pen_styled(pen, ALARM, " · clock in doubt");
	if (model_omits(view->model, OMITS_ANY_STATE))
		pen_styled(pen, ALARM, " · states inferred");
	else if (model_infers_any(view->model))
		pen_text(pen, " · some states inferred");
	if (view->options->flawed ||
	    log_fact(model_log(view->model), "partial"))
		pen_styled(pen, ALARM, " · read in part");
	file_watch_draw(view, pen);
}

/* This rounds, since a log of 2.18 s, cut to one decimal, would seem to end at 2.1. */
static struct short_text rounded_seconds(s64 ns, int decimals)
{
	s64 unit = NSEC_PER_SEC;

	for (int i = 0; i < decimals; i++)
		unit /= 10;
	return format_seconds(ns + MIN(unit / 2, INT64_MAX - ns), decimals);
}

static void draw_window_facts(struct view *view, struct pen *pen)
{
	struct interval shown = window_interval(&view->window);
	s64 to_ns = MIN(shown.to_ns, model_end_ns(view->model));
	int decimals = format_decimals(view->window.cell_ns * 4);
	struct text *text = view_text(view);
	const char *facts;
	size_t scale;

	text_printf(text, "%s–%s s · ",
		    rounded_seconds(MAX(shown.from_ns, 0), decimals).text,
		    rounded_seconds(to_ns, decimals).text);
	scale = text->count;
	text_printf(text, "%s/col ", DURATION(view->window.cell_ns));
	facts = text_string(text);
	if (pen->x + 2 + canvas_columns(facts) > pen->clip.width)
		facts += scale;
	if (pen->x + 1 + canvas_columns(facts) > pen->clip.width)
		return;
	pen->x = MAX(pen->clip.width - canvas_columns(facts), pen->x + 2);
	pen_styled(pen, PLAIN, "%s", facts);
}

static void draw_title(struct view *view)
{
	struct rect all = { 0, TITLE_LINE, view->canvas.width, 1 };
	struct pen pen = pen_in(&view->canvas, all);
	const char *name = basename(view->options->path);
	int cpus = CPU_COUNT(model_cpus(view->model));
	u64 events = view->status.events;

	pen.x = 1;
	pen.style = STRONG;
	pen_fit(&pen, name, MIN(canvas_columns(name), all.width / 4));
	pen.style = PLAIN;
	if (cpus)
		pen_printf(&pen, " · %d CPU%s", cpus, cpus == 1 ? "" : "s");
	pen_printf(&pen, " · %s event%s · ", GROUPED(events),
		   events == 1 ? "" : "s");
	if (view->status.done || view->status.percent > 98)
		draw_health(view, &pen);
	else
		draw_progress(&pen, view->status.percent);
	draw_window_facts(view, &pen);
}

static wchar_t overview_glyph(const struct index_cell *cell)
{
	const s64 *ns = cell->ns;
	s64 busy = ns[ACT_RUNNING] + ns[ACT_KERNEL] + ns[ACT_INTERRUPT];

	if (ns[ACT_LOST] || record_set_has(&cell->kinds, EV_DROPPED))
		return cell_style_legend(ACT_LOST)->glyph;
	if (busy || cell->events)
		return cell_style_block(busy, busy + ns[ACT_IDLE] + 1);
	return ns[ACT_IDLE] || ns[ACT_UNKNOWN] ?
		       cell_style_legend(ACT_IDLE)->glyph :
		       L' ';
}

static bool has_glyph(const struct pen *pen, int x, wchar_t glyph)
{
	return pen_tile(pen, x) && pen_tile(pen, x)->glyph == glyph;
}

/*
 * Returns false, and draws nothing, where it would hide a loss or a late cycle.  Amid a
 * run of such marks it hides none, and takes their colour.
 */
static bool draw_bracket(struct pen *pen, int x, wchar_t glyph)
{
	const struct tile *tile;

	pen->x = MAX(MIN(x, pen->clip.width - 1), 0);
	pen->style = HEADING;
	tile = pen_tile(pen, pen->x);
	if (tile && tile->style.ink == INK_ALARM) {
		if (!has_glyph(pen, pen->x - 1, tile->glyph) ||
		    !has_glyph(pen, pen->x + 1, tile->glyph))
			return false;
		pen->style = STYLE(INK_ALARM, BOLD | REVERSE);
	}
	pen_glyph(pen, glyph);
	return true;
}

static void draw_overview(struct view *view)
{
	struct pen label = label_pen(view, view->layout.overview);
	struct pen pen = pen_in(&view->canvas, view->layout.overview);
	struct interval shown = window_interval(&view->window);
	struct window log = window_of_log(view);
	int first = window_column(&log, shown.from_ns);
	int last = window_column(&log, shown.to_ns - 1);
	const struct index_cell *cells =
		viewport_cells(view, &view->viewport.overview, &log,
			       &(struct row){ .kind = ROW_ALL }, 1);
	const struct response_cell *late = response_lanes_overview(view, &log);

	pen_styled(&label, FAINT, " whole log");
	label.style = FAINT;
	pen_phrase(&label, " %s", DURATION(model_end_ns(view->model)));
	for (int x = 0; x < log.columns; x++) {
		wchar_t glyph = overview_glyph(&cells[x]);

		pen.style = glyph == cell_style_legend(ACT_LOST)->glyph ?
				    ALARM :
			    x >= first && x <= last ? STYLE(INK_ACCENT, 0) :
						      FAINT;
		if (late && late[x].flags & RESPONSE_LATE) {
			glyph = LATE_GLYPH;
			pen.style = STYLE(INK_ALARM, BOLD | REVERSE);
		}
		pen_glyph(&pen, glyph);
	}
	if (view->whole)
		return;
	if (!draw_bracket(&pen, first - 1, L'[') && first < last)
		draw_bracket(&pen, first, L'[');
	if (!draw_bracket(&pen, last + 1, L']') && first < last)
		draw_bracket(&pen, last, L']');
}

/* The step is the least 1, 2 or 5 times a power of ten that has room for a label. */
static s64 ruler_step(const struct window *window)
{
	static const int multiples[] = { 1, 2, 5 };
	s64 end_ns = window_interval(window).to_ns;

	for (s64 power = 1;; power *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(multiples); i++) {
			s64 step = power * multiples[i];

			if (step / window->cell_ns >=
			    strlen(SECONDS(end_ns, format_decimals(step))) + 5)
				return step;
		}
}

static void draw_ruler(struct view *view)
{
	struct pen label = label_pen(view, view->layout.ruler);
	struct pen pen = pen_in(&view->canvas, view->layout.ruler);
	struct interval shown = window_interval(&view->window);
	s64 step = ruler_step(&view->window);

	pen_styled(&label, STRONG, " %s",
		   rows_perspective_name(view->rows.perspective));
	pen.style = FAINT;
	for (s64 ns = (MAX(shown.from_ns, 0) + step - 1) / step * step;
	     ns < shown.to_ns; ns += step) {
		struct short_text time =
			format_seconds(ns, format_decimals(step));

		pen.x = window_column(&view->window, ns);
		pen_glyph(&pen, L'▏');
		if (pen.x + strlen(time.text) + 2 <= pen.clip.width)
			pen_printf(&pen, "%s s", time.text);
	}
}

static void draw_selection(struct view *view, struct interval selection,
			   struct pen *pen)
{
	int last = window_column(&view->window, selection.to_ns);

	pen->x = window_column(&view->window, selection.from_ns);
	pen->style = STYLE(INK_ACCENT, 0);
	pen_glyph(pen, L'├');
	pen_fill(pen, L'━', last);
	pen->x = last;
	pen_glyph(pen, L'┤');
}

static void draw_cursor_line(struct view *view)
{
	struct pen label = label_pen(view, view->layout.cursor_time);
	struct pen pen = pen_in(&view->canvas, view->layout.cursor_time);
	int column = window_column(&view->window, view->cursor.ns);
	int decimals = MAX(format_decimals(view->window.cell_ns), 6);
	struct short_text time = format_seconds(view->cursor.ns, decimals);
	int width = strlen(time.text) + 4;
	bool leftward = column + width >= pen.clip.width;
	struct interval selection;

	if (view->rows.lines.count)
		pen_styled(&label, FAINT, " row %d of %zu",
			   rows_selected_line(view) + 1,
			   view->rows.lines.count);
	if (selection_get(view, &selection)) {
		draw_selection(view, selection, &pen);
		leftward |= view->cursor.ns == selection.from_ns &&
			    column >= width;
	}
	pen.style = HEADING;
	pen.x = leftward ? column - width : column;
	pen_printf(&pen, leftward ? " %s s ▼" : "▼ %s s ", time.text);
}

void header_draw(struct view *view)
{
	struct pen verdict = pen_in(&view->canvas, view->layout.verdict);

	draw_title(view);
	verdict_draw(view, &verdict);
	draw_overview(view);
	draw_ruler(view);
	draw_cursor_line(view);
}

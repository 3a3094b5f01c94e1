// SPDX-License-Identifier: MIT
/* Draws an explanation, and goes from its lines to their evidence. */
#include "viewer/text/wrap.h"
#include "viewer/ui/cursor.h"
#include "viewer/ui/why.h"
#include "viewer/ui/why_rows.h"
#include "viewer/ui/window.h"

#define NO_LINE UINT64_MAX
/* In a narrower pane, a part's words also take the column of the causes. */
#define ROOMY_WIDTH 100
#define CAUSE_COLUMNS 11
/* A part with less than this share of the whole may be cut to one line. */
#define MINOR_SHARE 4

/* Each of these is tried if the pane is too short for the one before it. */
enum arrangement {
	ALL_WRAPPED,
	MINOR_PARTS_CUT,
	ALL_PARTS_CUT,
	DEEP_PARTS_HIDDEN
};

/* Each line on the screen remembers the line of the answer that it shows. */
static void end_text(struct view *view, struct pen *pen, int first_y, u64 line)
{
	pen_newline(pen);
	for (int y = first_y; y < pen->y; y++)
		*array_push(&view->panes.items) = line;
}

static void draw_text(struct view *view, struct pen *pen, const char *text,
		      u64 line)
{
	int y = pen->y, indent = wrap_indent(pen->x, pen->clip.width);

	if (indent < pen->x) {
		pen_newline(pen);
		pen->x = indent;
	}
	pen_wrap(pen, text);
	end_text(view, pen, y, line);
}

static bool is_minor(const struct answer *answer,
		     const struct answer_line *line)
{
	return line->ns < interval_ns(answer->explanation->time) / MINOR_SHARE;
}

/* The verdict has the main parts' words too. */
static bool is_cut(const struct answer *answer, const struct answer_line *line,
		   enum arrangement arrangement)
{
	if (arrangement != MINOR_PARTS_CUT)
		return arrangement != ALL_WRAPPED;
	return is_minor(answer, line);
}

static void draw_row(struct view *view, struct pen *pen, size_t row,
		     enum arrangement arrangement)
{
	const struct answer *answer = why_answer(view);
	const struct answer_line *line = row && row <= answer->lines.count ?
						 &answer->lines.at[row - 1] :
						 NULL;
	struct text *text = view_text(view);
	const char *words = text_answer_row(text, answer, row);

	if (line && line->depth > 1 && is_minor(answer, line) &&
	    arrangement == DEEP_PARTS_HIDDEN)
		return;
	pen->style = line ? PLAIN : STYLE(INK_ACCENT, 0);
	pen_text(pen, text_string(text));
	if (line && line->depth && pen->clip.width < ROOMY_WIDTH)
		pen->x -= CAUSE_COLUMNS;
	if (line && is_cut(answer, line, arrangement)) {
		pen_fit(pen, words, MAX(pen->clip.width - pen->x, 1));
		end_text(view, pen, pen->y, row - 1);
	} else {
		draw_text(view, pen, words, line ? row - 1 : NO_LINE);
	}
}

static void draw_code(struct view *view, struct pen *pen, const char *code)
{
	if (!code)
		return;
	pen_text(pen, "   ");
	pen->style = STRONG;
	draw_text(view, pen, code, NO_LINE);
}

static void draw_advice(struct view *view, struct pen *pen, size_t i)
{
	const struct answer_advice *advice = &why_answer(view)->advice.at[i];

	pen_styled(pen, STYLE(INK_ACCENT, 0), "%zu. ", i + 1);
	pen->style = PLAIN;
	draw_text(view, pen, advice->text, NO_LINE);
	draw_code(view, pen, advice->command);
	draw_code(view, pen, advice->call);
}

/* Draws the verdict, the table and the first @advised things to change. */
static void draw_answer(struct view *view, struct pen *pen,
			enum arrangement arrangement, size_t advised)
{
	const struct answer *answer = why_answer(view);

	advised = MIN(advised, answer->advice.count);
	pen->style = STRONG;
	draw_text(view, pen, answer->verdict, 0);
	for (size_t row = 0; row < answer_rows(answer); row++)
		draw_row(view, pen, row, arrangement);
	for (size_t i = 0; i < advised; i++)
		draw_advice(view, pen, i);
}

static int measure(struct view *view, int width, enum arrangement arrangement,
		   size_t advised)
{
	struct pen pen = pen_in(&view->canvas, (struct rect){ .width = width });
	size_t items = view->panes.items.count;

	draw_answer(view, &pen, arrangement, advised);
	view->panes.items.count = items;
	return pen.y;
}

static int needs(struct view *view, int width)
{
	return why_answer(view) ? measure(view, width, ALL_WRAPPED, SIZE_MAX) :
				  0;
}

/* A pane that can be scrolled, or is only measured, cuts nothing. */
static enum arrangement arrange(struct view *view, struct rect area)
{
	if (view->panes.focused || !area.height ||
	    needs(view, area.width) <= area.height)
		return ALL_WRAPPED;
	if (measure(view, area.width, MINOR_PARTS_CUT, 1) <= area.height)
		return MINOR_PARTS_CUT;
	return measure(view, area.width, ALL_PARTS_CUT, 0) <= area.height ?
		       ALL_PARTS_CUT :
		       DEEP_PARTS_HIDDEN;
}

static void draw(struct view *view, struct pen *pen)
{
	const struct answer *answer = why_answer(view);

	view->panes.items.count = 0;
	if (why_is_busy(view)) {
		pen_styled(pen, FAINT, "Finding cycles: %u%%",
			   cycles_percent(view));
		pen_newline(pen);
		return;
	}
	if (!answer) {
		pen->style = FAINT;
		draw_text(
			view, pen,
			"w explains the cycle or the selection at the cursor, and W the worst cycle.",
			NO_LINE);
		return;
	}
	draw_answer(view, pen, arrange(view, pen->clip), SIZE_MAX);
	pen->style = FAINT;
	array_for_each(note, &answer->notes)
		draw_text(view, pen, *note, NO_LINE);
}

/* The evidence for a wait is its wake-up, and for any other part its beginning. */
static void go_to_evidence(struct view *view, const struct part *part)
{
	const struct finding *finding = &part->finding;
	enum reason reason = finding->is.reason;
	bool woken = reason_has(reason, TRAIT_ENDS_AT_WAKEUP) &&
		     finding->sleep.by != BY_NOTHING_YET;
	bool of_other = finding->is.other != NO_TASK &&
			reason != REASON_HANDLER;
	s64 ns = woken ? finding->sleep.woken_ns : part->longest.from_ns;
	const struct event *event =
		index_event(view->index, index_seq_at(view->index, ns));

	cursor_remember(view);
	if (event && event->record.ns == ns)
		cursor_to_event(view, event->seq);
	else
		cursor_to_time(view, ns);
	if (reason != REASON_INTERRUPT)
		why_select_task(view, of_other ? finding->is.other :
						 finding->is.task);
}

static void choose(struct view *view, int at)
{
	const struct answer *answer = why_answer(view);
	u64 line = at < view->panes.items.count ? view->panes.items.at[at] :
						  NO_LINE;
	const struct part *part =
		answer && line != NO_LINE ? answer->lines.at[line].part : NULL;

	if (!part)
		return;
	if (part->finding.is.reason == REASON_CAUSE)
		part = part_child(&answer->explanation->parts, part, 0);
	go_to_evidence(view, part);
}

const struct pane why_pane = { "Why",
			       draw,
			       choose,
			       .needs = needs,
			       .set_open = why_set_open,
			       .reads_whole = true };

// SPDX-License-Identifier: MIT
#include "viewer/ui/status.h"

#include "viewer/ui/keys.h"
#include "viewer/ui/query.h"
#include "viewer/ui/selection.h"

#define NOTICE STYLE(INK_READY, BOLD)
#define MOST_TYPED 28 /* bytes of a search or filter that are shown */

static void draw_question(struct view *view, struct pen *pen)
{
	pen_styled(pen, HEADING, " %s: ", view->question->label);
	prompt_draw(&view->prompt, pen);
	if (*view->message.text)
		pen_styled(pen, STYLE(INK_ALARM, BOLD), " %s",
			   view->message.text);
	else if (!*view->prompt.text)
		pen_styled(pen, FAINT, " %s", view->question->example);
}

/* A term that is cut must not pass for another: >20ms for >20m. */
static void add_typed(struct text *text, const char *label, const char *typed)
{
	size_t size = strnlen(typed, MOST_TYPED);

	while ((typed[size] & 0xc0) == 0x80)
		size--;
	text_printf(text, " %s%.*s%s ", label, (int)size, typed,
		    typed[size] ? "…" : "");
}

/* Lists all that makes the screen, or the keys, differ from how they were at first. */
static const char *modes(struct view *view)
{
	const struct rows *rows = &view->rows;
	struct text *text = view_text(view);
	struct interval selection;

	if (selection_get(view, &selection))
		text_printf(text, " selected %s ",
			    DURATION(interval_ns(selection)));
	if (view->query)
		add_typed(text, "/", query_text(view->query));
	if (*rows->filter)
		add_typed(text, "rows: ", rows->filter);
	if (rows->hidden_count)
		text_printf(text, " %d hidden ", rows->hidden_count);
	if (rows->order != BY_RELEVANCE)
		text_printf(text, " by %s ", rows_order_name(rows->order));
	if (view->intervals.count)
		text_printf(text, " %zu pushed ", view->intervals.count);
	return text_string(text);
}

static int hint_width(const struct binding *binding, const struct pen *pen)
{
	return canvas_columns(keys_of_hint(binding, pen->canvas->ascii).text) +
	       canvas_columns(binding->hint) + 3;
}

static void draw_hint(const struct binding *binding, struct pen *pen)
{
	pen_styled(pen, HEADING, " %s",
		   keys_of_hint(binding, pen->canvas->ascii).text);
	pen_printf(pen, " %s ", binding->hint);
}

/* Takes the most urgent hints that fit, and shows them in the table's order. */
static void draw_hints(struct view *view, struct pen *pen)
{
	u8 *urgencies = new_zeroed(u8, binding_count);
	int room = pen->clip.width + 1;

	for (size_t i = 0; i < binding_count; i++)
		urgencies[i] = keys_urgency(&bindings[i], view);
	for (int urgency = HINT_ALWAYS; urgency > HINT_NEVER; urgency--)
		for (size_t i = 0; i < binding_count; i++) {
			if (urgencies[i] != urgency)
				continue;
			if (hint_width(&bindings[i], pen) <= room)
				room -= hint_width(&bindings[i], pen);
			else
				urgencies[i] = HINT_NEVER;
		}
	for (size_t i = 0; i < binding_count; i++)
		if (urgencies[i] != HINT_NEVER)
			draw_hint(&bindings[i], pen);
	free(urgencies);
}

void status_draw(struct view *view)
{
	struct canvas *canvas = &view->canvas;
	struct rect line = { 0, canvas->height - 1, canvas->width, 1 };
	struct pen pen = pen_in(canvas, line), hints;
	const char *in_force;

	pen_clear(&pen);
	if (view->question) {
		draw_question(view, &pen);
	} else if (*view->message.text) {
		pen_styled(&pen, NOTICE, " %s", view->message.text);
	} else {
		in_force = modes(view);
		pen.x = MAX(line.width - canvas_columns(in_force), 8);
		hints = pen_span(&pen, 0, pen.x);
		pen_styled(&pen, NOTICE, "%s", in_force);
		draw_hints(view, &hints);
	}
}

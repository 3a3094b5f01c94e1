// SPDX-License-Identifier: MIT
/* The pane that shows all that is known of the event and the bar under the cursor. */
#include "viewer/symbols/symbols.h"
#include "lib/log/call_stack.h"
#include "lib/model/review.h"
#include "viewer/ui/bar.h"
#include "viewer/ui/frame_rows.h"
#include "viewer/ui/inspector_stack.h"
#include "viewer/ui/response_lane.h"

#define VALUE_COLUMNS 22

static const char *const radix_names[RADIX_COUNT] = { "hex", "decimal", "octal",
						      "ASCII" };

void inspector_next_radix(struct view *view, int unused)
{
	view->radix = (view->radix + 1) % RADIX_COUNT;
	view_say(view, "Qualifiers are shown in %s", radix_names[view->radix]);
}

/* The most significant byte comes first, as in the constant 'abcd'. */
static void add_ascii(struct text *text, u64 number)
{
	text_char(text, '"');
	for (int shift = 56; shift >= 0; shift -= 8) {
		u8 byte = number >> shift;

		if (number >> shift)
			text_char(text,
				  byte >= ' ' && byte <= '~' ? byte : '.');
	}
	text_char(text, '"');
}

static void add_qualifier(struct text *text, u64 number, enum radix radix)
{
	if (radix == RADIX_DECIMAL)
		text_unsigned(text, number);
	else if (radix == RADIX_OCTAL)
		text_printf(text, "%#" PRIo64, number);
	else
		add_ascii(text, number);
}

static const char *value_of(struct view *view, const struct event *event,
			    const struct field_def *field)
{
	struct text *text = view_text(view);
	u64 number;

	if (field->meaning == MEANS_HEX && view->radix != RADIX_HEX)
		for (int i = 0;
		     event_number(view->model, event, field, i, &number); i++) {
			text_add(text, i ? " " : "");
			add_qualifier(text, number, view->radix);
		}
	if (!text->count)
		text_field(text, view->model, view->symbols, event, field);
	return text_string(text);
}

static void draw_item(struct pen *pen, const char *name, const char *value)
{
	pen_styled(pen, STYLE(INK_ACCENT, 0), "%-*s ",
		   INSPECTOR_NAME_COLUMNS - 1, name);
	pen_wrap(pen, value);
}

static void draw_line(struct pen *pen, const char *name, const char *value)
{
	draw_item(pen, name, value);
	pen_newline(pen);
}

static void add_path(struct text *text, const char *path)
{
	text_untrusted(text, path, strlen(path));
}

static const char *source_of(struct view *view, const struct location *place)
{
	struct text *text = view_text(view);

	if (place->file) {
		add_path(text, place->file);
		text_printf(text, ":%u", place->line);
	} else if (place->object) {
		add_path(text, place->object);
	}
	return text_string(text);
}

static void draw_source(struct view *view, const struct event *event,
			const struct field_def *field, struct pen *pen)
{
	struct location place =
		event_location(view->symbols, event, field, LOOKUP_LINE);

	if (place.file || place.object)
		draw_line(pen, place.file ? "  source" : "  in",
			  source_of(view, &place));
}

static void draw_field(struct view *view, const struct event *event,
		       const struct field_def *field, struct pen *pen)
{
	draw_item(pen, field->name, value_of(view, event, field));
	pen->x = MAX(pen->x + 2, INSPECTOR_NAME_COLUMNS + VALUE_COLUMNS);
	if (field->text && pen->x + VALUE_COLUMNS <= pen->clip.width) {
		pen->style = FAINT;
		pen_wrap(pen, field->text);
		pen->style = PLAIN;
	}
	pen_newline(pen);
	if (field->meaning == MEANS_USER_CODE ||
	    field->meaning == MEANS_KERNEL_CODE)
		draw_source(view, event, field, pen);
}

/* A stack's frames have lines of their own, and would push those off the pane. */
static void add_headline(struct view *view, struct text *text,
			 const struct event *event)
{
	struct event brief = *event;
	struct rec_call_stack frameless;

	if (event->record.id == EV_CALL_STACK) {
		memcpy(&frameless, event->record.data, sizeof(frameless));
		frameless.frames_size = 0;
		frameless.address = UINT64_MAX;
		brief.record.data = &frameless;
	}
	text_event(text, view->model, view->symbols, &brief);
}

static bool is_drawn_as_stack(const struct event *event,
			      const struct field_def *field)
{
	return record_is_of_stack(event->record.id) &&
	       field->meaning == MEANS_TEXT;
}

static void draw_headline(struct view *view, const struct event *event,
			  struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);
	u8 id = event->record.id;
	struct text *text = view_text(view);

	pen_styled(pen, STYLE(kind_ink(dictionary, id), BOLD), "%lc ",
		   (wint_t)kind_glyph(dictionary, id, view->canvas.ascii));
	add_headline(view, text, event);
	pen->style = STRONG;
	pen_wrap(pen, text_string(text));
	pen->style = PLAIN;
	pen_newline(pen);
}

static void draw_identity(struct view *view, const struct event *event,
			  const struct record_def *def, struct pen *pen)
{
	struct text *text = view_text(view);

	text_printf(text, "#%" PRIu64, event->seq);
	if (def->k_number != NO_K)
		text_printf(text, " (K%d)", def->k_number);
	text_printf(text, " at %s s", SECONDS(event->record.ns, 9));
	if (event->task != NO_TASK) {
		text_add(text,
			 event->nesting == NESTING_TASK ? " in " : " over ");
		text_task(text, view->model, event->task, event->record.ns);
	}
	if (event->record.pid != NO_TID &&
	    event->record.pid != event->record.tid)
		text_printf(text, " of process %u", event->record.pid);
	if (event->duration_ns != NO_TIME)
		text_printf(text,
			    event->record.id == EV_SWITCH ?
				    "; next was ready for %s" :
				    ", after %s",
			    DURATION(event->duration_ns));
	draw_line(pen, "event", text_string(text));
}

static void draw_event(struct view *view, const struct event *event,
		       struct pen *pen)
{
	const struct record_def *def =
		&model_dictionary(view->model)->records[event->record.id];
	const char *notice;

	draw_identity(view, event, def, pen);
	for (unsigned int i = 0; i < def->field_count; i++)
		if (!(def->fields[i].flags & FIELD_HIDDEN) &&
		    !is_drawn_as_stack(event, &def->fields[i]))
			draw_field(view, event, &def->fields[i], pen);
	inspector_draw_sample_stack(view, event, pen);
	if (def->causes)
		draw_line(pen, "causes", def->causes);
	if (def->effect)
		draw_line(pen, "effect", def->effect);
	for (size_t i = 0; (notice = symbols_notice(view->symbols, i)); i++)
		draw_line(pen, i ? "" : "symbols", notice);
}

static const char *state_name(struct row row, enum activity activity)
{
	return (row.kind == ROW_FRAMES ? frame_rows_state_name(activity) : NULL) ?:
		       cell_style_legend(activity)->name;
}

static void add_state(struct view *view, struct text *text, struct row row,
		      const struct row_state *bar)
{
	const char *state =
		state_name(row, cell_style_activity(row, bar->activity));
	bool in_lane = row.kind != ROW_CPU && row.kind != ROW_TASK;

	if (bar->activity == ACT_NONE) {
		text_add(text, in_lane ? "nothing" : "does not exist");
	} else if (row.kind == ROW_COUNTER && bar->activity == ACT_RUNNING) {
		text_signed(text, bar->who);
	} else if (row.kind == ROW_CPU && bar->activity == ACT_INTERRUPT) {
		text_add(text, "in an interrupt");
	} else if (row.kind == ROW_FRAMES && bar->who != NO_WHO) {
		text_printf(text, "minor %" PRId64 ", %s", bar->who, state);
	} else if (bar->activity == ACT_UNKNOWN && bar->who != NO_WHO) {
		text_add(text, "asleep or ready");
	} else if (bar->who == NO_WHO || bar->activity == ACT_IDLE) {
		text_add(text, state);
	} else {
		if (row.kind == ROW_TASK)
			text_printf(text, "%s on ",
				    bar->activity == ACT_INTERRUPT ?
					    "ready, under an interrupt" :
					    state);
		text_who(text, view->model, row, bar->who, view->cursor.ns);
	}
	if (!in_lane && model_infers(view->model, bar->activity))
		text_add(text, " (inferred)");
	else if (row.kind == ROW_TASK && bar->activity == ACT_READY &&
		 bar->who != NO_WHO && model_infers_ready_cpu(view->model))
		text_add(text, " (CPU inferred)");
}

static void draw_bar(struct view *view, struct row row, struct pen *pen)
{
	struct row_state bar =
		index_state_at(view->index, row, view->cursor.ns);
	s64 from_ns = MAX(bar.from_ns, 0);
	s64 to_ns = MIN(bar.to_ns, model_end_ns(view->model));
	struct text *text = view_text(view);

	text_row(text, view->model, row);
	text_add(text, ": ");
	add_state(view, text, row, &bar);
	if (to_ns > from_ns)
		text_printf(text, " for %s, from %s s",
			    DURATION(to_ns - from_ns), SECONDS(from_ns, 6));
	draw_line(pen, "row", text_string(text));
}

/* A column may hold much more than the one instant under the cursor. */
static void draw_column(struct view *view, const struct strip *strip,
			struct pen *pen)
{
	const struct window *window = &view->window;
	s64 column = (view->cursor.ns - window->from_ns) / window->cell_ns;
	const struct index_cell *cell;
	struct text *text = view_text(view);

	if (column < 0 || column >= window->columns)
		return;
	cell = &strip->cells[column];
	text_printf(text, "%s, %s event%s", DURATION(window->cell_ns),
		    GROUPED(cell->events), cell->events == 1 ? "" : "s");
	if (strip->node->row.kind == ROW_COUNTER) {
		if (cell->events)
			text_printf(text, "; %" PRId64 " to %" PRId64,
				    cell->low, cell->high);
	} else {
		for (int i = ACT_NONE + 1; i < ACT_COUNT; i++)
			if (cell->ns[i])
				text_printf(text, "; %s %s",
					    state_name(strip->node->row, i),
					    DURATION(cell->ns[i]));
	}
	draw_line(pen, "column", text_string(text));
}

static void draw_response(struct view *view, const struct strip *strip,
			  struct pen *pen)
{
	struct text *text = view_text(view);

	response_lane_describe(view, strip, text);
	draw_line(pen, RESPONSE_NAME, text_string(text));
}

static void draw_inspector(struct view *view, struct pen *pen)
{
	const struct strip *strip = viewport_selected(view);
	const struct event *event = view_event(view);

	if (event)
		draw_headline(view, event, pen);
	if (event && record_is_of_stack(event->record.id))
		inspector_draw_call_stack(view, event->seq, pen);
	if (strip && strip->responses)
		draw_response(view, strip, pen);
	if (strip && view->cursor.ns <= view->status.indexed_ns) {
		draw_bar(view, strip->node->row, pen);
		if (!event)
			draw_column(view, strip, pen);
	}
	event = view_event(view);
	if (event)
		draw_event(view, event, pen);
	else
		pen_styled(pen, FAINT,
			   "No event at this instant; n and p seek one.");
}

const struct pane inspector_pane = { .title = "Inspector",
				     .draw = draw_inspector };

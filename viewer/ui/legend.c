// SPDX-License-Identifier: MIT
/*
 * The legend of states and glyphs, and the display pane, which lists them as
 * switches.
 */
#include "viewer/ui/bar.h"
#include "viewer/ui/event_glyphs.h"
#include "viewer/ui/frame_rows.h"
#include "viewer/ui/response_lane.h"

#define NAME_COLUMNS 17

/* An item of the display pane is an event's id, or one of these plus a number. */
enum { STATE_ITEM = RECORD_IDS, CLASS_ITEM = 2 * RECORD_IDS };

static void draw_entry(struct pen *pen, enum ink ink, wchar_t glyph,
		       const char *name, const char *text)
{
	pen_styled(pen, STYLE(ink, 0), "%lc ", (wint_t)glyph);
	pen_fit(pen, name, NAME_COLUMNS);
	pen->style = FAINT;
	pen_fit(pen, text ?: "", pen->clip.width - pen->x);
	pen->style = PLAIN;
	pen_newline(pen);
}

static void draw_state(enum activity activity, struct pen *pen)
{
	const struct state_legend *legend = cell_style_legend(activity);

	draw_entry(pen, legend->ink, legend->glyph, legend->name, legend->text);
}

static void draw_kind(const struct view *view, u8 id, struct pen *pen)
{
	const struct dictionary *dictionary = model_dictionary(view->model);

	draw_entry(pen, kind_ink(dictionary, id),
		   kind_glyph(dictionary, id, view->canvas.ascii),
		   kind_tag(dictionary, id), dictionary->records[id].summary);
}

static bool is_in_class(const struct view *view, u8 id, enum record_class class)
{
	const struct record_def *def =
		&model_dictionary(view->model)->records[id];

	return def->name && def->is_event && def->class == class;
}

static bool is_recorded(const struct view *view, enum record_class class)
{
	return class == CLASS_META || model_has_class(view->model, class);
}

static void draw_legend(struct view *view, struct pen *pen)
{
	draw_entry(pen, INK_USER, RESPONSE_GLYPH, RESPONSE_NAME,
		   "under a real-time thread: the column's longest cycle");
	draw_entry(pen, INK_ALARM, LATE_GLYPH, LATE_NAME,
		   "over its deadline, or else unusually long; t goes there");
	for (int activity = ACT_NONE + 1; activity < ACT_COUNT; activity++)
		draw_state(activity, pen);
	draw_entry(pen, INK_FAINT, UNSEEN_GLYPH, UNSEEN_NAME,
		   "unknown, since the log has yet to show the task");
	draw_entry(pen, INK_READY, MIXED_GLYPH, MIXED_NAME,
		   "running and ready, each for over a quarter of the column");
	draw_entry(pen, INK_RUNNING, L'▃', "partly busy",
		   "the height is the share of the column that was busy");
	draw_entry(pen, INK_RUNNING, L'+', "after a name",
		   "it had most of the time, and others had much too");
	draw_entry(pen, INK_ALARM, LONG_GLYPH, "long interrupt",
		   "over 8 times as long as is usual in its row");
	draw_entry(pen, INK_PLAIN, L' ', "blank",
		   "the task has not begun or has ended; a lane has nothing");
	draw_entry(pen, INK_TASK + 3, FULL_BLOCK, "other colours",
		   "on a CPU's row they only tell one task from the next");
	draw_entry(pen, INK_PLAIN, L'_', "under a bar",
		   "the time that the explanation accounts for");
	draw_entry(pen, INK_PLAIN, L'_', "before a row",
		   "the underlined event is too frequent to draw: zoom in");
	draw_entry(pen, INK_ACCENT, L'•', "before a name",
		   "the row is pinned to the top");
	draw_entry(pen, INK_FAINT, L'▸', "before a name",
		   "Enter opens the row");
	if (is_recorded(view, CLASS_FRAMESCHED))
		draw_entry(
			pen, INK_ALARM, OVERRUN_GLYPH, OVERRUN_NAME,
			"an activity had not yielded at this minor frame's end");
	for (int class = 0; class < CLASS_COUNT; class ++)
		for (int id = 0; id < RECORD_IDS; id++)
			if (is_recorded(view, class) &&
			    is_in_class(view, id, class))
				draw_kind(view, id, pen);
}

const struct pane legend_pane = { .title = "Legend",
				  .draw = draw_legend,
				  .takes_focus = true };

static void draw_switch(struct view *view, u64 item, bool on, struct pen *pen)
{
	*array_push(&view->panes.items) = item;
	pen_styled(pen, on ? STRONG : FAINT, "[%c] ", on ? 'x' : ' ');
}

static bool shows_class(const struct view *view, enum record_class class)
{
	for (int id = 0; id < RECORD_IDS; id++)
		if (is_in_class(view, id, class) &&
		    record_set_has(&view->shown, id))
			return true;
	return false;
}

static void draw_class(struct view *view, enum record_class class,
		       struct pen *pen)
{
	bool headed = false;

	for (int id = 0; id < RECORD_IDS; id++) {
		if (!is_in_class(view, id, class))
			continue;
		if (!headed) {
			draw_switch(view, CLASS_ITEM + class,
				    shows_class(view, class), pen);
			pen_styled(pen, HEADING, "%s events",
				   class_name(class));
			pen_newline(pen);
			headed = true;
		}
		pen->x = 2;
		draw_switch(view, id, record_set_has(&view->shown, id), pen);
		draw_kind(view, id, pen);
	}
}

/* Lost and unknown time cannot be hidden: the rest would mislead. */
static void draw_display(struct view *view, struct pen *pen)
{
	view->panes.items.count = 0;
	for (int class = 0; class < CLASS_COUNT; class ++)
		if (is_recorded(view, class))
			draw_class(view, class, pen);
	for (int activity = ACT_IDLE; activity < ACT_COUNT; activity++) {
		draw_switch(view, STATE_ITEM + activity,
			    !(view->hidden_activities & BIT(activity)), pen);
		draw_state(activity, pen);
	}
}

static void flip_kind(struct view *view, u8 id)
{
	view->shown.words[id / 64] ^= 1ULL << id % 64;
}

static void flip_class(struct view *view, enum record_class class)
{
	bool was_on = shows_class(view, class);

	for (int id = 0; id < RECORD_IDS; id++)
		if (is_in_class(view, id, class) &&
		    record_set_has(&view->shown, id) == was_on)
			flip_kind(view, id);
}

static void flip(struct view *view, int line)
{
	u64 item;

	if (line >= view->panes.items.count)
		return;
	item = view->panes.items.at[line];
	if (item >= CLASS_ITEM)
		flip_class(view, item - CLASS_ITEM);
	else if (item >= STATE_ITEM)
		view->hidden_activities ^= BIT(item - STATE_ITEM);
	else
		flip_kind(view, item);
}

const struct pane display_pane = { .title = "Display",
				   .draw = draw_display,
				   .choose = flip,
				   .takes_focus = true };

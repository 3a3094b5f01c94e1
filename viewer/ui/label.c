// SPDX-License-Identifier: MIT
#include "viewer/ui/label.h"

#include "viewer/ui/cell_style.h"
#include "viewer/ui/response_lane.h"

/* A priority is left out, rather than cut a name shorter than this. */
#define SHORTEST_NAME 6

static bool stands_apart(const struct row_node *node)
{
	return node->pinned || node->is_leading;
}

static void draw_branch(const struct view *view, const struct row_node *node,
			struct pen *pen)
{
	const struct row_node *nodes = view->rows.nodes.at;
	const struct row_node *owner = &nodes[node->owner];
	bool in_process = node->leader != node->owner &&
			  nodes[node->leader].listed && !stands_apart(owner) &&
			  !stands_apart(&nodes[node->leader]);

	if (node != owner)
		pen_text(pen, in_process ? "│ " : " ");
	else if (in_process)
		pen_text(pen, "├");
	if (node == owner && node->has_parts)
		pen_glyph(pen, node_is_open(node) ? L'▾' : L'▸');
	else
		pen_glyph(pen, L' ');
}

/* Returns " RT 80", in a shorter form if that does not fit in @room. */
static struct short_text prio_label(u8 prio, int room)
{
	struct text text = {};

	if (!prio_is_realtime(prio))
		return (struct short_text){};
	text_char(&text, ' ');
	text_prio(&text, prio);
	if ((int)text.count > room) {
		text_clear(&text);
		if (prio == DEADLINE_PRIO)
			text_add(&text, " DL");
		else
			text_printf(&text, " RT%d", LOWEST_RT_PRIO - prio);
	}
	return format_from_text(&text);
}

/* The tid is never cut: it may be all that tells two rows apart. */
static void draw_task_label(struct view *view, u32 id, struct pen *pen)
{
	const struct task *task = model_task(view->model, id);
	struct text *text = view_text(view);
	struct short_text prio;
	char number[24];
	int room, width;

	if (task->idle_cpu != NO_CPU)
		snprintf(number, sizeof(number), " CPU %d", task->idle_cpu);
	else
		snprintf(number, sizeof(number), " %u", task->tid);
	if (model_task_name(view->model, id, END_OF_TIME))
		text_task_name(text, view->model, id, END_OF_TIME);
	else
		text_add(text, "tid");
	width = canvas_columns(text_string(text));
	room = pen->clip.width - pen->x - strlen(number);
	prio = prio_label(rows_task_prio(view, id), room - width);
	if (room - (int)strlen(prio.text) < MIN(width, SHORTEST_NAME))
		*prio.text = '\0';
	pen_fit(pen, text_string(text),
		MIN(width, room - (int)strlen(prio.text)));
	pen_styled(pen, FAINT, "%s", number);
	pen->x = pen->clip.width - strlen(prio.text);
	pen_styled(pen, STYLE(INK_READY, 0), "%s", prio.text);
}

static void draw_name(struct view *view, const struct row_node *node,
		      struct pen *pen)
{
	bool is_owner = node == &view->rows.nodes.at[node->owner];
	struct text *text;

	pen->style = HEADING;
	pen_glyph(pen, node == rows_selected(view) ? L'>' :
		       node->pinned		   ? L'•' :
						     L' ');
	pen->style = FAINT;
	draw_branch(view, node, pen);
	if (is_owner)
		pen->style = node->row.kind == ROW_CPU ? STRONG : PLAIN;
	if (node == rows_selected(view))
		pen->style = HEADING;
	if (node->is_event_lane) {
		pen_fit(pen, "user events", pen->clip.width - pen->x);
	} else if (node->is_response_lane) {
		response_lane_draw_label(view, node->row.id, pen);
	} else if (node->row.kind == ROW_TASK) {
		draw_task_label(view, node->row.id, pen);
	} else {
		text = view_text(view);
		text_row(text, view->model, node->row);
		pen_fit(pen, text_string(text),
			MIN(canvas_columns(text_string(text)),
			    pen->clip.width - pen->x));
	}
}

/* Says what the lowest and the highest block stand for, if the name leaves room. */
static void draw_scale(struct view *view, const struct strip *strip,
		       struct pen *pen)
{
	struct text *text = view_text(view);
	s64 low, high;

	if (!cell_style_counter_range(strip->cells, view->window.columns, &low,
				      &high))
		return;
	text_signed(text, low);
	if (high != low)
		text_printf(text, "..%" PRId64, high);
	if (pen->x + (int)text->count >= pen->clip.width)
		return;
	pen->x = pen->clip.width - text->count;
	pen_styled(pen, STYLE(INK_USER, 0), "%s", text_string(text));
}

void label_draw(struct view *view, const struct strip *strip, struct pen *pen)
{
	draw_name(view, strip->node, pen);
	if (strip->node->row.kind == ROW_COUNTER)
		draw_scale(view, strip, pen);
}

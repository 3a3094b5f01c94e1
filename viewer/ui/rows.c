// SPDX-License-Identifier: MIT
/* Moves the cursor among the rows, and opens, pins, hides and filters them. */
#include "viewer/ui/view.h"

struct row_node *rows_selected(const struct view *view)
{
	u32 node = view->cursor.node;

	return node == NO_NODE ? NULL : &view->rows.nodes.at[node];
}

int rows_selected_line(const struct view *view)
{
	for (size_t line = 0; line < view->rows.lines.count; line++)
		if (view->rows.lines.at[line] == view->cursor.node)
			return line;
	return -1;
}

bool rows_select_node(struct view *view, u32 node)
{
	if (node == NO_NODE || !view->rows.nodes.at[node].listed)
		return false;
	view->cursor.node = node;
	return true;
}

void rows_keep_first(struct view *view)
{
	const struct rows *rows = &view->rows;
	const struct row_node *first =
		rows->lines.count ? &rows->nodes.at[*rows->lines.at] : NULL;

	if (!view->has_moved && first &&
	    (first->is_leading || first->row.kind == ROW_FRAMES))
		view->cursor.node = *rows->lines.at;
}

void rows_reveal(struct view *view, u32 number)
{
	struct rows *rows = &view->rows;
	struct row_node *node = &rows->nodes.at[number];

	if (rows_select_node(view, number))
		return;
	node->hidden = false;
	rows->filter[0] = '\0';
	if (node->leader != number && !node->is_leading)
		rows->nodes.at[node->leader].toggled = false;
	rows_list(view);
	if (rows_select_node(view, number))
		return;
	rows->perspective = row_is_of_cpu(node->row) ? SHOW_CPUS :
						       SHOW_CONTEXTS;
	rows_sort(view);
	rows_select_node(view, number);
}

bool rows_select_thread(struct view *view, const char *thread)
{
	u32 best = NO_NODE;

	array_for_each(number, &view->rows.sorted) {
		const struct row_node *nodes = view->rows.nodes.at;
		struct row row = nodes[*number].row;

		if (row.kind != ROW_TASK ||
		    !model_task_matches(view->model, row.id, thread))
			continue;
		/* A new thread has its creator's name at first. */
		if (model_task_ends_as(view->model, row.id, thread)) {
			best = *number;
			break;
		}
		if (best == NO_NODE)
			best = *number;
	}
	if (best != NO_NODE)
		rows_reveal(view, best);
	return best != NO_NODE;
}

static bool select_row(struct view *view, enum row_kind kind, u32 id)
{
	array_for_each(number, &view->rows.lines) {
		struct row row = view->rows.nodes.at[*number].row;

		if (row.kind == kind && row.id == id)
			return rows_select_node(view, *number);
	}
	return false;
}

static bool select_cpu(struct view *view, const struct event *event)
{
	return (event->label != NO_LABEL &&
		select_row(view, ROW_INTERRUPTS, event->record.cpu)) ||
	       select_row(view, ROW_CPU, event->record.cpu);
}

void rows_select_actor(struct view *view, const struct event *event)
{
	/* A switch is of interest for the task that it starts. */
	bool starts = event->record.id == EV_SWITCH;

	if (event->label != NO_LABEL) {
		if (select_row(view, ROW_IRQ, event->label))
			return;
	} else if ((starts && select_row(view, ROW_TASK, event->other)) ||
		   select_row(view, ROW_TASK, event->task)) {
		return;
	}
	select_cpu(view, event);
}

void rows_follow_event(struct view *view, const struct event *event)
{
	const struct row_node *node = rows_selected(view);
	struct record_set kinds;

	if (!node)
		return;
	kinds = rows_node_kinds(view, node);
	if (row_has_event(view->model, node->row, event) &&
	    (!node->is_event_lane || record_set_has(&kinds, event->record.id)))
		return;
	if (!row_is_of_cpu(node->row) || !select_cpu(view, event))
		rows_select_actor(view, event);
}

void rows_move(struct view *view, int lines)
{
	const struct rows *rows = &view->rows;
	int line = rows_selected_line(view) + lines;

	if (rows->lines.count)
		view->cursor.node = rows->lines.at[MIN(
			MAX(line, 0), (int)rows->lines.count - 1)];
}

/* Moves the cursor from a lane or a level to its task or CPU. */
static struct row_node *select_owner(struct view *view)
{
	struct row_node *node = rows_selected(view);

	if (node)
		view->cursor.node = node->owner;
	return rows_selected(view);
}

void rows_toggle(struct view *view, int unused)
{
	struct row_node *owner = select_owner(view);

	if (!owner || !owner->has_parts) {
		view_say(view, "This row has nothing to open");
		return;
	}
	owner->toggled = !owner->toggled;
	rows_list(view);
}

/* The cursor's row may be gone, and the one in its place is no better. */
static void list_from_top(struct view *view)
{
	u32 before = view->cursor.node;

	view->cursor.node = NO_NODE;
	rows_sort(view);
	rows_select_node(view, before);
}

void rows_next_perspective(struct view *view, int unused)
{
	struct rows *rows = &view->rows;

	rows->perspective = (rows->perspective + 1) % PERSPECTIVE_COUNT;
	list_from_top(view);
}

void rows_next_order(struct view *view, int direction)
{
	struct rows *rows = &view->rows;

	rows->order = (rows->order + ORDER_COUNT + direction) % ORDER_COUNT;
	rows_sort(view);
	view_say(view, "Tasks and interrupts are sorted by %s",
		 rows_order_name(rows->order));
}

void rows_pin(struct view *view, int unused)
{
	struct row_node *owner = select_owner(view);

	if (!owner)
		return;
	owner->pinned = !owner->pinned;
	rows_sort(view);
}

void rows_hide(struct view *view, int unused)
{
	struct row_node *node = rows_selected(view);

	if (!node)
		return;
	node->hidden = true;
	rows_list(view);
}

void rows_unhide(struct view *view, int unused)
{
	array_for_each(node, &view->rows.nodes)
		node->hidden = false;
	rows_list(view);
}

static int set_filter(struct view *view, const char *text, struct error *err)
{
	snprintf(view->rows.filter, sizeof(view->rows.filter), "%s", text);
	list_from_top(view);
	return 0;
}

void rows_ask_filter(struct view *view, int unused)
{
	static const struct question question = {
		"Show rows", "parts of names, such as victim,hog,CPU 1",
		set_filter
	};

	view_ask(view, &question, view->rows.filter);
}

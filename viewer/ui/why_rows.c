// SPDX-License-Identifier: MIT
#include "viewer/ui/why_rows.h"

#include "viewer/ui/screen.h"

static u32 node_of(const struct view *view, u32 task)
{
	return task < view->rows.task_nodes.count ?
		       view->rows.task_nodes.at[task] :
		       NO_NODE;
}

void why_select_task(struct view *view, u32 task)
{
	if (node_of(view, task) == NO_NODE)
		return;
	rows_reveal(view, node_of(view, task));
	rows_select_node(view, node_of(view, task));
}

static void pin(struct view *view, struct why_rows *taken, u32 task)
{
	u32 node = node_of(view, task);

	if (node == NO_NODE || view->rows.nodes.at[node].pinned ||
	    taken->pinned.count == MOST_PINNED_TASKS)
		return;
	rows_reveal(view, node);
	view->rows.nodes.at[node].pinned = true;
	*array_push(&taken->pinned) = node;
}

/* Lanes must not push a task out of view.  The late thread's own are closed last. */
static void close_lanes(struct view *view, struct why_rows *taken)
{
	int room = rows_pinned_room(view->layout.least_rows);

	for (size_t i = taken->pinned.count;
	     i-- && view->rows.pinned_lines > room;) {
		struct row_node *node =
			&view->rows.nodes.at[taken->pinned.at[i]];

		if (!node_is_open(node))
			continue;
		node->toggled = !node->starts_closed;
		*array_push(&taken->closed) = taken->pinned.at[i];
		rows_list(view);
	}
}

void why_rows_pin(struct view *view, struct why_rows *taken,
		  const struct explanation *explanation)
{
	pin(view, taken, explanation->task);
	pin(view, taken, explanation->culprit);
	for (size_t i = 0; i < explanation->chains[0].count; i++)
		pin(view, taken,
		    explanation->chains[0].links[i]->finding.is.task);
	rows_sort(view);
	screen_lay_out(view);
	close_lanes(view, taken);
	view->rows.scroll = 0;
}

void why_rows_restore(struct view *view, struct why_rows *taken)
{
	array_for_each(node, &taken->pinned)
		view->rows.nodes.at[*node].pinned = false;
	array_for_each(node, &taken->closed)
		view->rows.nodes.at[*node].toggled =
			view->rows.nodes.at[*node].starts_closed;
	taken->pinned.count = taken->closed.count = 0;
	rows_sort(view);
}

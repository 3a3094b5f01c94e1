// SPDX-License-Identifier: MIT
/* Picks the nodes that are shown, and scrolls through them. */
#include "viewer/ui/view.h"

/* With more CPUs than this, a CPU's interrupts are shown only when it is opened. */
#define FEW_CPUS 4

const char *rows_perspective_name(enum perspective perspective)
{
	static const char *const names[PERSPECTIVE_COUNT] = {
		[SHOW_BOTH] = "CPUs and tasks",
		[SHOW_CPUS] = "CPU view",
		[SHOW_CONTEXTS] = "Context view",
	};

	return names[perspective];
}

static bool name_passes(struct view *view, const struct row_node *node)
{
	struct text *name = view_text(view);
	char filter[PROMPT_BYTES];
	char *rest = memcpy(filter, view->rows.filter, sizeof(filter));
	const char *part;

	text_row(name, view->model, node->row);
	while ((part = strsep(&rest, ",")))
		if (*part && strcasestr(text_string(name), part))
			return true;
	return false;
}

static bool in_perspective(const struct view *view,
			   const struct row_node *owner)
{
	const struct rows *rows = &view->rows;

	if (owner->row.kind == ROW_FRAMES)
		return CPU_ISSET(owner->row.id, &rows->cpus);
	if (owner->row.kind == ROW_CPU)
		return rows->perspective != SHOW_CONTEXTS &&
		       CPU_ISSET(owner->row.id, &rows->cpus);
	if (rows->perspective != SHOW_BOTH)
		return rows->perspective == SHOW_CONTEXTS;
	if (owner->row.kind == ROW_IRQ ||
	    model_task(view->model, owner->row.id)->idle_cpu != NO_CPU)
		return false;
	/* Most of a machine's tasks sleep through a recording. */
	return owner->events || owner->run_ns || owner->has_parts ||
	       *rows->filter || !view->settled;
}

static bool owner_is_shown(struct view *view, const struct row_node *owner)
{
	const struct row_node *leader = &view->rows.nodes.at[owner->leader];

	if (owner->pinned)
		return true;
	if (!in_perspective(view, owner))
		return false;
	if (leader != owner && !owner->is_leading && leader->listed &&
	    !node_is_open(leader))
		return false;
	return !*view->rows.filter || name_passes(view, owner) ||
	       (leader != owner && name_passes(view, leader));
}

static bool is_shown(struct view *view, const struct row_node *node,
		     bool few_cpus)
{
	const struct row_node *owner = &view->rows.nodes.at[node->owner];

	if (node->hidden || (node->is_response_lane &&
			     !responses_of(view->cycles.shown, node->row.id)))
		return false;
	if (node == owner)
		return owner_is_shown(view, owner);
	return owner->listed &&
	       (node_is_open(owner) ||
		(node->row.kind == ROW_INTERRUPTS && few_cpus));
}

void rows_list(struct view *view)
{
	struct rows *rows = &view->rows;
	int line = MAX(rows_selected_line(view), 0);
	cpu_set_t cpus;

	CPU_AND(&cpus, &rows->cpus, model_cpus(view->model));
	rows->lines.count = rows->pinned_lines = rows->hidden_count = 0;
	array_for_each(number, &rows->sorted) {
		struct row_node *node = &rows->nodes.at[*number];

		node->listed =
			is_shown(view, node, CPU_COUNT(&cpus) <= FEW_CPUS);
		rows->hidden_count += node->hidden;
		if (!node->listed)
			continue;
		*array_push(&rows->lines) = *number;
		rows->pinned_lines += rows->nodes.at[node->owner].pinned;
	}
	if (!rows->lines.count)
		view->cursor.node = NO_NODE;
	else if (!rows_select_node(view, view->cursor.node))
		view->cursor.node =
			rows->lines.at[MIN(line, rows->lines.count - 1)];
}

int rows_pinned_room(int height)
{
	return MAX(height * 2 / 3, MIN(height - 1, MOST_PINNED_TASKS));
}

static int fixed_lines(const struct view *view)
{
	return MIN(view->rows.pinned_lines,
		   rows_pinned_room(view->layout.bars.height));
}

int rows_line_at(const struct view *view, int y)
{
	int line = y < fixed_lines(view) ? y : y + view->rows.scroll;

	return line < view->rows.lines.count ? line : -1;
}

void rows_scroll(struct view *view)
{
	struct rows *rows = &view->rows;
	int height = view->layout.bars.height;
	int line = rows_selected_line(view);
	int fixed = fixed_lines(view);
	/* Scroll a little past the cursor, to show a thread's lanes too. */
	int ahead = height - fixed > 6 ? 2 : 0;

	if (line >= fixed) {
		rows->scroll = MAX(rows->scroll, line + ahead - height + 1);
		rows->scroll = MIN(rows->scroll, line - fixed);
	}
	rows->scroll =
		MAX(MIN(rows->scroll, (int)rows->lines.count - height), 0);
}

// SPDX-License-Identifier: MIT
/* Keeps a node for each of the model's rows, with its totals. */
#include "viewer/ui/view.h"

int rows_init(struct rows *rows, const char *cpus, struct error *err)
{
	memset(rows->cpu_nodes, 0xff, sizeof(rows->cpu_nodes));
	memset(&rows->cpus, 0xff, sizeof(rows->cpus));
	return cpus ? cpulist_parse(cpus, &rows->cpus, err) : 0;
}

void rows_free(struct rows *rows)
{
	free(rows->nodes.at);
	free(rows->task_nodes.at);
	free(rows->sorted.at);
	free(rows->lines.at);
}

static struct record_set event_lane_kinds(void)
{
	struct record_set kinds = { 0 };

	record_set_add(&kinds, EV_USER);
	record_set_add(&kinds, EV_MARK);
	record_set_add(&kinds, EV_UNDEFINED_DAEMON);
	return kinds;
}

struct record_set rows_node_kinds(const struct view *view,
				  const struct row_node *node)
{
	struct record_set kinds = event_lane_kinds();

	if (!node->is_event_lane)
		return view->shown;
	record_set_add(&kinds, EV_DROPPED);
	for (size_t i = 0; i < ARRAY_SIZE(kinds.words); i++)
		kinds.words[i] &= view->shown.words[i];
	return kinds;
}

/* The first row that is found of a CPU or a task is the owner of its other rows. */
static u32 claim_owner(struct rows *rows, struct row row, u32 node)
{
	u32 *owner;

	if (row.kind == ROW_IRQ || row.kind == ROW_FRAMES)
		return node;
	while (row_is_of_task(row.kind) && rows->task_nodes.count <= row.id)
		*array_push(&rows->task_nodes) = NO_NODE;
	owner = row_is_of_task(row.kind) ? &rows->task_nodes.at[row.id] :
					   &rows->cpu_nodes[row.id];
	if (*owner == NO_NODE)
		*owner = node;
	return *owner;
}

static struct row_node *add_node(struct rows *rows, struct row row)
{
	u32 owner = claim_owner(rows, row, rows->nodes.count);
	struct row_node *node = array_push(&rows->nodes);

	*node = (struct row_node){ .row = row,
				   .owner = owner,
				   .leader = owner,
				   .starts_closed = row.kind == ROW_CPU };
	return node;
}

static bool add_new_rows(struct view *view)
{
	struct rows *rows = &view->rows;
	size_t before = rows->nodes.count;

	while (rows->known_rows < model_row_count(view->model)) {
		struct row row = model_row(view->model, rows->known_rows++);

		if (row.kind != ROW_ALL)
			add_node(rows, row);
	}
	return rows->nodes.count > before;
}

static void take_totals(struct rows *rows, u32 number,
			const struct index_cell *cell)
{
	struct row_node *node = &rows->nodes.at[number];
	struct record_set user = event_lane_kinds();
	bool is_task = node->row.kind == ROW_TASK;

	node->run_ns =
		cell->ns[ACT_RUNNING] + (is_task ? 0 : cell->ns[ACT_INTERRUPT]);
	node->ready_ns =
		cell->ns[ACT_READY] + (is_task ? cell->ns[ACT_INTERRUPT] : 0);
	node->events = cell->events;
	node->is_activity = record_set_has(&cell->kinds, EV_DISPATCH);
	if (node_is_task(node) && !node->has_event_lane &&
	    record_sets_intersect(&cell->kinds, &user)) {
		node->has_event_lane = true;
		add_node(rows, node->row)->is_event_lane = true;
	}
}

static void measure(struct view *view)
{
	struct rows *rows = &view->rows;
	struct window all = { 0, view->status.indexed_ns + 1, 1 };
	size_t count = rows->nodes.count;
	struct row *wanted = new_zeroed(struct row, count + 1);
	struct index_cell *cells = new_zeroed(struct index_cell, count + 1);

	for (size_t i = 0; i < count; i++)
		wanted[i] = rows->nodes.at[i].row;
	index_cells(view->index, &all, wanted, count, cells);
	for (size_t i = 0; i < count; i++)
		take_totals(rows, i, &cells[i]);
	rows->measured_ns = view->status.indexed_ns;
	free(cells);
	free(wanted);
}

static u32 find_leader(const struct view *view, const struct row_node *node)
{
	const struct rows *rows = &view->rows;
	const struct task *task = model_task(view->model, node->row.id);
	u32 leader;

	if (task->pid == NO_TID || task->pid == task->tid)
		return node->owner;
	leader = model_find_task(view->model, task->pid, task->first_ns);
	if (leader >= rows->task_nodes.count ||
	    rows->task_nodes.at[leader] == NO_NODE ||
	    model_task(view->model, leader)->pid != task->pid)
		return node->owner;
	return rows->task_nodes.at[leader];
}

static void link_processes(struct view *view)
{
	array_for_each(node, &view->rows.nodes)
		if (row_is_of_task(node->row.kind))
			node->leader = find_leader(view, node);
}

/* The lanes of the kernel's threads would crowd out the user's tasks. */
static void add_response_lanes(struct view *view)
{
	struct rows *rows = &view->rows;

	for (u32 i = 0; i < rows->nodes.count; i++) {
		struct row_node *node = &rows->nodes.at[i];
		const struct thread_responses *thread =
			node_is_task(node) ?
				responses_of(view->cycles.shown, node->row.id) :
				NULL;

		if (!thread || node->has_response_lane)
			continue;
		node->has_response_lane = true;
		node->starts_closed = !thread->is_judged;
		add_node(rows, node->row)->is_response_lane = true;
	}
	rows->cycles_revision = view->cycles.revision;
}

void rows_update(struct view *view)
{
	const struct index_status *status = &view->status;
	s64 measured_ns = view->rows.measured_ns;
	bool changed = add_new_rows(view);

	/*
	 * Rows that kept changing places could not be read, so they are measured
	 * again only when the indexed time has grown by half.
	 */
	if (view->settled ||
	    status->indexed_ns > measured_ns + measured_ns / 2) {
		measure(view);
		changed = true;
	}
	if (view->rows.cycles_revision != view->cycles.revision) {
		add_response_lanes(view);
		changed = true;
	}
	if (!changed)
		return;
	link_processes(view);
	rows_sort(view);
	rows_keep_first(view);
}

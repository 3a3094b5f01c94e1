// SPDX-License-Identifier: MIT
/* Sorts the nodes: CPUs, interrupts, then tasks by process, and idle last. */
#include "lib/base/sorted.h"
#include "viewer/ui/view.h"

enum row_section { CPUS, INTERRUPTS, TASKS, IDLE_TASKS };

struct row_sorter {
	const struct view *view;
	const struct row_node *nodes;
	u32 *rank; /* of each owner, among all owners */
	u32 *process_rank; /* of each leader: the best in its process */
};

const char *rows_order_name(enum row_order order)
{
	static const char *const names[ORDER_COUNT] = {
		[BY_RELEVANCE] = "relevance",
		[BY_RUN_TIME] = "run time",
		[BY_READY_TIME] = "ready time",
		[BY_PRIORITY] = "priority",
		[BY_NAME] = "name",
		[BY_NUMBER] = "number",
	};

	return names[order];
}

static const struct task *task_of(const struct view *view,
				  const struct row_node *node)
{
	return model_task(view->model, node->row.id);
}

/* The score is highest for the tasks that a real-time engineer most likely wants. */
static int relevance(const struct view *view, const struct row_node *node)
{
	const struct task *task = task_of(view, node);

	if (!node->events)
		return 0;
	if (node->has_event_lane || node->is_activity)
		return 4;
	if (task->kernel)
		return 1;
	return prio_is_realtime(task->prio) ? 3 : 2;
}

static const char *name_of(const struct view *view, const struct row_node *node)
{
	if (node->row.kind == ROW_IRQ)
		return model_label(view->model, node->row.id)->name ?: "";
	return model_task_name(view->model, node->row.id, END_OF_TIME) ?: "";
}

static u32 number_of(const struct view *view, const struct row_node *node)
{
	if (node->row.kind == ROW_IRQ)
		return model_label(view->model, node->row.id)->irq;
	return task_of(view, node)->tid;
}

static int compare_in_order(const struct view *view, const struct row_node *a,
			    const struct row_node *b)
{
	bool tasks = a->row.kind == ROW_TASK;

	switch (view->rows.order) {
	case BY_RELEVANCE:
		return tasks ? relevance(view, b) - relevance(view, a) : 0;
	case BY_READY_TIME:
		return COMPARE(b->ready_ns, a->ready_ns);
	case BY_PRIORITY:
		return tasks ? task_of(view, a)->prio - task_of(view, b)->prio :
			       0;
	case BY_NAME:
		return strverscmp(name_of(view, a), name_of(view, b));
	case BY_NUMBER:
		return COMPARE(number_of(view, a), number_of(view, b));
	default:
		return 0;
	}
}

static enum row_section section_of(const struct view *view,
				   const struct row_node *node)
{
	if (!row_is_of_task(node->row.kind))
		return node->row.kind == ROW_IRQ ? INTERRUPTS : CPUS;
	return task_of(view, node)->idle_cpu == NO_CPU ? TASKS : IDLE_TASKS;
}

static int compare_owners(const void *left, const void *right, void *arg)
{
	const struct row_sorter *sorter = arg;
	const struct view *view = sorter->view;
	const struct row_node *a = &sorter->nodes[*(const u32 *)left];
	const struct row_node *b = &sorter->nodes[*(const u32 *)right];
	enum row_section section = section_of(view, a);

	if (section != section_of(view, b))
		return section - section_of(view, b);
	if (section == CPUS)
		return COMPARE(a->row.id, b->row.id) ?:
			       COMPARE(a->row.kind, b->row.kind);
	if (section == IDLE_TASKS)
		return task_of(view, a)->idle_cpu - task_of(view, b)->idle_cpu;
	return compare_in_order(view, a, b)	     ?:
		       COMPARE(b->run_ns, a->run_ns) ?:
						       COMPARE(a, b);
}

struct row_sort_key {
	u32 keys[6];
};

static struct row_sort_key sort_key_of(const struct row_sorter *sorter,
				       u32 number)
{
	const struct row_node *node = &sorter->nodes[number];
	bool pinned = sorter->nodes[node->owner].pinned;
	u32 rank = sorter->rank[node->owner];

	return (struct row_sort_key){ {
		!pinned,
		pinned ? rank : sorter->process_rank[node->leader],
		node->owner == node->leader ? 0 : 1 + rank,
		node->row.kind,
		node->is_event_lane,
		node->row.sub,
	} };
}

static int compare_sort_keys(const void *left, const void *right, void *sorter)
{
	struct row_sort_key a = sort_key_of(sorter, *(const u32 *)left);
	struct row_sort_key b = sort_key_of(sorter, *(const u32 *)right);

	for (size_t i = 0; i < ARRAY_SIZE(a.keys); i++)
		if (a.keys[i] != b.keys[i])
			return COMPARE(a.keys[i], b.keys[i]);
	return 0;
}

static void rank_owners(struct rows *rows, struct row_sorter *sorter)
{
	rows->sorted.count = 0;
	for (u32 i = 0; i < rows->nodes.count; i++)
		if (sorter->nodes[i].owner == i)
			*array_push(&rows->sorted) = i;
	qsort_r(rows->sorted.at, rows->sorted.count, sizeof(u32),
		compare_owners, sorter);
	for (u32 rank = rows->sorted.count; rank--;) {
		u32 owner = rows->sorted.at[rank];

		sorter->rank[owner] = rank;
		sorter->process_rank[sorter->nodes[owner].leader] = rank;
	}
}

void rows_sort(struct view *view)
{
	struct rows *rows = &view->rows;
	size_t count = rows->nodes.count;
	struct row_sorter sorter = { .view = view, .nodes = rows->nodes.at };

	if (!count)
		return;
	sorter.rank = new_zeroed(u32, count);
	sorter.process_rank = new_zeroed(u32, count);
	rank_owners(rows, &sorter);
	for (u32 i = 0; i < count; i++)
		if (sorter.nodes[i].owner != i)
			*array_push(&rows->sorted) = i;
	qsort_r(rows->sorted.at, count, sizeof(u32), compare_sort_keys,
		&sorter);
	free(sorter.rank);
	free(sorter.process_rank);
	rows_list(view);
}

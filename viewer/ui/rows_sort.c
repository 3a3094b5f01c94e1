// SPDX-License-Identifier: MIT
/*
 * Sorts the nodes: the user's real-time threads, CPUs, interrupts, then tasks by
 * process, and idle last.
 */
#include "lib/base/sorted.h"
#include "viewer/ui/view.h"

enum row_section { FRAMES, LEADING, CPUS, INTERRUPTS, TASKS, IDLE_TASKS };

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

/* cyclictest, for one, gives up its priority before it exits. */
u8 rows_task_prio(const struct view *view, u32 task)
{
	const struct responses *responses = view->cycles.shown;
	const struct loop *loop =
		responses ? cycle_scan_loop(responses->scan, task) : NULL;

	return loop && loop_is_realtime(loop) ?
		       loop->info.prio :
		       model_task(view->model, task)->prio;
}

static bool is_system_thread(const struct view *view,
			     const struct row_node *node)
{
	const struct responses *responses = view->cycles.shown;

	return responses ? cycle_scan_is_system_thread(responses->scan,
						       node->row.id) :
			   task_of(view, node)->kernel;
}

static bool is_realtime(const struct view *view, const struct row_node *node)
{
	return prio_is_realtime(rows_task_prio(view, node->row.id));
}

/* Only the first view has a place of its own for the user's real-time threads. */
static bool is_first_view(const struct rows *rows)
{
	return rows->perspective == SHOW_BOTH && rows->order == BY_RELEVANCE;
}

static bool leads(const struct view *view, const struct row_node *node)
{
	const struct thread_responses *thread;

	if (!node_is_task(node) || !is_first_view(&view->rows))
		return false;
	thread = responses_of(view->cycles.shown, node->row.id);
	if (thread)
		return thread->is_judged;
	return node->run_ns + node->ready_ns && is_realtime(view, node) &&
	       !is_system_thread(view, node);
}

/* Late threads come first, by their worst; then those in doubt; those without cycles last. */
static s64 urgency(const struct view *view, const struct row_node *node)
{
	const struct thread_responses *thread =
		responses_of(view->cycles.shown, node->row.id);

	if (!thread)
		return -1;
	return thread_responses_lateness(thread) +
	       cycle_ns(&thread->worst_late.cycle);
}

static int compare_leading(const struct view *view, const struct row_node *a,
			   const struct row_node *b)
{
	return COMPARE(urgency(view, b), urgency(view, a)) ?:
		       rows_task_prio(view, a->row.id) - rows_task_prio(view, b->row.id) ?:
		       COMPARE(task_of(view, a)->tid, task_of(view, b)->tid) ?:
		       COMPARE(a, b);
}

/* The score is highest for the tasks that a real-time engineer most likely wants. */
static int relevance(const struct view *view, const struct row_node *node)
{
	bool is_kernel = task_of(view, node)->kernel;

	if (!node->events)
		return 0;
	if (is_realtime(view, node) && !is_system_thread(view, node))
		return 5;
	if (node->has_event_lane || node->is_activity)
		return 4;
	if (is_kernel)
		return is_realtime(view, node) ? 3 : 1;
	return 2;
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
		return tasks ? rows_task_prio(view, a->row.id) -
				       rows_task_prio(view, b->row.id) :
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
	if (node->is_leading)
		return LEADING;
	if (node->row.kind == ROW_FRAMES && is_first_view(&view->rows))
		return FRAMES;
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
	if (section == LEADING)
		return compare_leading(view, a, b);
	if (section == CPUS || section == FRAMES)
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
	bool is_apart = pinned || sorter->nodes[node->owner].is_leading;
	u32 rank = sorter->rank[node->owner];

	return (struct row_sort_key){ {
		!pinned,
		is_apart ? rank : sorter->process_rank[node->leader],
		node->owner == node->leader ? 0 : 1 + rank,
		node->row.kind,
		2 * node->is_event_lane + node->is_response_lane,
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
		if (!sorter->nodes[owner].is_leading)
			sorter->process_rank[sorter->nodes[owner].leader] =
				rank;
	}
}

static void find_leading(struct view *view)
{
	struct row_node *nodes = view->rows.nodes.at;

	array_for_each(node, &view->rows.nodes) {
		node->is_leading = leads(view, node);
		node->has_parts = false;
	}
	array_for_each(node, &view->rows.nodes) {
		if (node != &nodes[node->owner])
			nodes[node->owner].has_parts = true;
		else if (node != &nodes[node->leader] && !node->is_leading)
			nodes[node->leader].has_parts = true;
	}
}

void rows_sort(struct view *view)
{
	struct rows *rows = &view->rows;
	size_t count = rows->nodes.count;
	struct row_sorter sorter = { .view = view, .nodes = rows->nodes.at };

	if (!count)
		return;
	find_leading(view);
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

// SPDX-License-Identifier: MIT
#include "viewer/ui/why.h"

#include "viewer/ui/cursor.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/window.h"
#include "viewer/why/ranking.h"

#define WORST_KEPT 100
#define EVENTS_AT_A_TIME 20000
/* The window shows this share of a cycle's length on each side of it. */
#define MARGIN_SHARE 8
#define MOST_PINNED 4

struct why_state {
	struct cycle_scan *scan;
	s64 scanned_ns;

	/* The question is kept here until the log's cycles have been found. */
	void (*question)(struct view *view, int direction);
	int direction;

	struct explanation explanation;
	struct answer answer; /* all zeros while nothing is explained */
	int rank; /* of the answer's cycle among the thread's worst, or -1 */
	bool has_stepped; /* so the trigger has had its turn */
	ARRAY(u32) pinned; /* the nodes that were pinned for the answer */
	ARRAY(u32) closed; /* those of them that were closed, to make room */
};

const struct explanation *why_explanation(const struct view *view)
{
	return view->why ? view->why->answer.explanation : NULL;
}

const struct answer *why_answer(const struct view *view)
{
	return why_explanation(view) ? &view->why->answer : NULL;
}

static void write_answer(struct view *view)
{
	answer_write(&view->why->answer, &view->why->explanation, view->symbols,
		     view->canvas.ascii);
}

static struct explanation *new_explanation(struct view *view)
{
	array_for_each(node, &view->why->pinned)
		view->rows.nodes.at[*node].pinned = false;
	array_for_each(node, &view->why->closed)
		view->rows.nodes.at[*node].toggled = false;
	view->why->pinned.count = view->why->closed.count = 0;
	rows_sort(view);
	answer_free(&view->why->answer);
	explanation_free(&view->why->explanation);
	view->why->answer = (struct answer){};
	view->why->explanation = (struct explanation){};
	view->why->rank = -1;
	return &view->why->explanation;
}

void why_close(struct view *view)
{
	if (!view->why)
		return;
	new_explanation(view);
	free(view->why->pinned.at);
	free(view->why->closed.at);
	cycle_scan_free(view->why->scan);
	free(view->why);
	view->why = NULL;
}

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

static void pin(struct view *view, u32 task)
{
	u32 node = node_of(view, task);

	if (node == NO_NODE || view->rows.nodes.at[node].pinned ||
	    view->why->pinned.count == MOST_PINNED)
		return;
	rows_reveal(view, node);
	view->rows.nodes.at[node].pinned = true;
	*array_push(&view->why->pinned) = node;
}

/* Lanes must not push a task out of view.  The late thread's own are closed last. */
static void close_lanes(struct view *view)
{
	struct why_state *why = view->why;
	int room = rows_pinned_room(view->layout.least_rows);

	for (size_t i = why->pinned.count;
	     i-- && view->rows.pinned_lines > room;) {
		struct row_node *node = &view->rows.nodes.at[why->pinned.at[i]];

		if (!node_is_open(node))
			continue;
		node->toggled = true;
		*array_push(&why->closed) = why->pinned.at[i];
		rows_list(view);
	}
}

/* Brings the rows of the verdict's tasks together, at the top. */
static void pin_chain(struct view *view)
{
	const struct explanation *explanation = &view->why->explanation;

	pin(view, explanation->task);
	pin(view, explanation->culprit);
	for (size_t i = 0; i < explanation->chains[0].count; i++)
		pin(view, explanation->chains[0].links[i]->finding.is.task);
	rows_sort(view);
	close_lanes(view);
	view->rows.scroll = 0;
}

/* Returns the task of the cursor's row, or NO_TASK on a CPU's row. */
static u32 task_at_cursor(const struct view *view)
{
	const struct row_node *node = rows_selected(view);

	return node && row_is_of_task(node->row.kind) ? node->row.id : NO_TASK;
}

static void show_cycle(struct view *view, u32 task, struct cycle cycle)
{
	const struct loop *loop = cycle_scan_loop(view->why->scan, task);
	s64 margin_ns = cycle_ns(&cycle) / MARGIN_SHARE;
	int rank = -1;

	/* Only the list of the worst knows how many cycles followed each. */
	array_for_each(worst, &loop->worst) {
		if (worst->from_ns == cycle.from_ns &&
		    worst->to_ns == cycle.to_ns) {
			cycle = *worst;
			rank = (int)(worst - loop->worst.at);
		}
	}
	explain_cycle(new_explanation(view), view->why->scan, task, &cycle);
	write_answer(view);
	view->why->rank = rank;
	pin_chain(view);
	cursor_remember(view);
	window_show(view, (struct interval){ MAX(cycle.from_ns - margin_ns, 0),
					     cycle.to_ns + margin_ns });
	why_select_task(view, task);
	cursor_to_time(view, cycle.from_ns);
}

/* As the report does.  A snapshot's trigger comes before the cursor's thread. */
static bool show_first(struct view *view, bool has_thread)
{
	const struct cycle_scan *scan = view->why->scan;
	struct ranking ranking;
	bool shows;

	if (has_thread && (!cycle_scan_trigger(scan) || view->why->has_stepped))
		return false;
	view->why->has_stepped = true;
	ranking_make(&ranking, scan, NULL);
	ranking_begin_at_trigger(&ranking, scan);
	shows = ranking.triggered || (!has_thread && ranking.threads.count);
	if (shows)
		show_cycle(
			view, ranking.threads.at->task,
			*(ranking.triggered ?:
				  lateness_witness(ranking.threads.at->loop)));
	/* The next step must not pass over cycles that are worse than this one. */
	if (shows && view->why->rank > 0)
		view->why->rank = -1;
	free(ranking.threads.at);
	return shows;
}

static void step(struct view *view, int direction)
{
	const struct explanation *explanation = why_explanation(view);
	u32 task = task_at_cursor(view);
	const struct loop *loop;
	int rank = 0;

	/* The cursor may only have followed the last answer to its evidence. */
	if (explanation && explanation->loop &&
	    (!cycle_scan_loop(view->why->scan, task) ||
	     map_get(&explanation->parts.last_links, task) != MAP_NONE))
		task = explanation->task;
	loop = cycle_scan_loop(view->why->scan, task);
	if (show_first(view, loop))
		return;
	if (!loop) {
		view_say(
			view,
			"No thread runs in cycles: select an interval on a task's row");
		return;
	}
	if (explanation && explanation->task == task && view->why->rank >= 0)
		rank = view->why->rank + direction;
	if (rank < 0)
		view_say(view, "That was the worst cycle");
	else if (rank >= loop->worst.count)
		view_say(view, "That was the last of its %d worst cycles",
			 rank);
	else
		show_cycle(view, task, loop->worst.at[rank]);
}

/* Late cycles overlap, and of those at @ns the worst is the one to explain. */
static bool find_cycle(const struct cycle_scan *scan, u32 task, s64 ns,
		       struct cycle *cycle)
{
	const struct loop *loop = cycle_scan_loop(scan, task);

	if (!loop)
		return false;
	array_for_each(worst, &loop->worst) {
		if (worst->from_ns <= ns && ns < worst->to_ns) {
			*cycle = *worst;
			return true;
		}
	}
	return cycle_scan_cycle_at(scan, task, ns, cycle);
}

static void explain_here(struct view *view, int unused)
{
	const struct cycle_scan *scan = view->why->scan;
	struct interval interval = window_interval(&view->window);
	bool selected = selection_get(view, &interval);
	u32 task = task_at_cursor(view);
	struct cycle cycle;

	interval.from_ns = MAX(interval.from_ns, 0);
	interval.to_ns = MIN(interval.to_ns, view->why->scanned_ns);
	if (task == NO_TASK && selected) {
		view_say(view, "Move to a task's row to explain the selection");
	} else if (task == NO_TASK) {
		new_explanation(view);
		step(view, 1);
	} else if (!selected &&
		   find_cycle(scan, task, view->cursor.ns, &cycle)) {
		show_cycle(view, task, cycle);
	} else if (interval.to_ns <= interval.from_ns) {
		view_say(view, "The selection is empty");
	} else {
		explain_interval(new_explanation(view), scan, task, interval);
		write_answer(view);
		pin_chain(view);
		why_select_task(view, task);
	}
}

bool why_is_busy(const struct view *view)
{
	return view->why && view->why->question;
}

unsigned int why_percent(const struct view *view)
{
	return cycle_scan_percent(view->why->scan);
}

void why_work(struct view *view)
{
	struct why_state *why = view->why;
	void (*question)(struct view *, int) = why->question;

	/* Wait for the index too, since the answer goes to rows that it finds. */
	if (!cycle_scan_work(why->scan, EVENTS_AT_A_TIME) ||
	    (view->status.indexed_ns < why->scanned_ns && !view->status.done))
		return;
	why->question = NULL;
	question(view, why->direction);
	view->panes.scroll = view->panes.line = 0;
}

static void ask(struct view *view, void (*question)(struct view *, int),
		int direction)
{
	static const struct cycle_options options = { .to_ns = END_OF_TIME,
						      .worst = WORST_KEPT };

	/* A live log's newer part needs a new scan; stepping keeps to the old. */
	if (view->why && question == explain_here &&
	    view->why->scanned_ns < model_end_ns(view->model))
		why_close(view);
	if (!view->why) {
		view->why = new_zeroed(struct why_state, 1);
		view->why->scan = cycle_scan_new(view->model, &options);
		view->why->scanned_ns = model_end_ns(view->model);
	}
	view->why->question = question;
	view->why->direction = direction;
	if (view->panes.shown != &why_pane)
		pane_toggle(view, &why_pane);
	why_work(view);
}

void why_explain(struct view *view, int unused)
{
	ask(view, explain_here, 0);
}

void why_step(struct view *view, int direction)
{
	ask(view, step, direction);
}

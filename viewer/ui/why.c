// SPDX-License-Identifier: MIT
#include "viewer/ui/why.h"

#include "viewer/ui/cursor.h"
#include "viewer/ui/selection.h"
#include "viewer/ui/why_rows.h"
#include "viewer/ui/window.h"
#include "viewer/why/ranking.h"

/* The window shows this share of a cycle's length on each side of it. */
#define MARGIN_SHARE 8

struct why_state {
	/* The question is kept here until the log's cycles have been found. */
	void (*question)(struct view *view, int direction);
	int direction;
	s64 needed_ns; /* they must be known this far */

	struct responses *responses; /* that the explanation is of, or NULL */
	struct explanation explanation;
	struct answer answer; /* all zeros while nothing is explained */
	bool is_in_order; /* no worse cycle of the thread has been passed over */
	bool has_stepped; /* so the trigger has had its turn */
	struct why_rows rows;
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

/* The explanation will be of @responses, which may be NULL. */
static struct explanation *new_explanation(struct view *view,
					   struct responses *responses)
{
	why_rows_restore(view, &view->why->rows);
	answer_free(&view->why->answer);
	explanation_free(&view->why->explanation);
	view->why->answer = (struct answer){};
	view->why->explanation = (struct explanation){};
	view->why->is_in_order = false;
	if (responses)
		responses_hold(responses);
	responses_release(view->why->responses);
	view->why->responses = responses;
	return &view->why->explanation;
}

void why_close(struct view *view)
{
	if (!view->why)
		return;
	new_explanation(view, NULL);
	free(view->why->rows.pinned.at);
	free(view->why->rows.closed.at);
	free(view->why);
	view->why = NULL;
}

/* Pinning moves the cursor, which the next question may be about. */
static void pin_again(struct view *view)
{
	const struct row_node *selected = rows_selected(view);
	u32 task = selected && row_is_of_task(selected->row.kind) ?
			   selected->row.id :
			   NO_TASK;
	u32 node = view->cursor.node;

	why_rows_pin(view, &view->why->rows, &view->why->explanation);
	if (!rows_select_node(view, node))
		why_select_task(view, task);
}

void why_set_open(struct view *view, bool is_open)
{
	if (!why_explanation(view))
		return;
	if (is_open)
		pin_again(view);
	else
		why_rows_restore(view, &view->why->rows);
}

/* Returns NO_TASK on a CPU's row, and until the user has put the cursor somewhere. */
static u32 task_at_cursor(const struct view *view)
{
	const struct row_node *node = rows_selected(view);

	return view->has_moved && node && row_is_of_task(node->row.kind) ?
		       node->row.id :
		       NO_TASK;
}

/* Returns the place of @cycle among the loop's worst, or -1. */
static int rank_of(const struct loop *loop, const struct cycle *cycle)
{
	array_for_each(worst, &loop->worst)
		if (worst->from_ns == cycle->from_ns &&
		    worst->to_ns == cycle->to_ns)
			return (int)(worst - loop->worst.at);
	return -1;
}

static void open_pane(struct view *view)
{
	if (!view->why)
		view->why = new_zeroed(struct why_state, 1);
	if (view->panes.shown != &why_pane)
		pane_toggle(view, &why_pane);
}

void why_show(struct view *view, struct responses *responses,
	      const struct loop *loop, const struct cycle *given)
{
	int rank = rank_of(loop, given);
	/* Only the list of the worst knows how many cycles followed each. */
	struct cycle cycle = rank < 0 ? *given : loop->worst.at[rank];
	s64 margin_ns = cycle_ns(&cycle) / MARGIN_SHARE;

	open_pane(view);
	explain_cycle_of(new_explanation(view, responses), responses->scan,
			 loop, &cycle);
	write_answer(view);
	view->why->is_in_order = true;
	view->has_moved = true;
	why_rows_pin(view, &view->why->rows, &view->why->explanation);
	cursor_remember(view);
	window_show(view, (struct interval){ MAX(cycle.from_ns - margin_ns, 0),
					     cycle.to_ns + margin_ns });
	why_select_task(view, loop->info.task);
	cursor_to_time(view, cycle.from_ns);
}

static const struct cycle_scan *scan_of(const struct view *view)
{
	return view->cycles.shown->scan;
}

static void show_cycle(struct view *view, u32 task, struct cycle cycle)
{
	why_show(view, view->cycles.shown, cycle_scan_loop(scan_of(view), task),
		 &cycle);
}

/* As the report does.  A snapshot's trigger comes before the cursor's thread. */
static bool show_first(struct view *view, bool has_thread)
{
	const struct cycle_scan *scan = scan_of(view);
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
	if (shows && rank_of(ranking.threads.at->loop,
			     &view->why->explanation.cycle) > 0)
		view->why->is_in_order = false;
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
	    (!cycle_scan_loop(scan_of(view), task) ||
	     map_get(&explanation->parts.last_links, task) != MAP_NONE))
		task = explanation->task;
	loop = cycle_scan_loop(scan_of(view), task);
	if (show_first(view, loop))
		return;
	if (!loop) {
		view_say(
			view,
			"No thread runs in cycles: select an interval on a task's row");
		return;
	}
	if (explanation && explanation->task == task &&
	    view->why->is_in_order && rank_of(loop, &explanation->cycle) >= 0)
		rank = rank_of(loop, &explanation->cycle) + direction;
	if (rank < 0)
		view_say(view, "That was the worst cycle");
	else if (rank >= loop->worst.count)
		view_say(view, "That was the last of its %d worst cycles",
			 rank);
	else
		show_cycle(view, task, loop->worst.at[rank]);
}

static void step_late(struct view *view, int direction)
{
	const struct explanation *explanation = why_explanation(view);
	struct interval shown = window_interval(&view->window);
	s64 ns = view->cursor.ns, task = direction > 0 ? -1 : NO_TASK;
	struct loop_cycle late;

	/* The cursor may only have followed the last answer to its evidence. */
	if (explanation && explanation->is_cycle &&
	    ns >= explanation->cycle.from_ns &&
	    ns <= MAX(explanation->cycle.to_ns, 0)) {
		ns = explanation->cycle.from_ns;
		task = explanation->task;
	} else if (!view->has_moved) {
		ns = direction > 0 ? shown.from_ns : shown.to_ns;
	}
	if (!late_cycles_step(view->cycles.shown, ns, task, direction, &late)) {
		view_say(view, "No late cycle is known %s this",
			 direction > 0 ? "after" : "before");
		return;
	}
	why_show(view, view->cycles.shown, late.loop, &late.cycle);
	view->why->is_in_order = !rank_of(late.loop, &late.cycle);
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
	const struct cycle_scan *scan = scan_of(view);
	struct interval interval = window_interval(&view->window);
	bool selected = selection_get(view, &interval);
	u32 task = task_at_cursor(view);
	struct cycle cycle;

	interval.from_ns = MAX(interval.from_ns, 0);
	interval.to_ns = MIN(interval.to_ns, view->cycles.shown->end_ns);
	if (task == NO_TASK && selected) {
		view_say(view, "Move to a task's row to explain the selection");
	} else if (task == NO_TASK) {
		new_explanation(view, NULL);
		step(view, 1);
	} else if (!selected &&
		   find_cycle(scan, task, view->cursor.ns, &cycle)) {
		show_cycle(view, task, cycle);
	} else if (interval.to_ns <= interval.from_ns) {
		view_say(view, "The selection is empty");
	} else {
		explain_interval(new_explanation(view, view->cycles.shown),
				 scan, task, interval);
		write_answer(view);
		why_rows_pin(view, &view->why->rows, &view->why->explanation);
		why_select_task(view, task);
	}
}

bool why_is_busy(const struct view *view)
{
	return view->why && view->why->question;
}

/* The rows that an answer goes to are there once the view has taken in the cycles. */
bool why_is_ready(const struct view *view)
{
	return why_is_busy(view) && view->cycles.shown &&
	       view->cycles.shown->end_ns >= view->why->needed_ns;
}

void why_work(struct view *view)
{
	struct why_state *why = view->why;
	void (*question)(struct view *, int) = why->question;

	why->question = NULL;
	question(view, why->direction);
	view->panes.scroll = view->panes.line = 0;
}

static void ask(struct view *view, void (*question)(struct view *, int),
		int direction, s64 needed_ns)
{
	open_pane(view);
	view->why->question = question;
	view->why->direction = direction;
	view->why->needed_ns = needed_ns;
	if (why_is_ready(view))
		why_work(view);
	else
		cycles_hurry(view);
}

/* A live log's newest part needs a new scan, but a step takes what is known. */
void why_explain(struct view *view, int unused)
{
	ask(view, explain_here, 0, model_end_ns(view->model));
}

void why_step(struct view *view, int direction)
{
	ask(view, step, direction, 0);
}

void why_step_late(struct view *view, int direction)
{
	ask(view, step_late, direction, 0);
}

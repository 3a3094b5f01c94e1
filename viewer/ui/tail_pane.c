// SPDX-License-Identifier: MIT
#include "viewer/ui/tail_pane.h"

#include "viewer/run/run_text.h"
#include "viewer/ui/tails.h"
#include "viewer/ui/why.h"

#define COLUMNS "%9s %9s %9s  "
#define NAME_COLUMNS ((int)sizeof("nonpreemptible"))

struct tail_state {
	struct tails *shown; /* the first of them, even while it is sorted */
	struct tails *next; /* of a live log's newer cycles; or NULL */
	ARRAY(struct loop_cycle)
	places; /* where each line leads, if it has a loop */
	int line; /* that was chosen, until the pane comes back to it; or 0 */
};

void tail_pane_close(struct view *view)
{
	if (!view->tail)
		return;
	tails_free(view->tail->shown);
	tails_free(view->tail->next);
	free(view->tail->places.at);
	free(view->tail);
	view->tail = NULL;
}

bool tail_pane_is_busy(const struct view *view)
{
	const struct tail_state *state = view->tail;

	return view->panes.shown == &tail_pane && view->cycles.shown &&
	       (!state || state->shown->sorter || state->next ||
		state->shown->responses != view->cycles.shown);
}

static struct tails *new_tails(struct view *view)
{
	return tails_new(view->cycles.shown, view->symbols, view->canvas.ascii);
}

bool tail_pane_work(struct view *view)
{
	struct tail_state *state = view->tail;

	if (!state) {
		state = view->tail = new_zeroed(struct tail_state, 1);
		state->shown = new_tails(view);
	}
	if (state->shown->sorter)
		return tails_work(state->shown);
	if (!state->next)
		state->next = new_tails(view);
	if (!tails_work(state->next))
		return false;
	tails_free(state->shown);
	state->shown = state->next;
	state->next = NULL;
	state->places.count = 0;
	return true;
}

static void end_line(struct view *view, struct pen *pen, int first_y,
		     struct loop_cycle place)
{
	pen_newline(pen);
	for (int y = first_y; y < pen->y; y++)
		*array_push(&view->tail->places) = place;
}

static void draw_group(struct view *view, const struct tail_group *group,
		       struct pen *pen)
{
	const struct loop *loop = cycle_scan_numbered_loop(
		view->tail->shown->responses->scan, group->worst.loop);
	s64 period_ns =
		recurrence_period_ns(&group->recurrence, loop->period_ns);
	int y = pen->y;

	pen->style = PLAIN;
	pen_printf(pen, COLUMNS, GROUPED(group->cycles),
		   DURATION(group->worst_ns),
		   period_ns ? DURATION(period_ns) : "-");
	pen_styled(pen, STRONG, "%-*s ", NAME_COLUMNS - 1,
		   tail_group_name(group));
	pen_wrap(pen, group->words);
	end_line(view, pen, y, (struct loop_cycle){ loop, group->worst.cycle });
}

static void draw_heading(struct view *view,
			 const struct thread_responses *thread, u64 sorted,
			 struct pen *pen)
{
	const struct loop_info *info = &thread->loop->info;
	struct text *text = view_text(view);

	text_task(text, view->model, info->task, END_OF_TIME);
	pen_styled(pen, HEADING, "%s", text_string(text));
	text_policy(view_text(view), info->policy, info->prio);
	pen_styled(pen, PLAIN, " · %s · %s of %s late%s", text_string(text),
		   GROUPED(thread->late), GROUPED(thread->cycles),
		   thread->is_in_doubt ? ", and it cannot tell of more" : "");
	if (view->tail->shown->sorter)
		pen_styled(pen, FAINT, " · %s sorted", GROUPED(sorted));
	else if (sorted < thread->late)
		pen_styled(pen, PLAIN, ", one by the trigger's limit");
	end_line(view, pen, pen->y, thread->worst_late);
}

static void draw_thread(struct view *view,
			const struct thread_responses *thread, struct pen *pen)
{
	struct tails *tails = view->tail->shown;
	struct tail *tail =
		&tails->threads[thread - tails->responses->threads.at].tail;
	u64 sorted = 0;

	tail_sort(tail);
	array_for_each(group, &tail->groups)
		sorted += (*group)->cycles;
	draw_heading(view, thread, sorted, pen);
	array_for_each(group, &tail->groups)
		draw_group(view, *group, pen);
}

/* The threads come in the order of their rows. */
static void draw_threads(struct view *view, struct pen *pen)
{
	array_for_each(number, &view->rows.sorted) {
		const struct row_node *node = &view->rows.nodes.at[*number];
		const struct thread_responses *thread =
			node_is_task(node) ?
				responses_of(view->tail->shown->responses,
					     node->row.id) :
				NULL;

		if (!thread || !thread->is_judged || !thread->late)
			continue;
		if (!view->tail->places.count) {
			pen_styled(pen, STYLE(INK_ACCENT, 0), COLUMNS "%-*s%s",
				   "cycles", "worst", "every", NAME_COLUMNS,
				   "reason", "culprit and code");
			end_line(view, pen, pen->y, (struct loop_cycle){});
		}
		draw_thread(view, thread, pen);
	}
}

static void draw(struct view *view, struct pen *pen)
{
	struct tail_state *state = view->tail;

	if (state) {
		state->places.count = 0;
		draw_threads(view, pen);
	}
	if (state && state->places.count) {
		view->panes.line = MAX(state->line ?: view->panes.line, 1);
		state->line = 0;
		return;
	}
	pen_styled(pen, FAINT, "%s",
		   state ? "No cycle is known to be late." :
			   "Looking for late cycles.");
	pen_newline(pen);
}

static void choose(struct view *view, int line)
{
	struct tail_state *state = view->tail;

	if (!state || line >= state->places.count ||
	    !state->places.at[line].loop)
		return;
	state->line = line;
	why_show(view, state->shown->responses, state->places.at[line].loop,
		 &state->places.at[line].cycle);
}

const struct pane tail_pane = { "Tail", draw, choose, .takes_focus = true,
				.reads_whole = true };

// SPDX-License-Identifier: MIT
#include "viewer/ui/view.h"

/*
 * What is unusual depends on all of a loop's cycles, so a log that has grown is scanned
 * anew.  The pause keeps that to a quarter of a CPU.
 */
#define PAUSE_FACTOR 3
#define SHORTEST_PAUSE_NS (500 * NSEC_PER_MSEC)

void cycles_close(struct cycles *cycles)
{
	responses_release(cycles->shown);
	responses_release(cycles->next);
}

bool cycles_are_due(const struct view *view)
{
	const struct cycles *cycles = &view->cycles;

	if (!index_status(view->index).done)
		return false;
	if (cycles->next || !cycles->shown)
		return true;
	return cycles->shown->end_ns < model_end_ns(view->model) &&
	       (!view_is_live(view) || index_now_ns() >= cycles->due_ns);
}

static void show_next(struct view *view)
{
	struct cycles *cycles = &view->cycles;

	responses_release(cycles->shown);
	*cycles = (struct cycles){
		.shown = cycles->next,
		.revision = cycles->revision + 1,
		.due_ns = index_now_ns() + MAX(PAUSE_FACTOR * cycles->spent_ns,
					       SHORTEST_PAUSE_NS),
	};
}

bool cycles_work(struct view *view)
{
	struct cycles *cycles = &view->cycles;
	s64 began_ns = index_now_ns();
	bool is_done;

	if (!cycles->next)
		cycles->next = responses_new(view->model, view->options->thread,
					     view->options->deadline_ns);
	is_done = responses_work(cycles->next);
	cycles->spent_ns += index_now_ns() - began_ns;
	if (is_done)
		show_next(view);
	return is_done;
}

void cycles_finish(struct view *view)
{
	while (cycles_are_due(view) && !index_is_invalid(view->index))
		cycles_work(view);
}

void cycles_hurry(struct view *view)
{
	view->cycles.due_ns = 0;
}

unsigned int cycles_percent(const struct view *view)
{
	return view->cycles.next ? responses_percent(view->cycles.next) : 0;
}

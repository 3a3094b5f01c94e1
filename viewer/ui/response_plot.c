// SPDX-License-Identifier: MIT
/* Puts cycles into a window's columns, from the buckets or from the scan's store. */
#include "lib/cycles/doubts.h"
#include "viewer/ui/responses.h"
#include "viewer/ui/window.h"

#define LONGEST_NS ((1LL << 56) - 1)

static void merge(struct response_cell *cell, struct response_cell other)
{
	cell->worst_ns = MAX((u64)cell->worst_ns, (u64)other.worst_ns);
	cell->flags |= other.flags;
}

static void cover(struct response_cell *cells, const struct window *window,
		  struct interval time, struct response_cell value)
{
	int last = MIN(window_column(window, MAX(time.to_ns - 1, time.from_ns)),
		       (int)window->columns - 1);

	for (int x = MAX(window_column(window, time.from_ns), 0); x <= last;
	     x++)
		merge(&cells[x], value);
}

static enum response_flag flag_of(const struct cycle *cycle, bool is_late)
{
	if (is_late)
		return RESPONSE_LATE;
	if (cycle->end == ENDS_IN_LOSS || cycle->is_flagless ||
	    cycle->inferences & INFERS_WAKEUP)
		return RESPONSE_UNKNOWN;
	return cycle->end == ENDS_WITH_LOG ? RESPONSE_CUT : RESPONSE_ON_TIME;
}

/*
 * A cycle that queued up is drawn from the end of the one before.  Otherwise a loop
 * that never catches up would cover each column a million times.
 */
void response_plot_add(struct response_plot *plot, const struct window *window,
		       const struct loop *loop, const struct cycle *cycle,
		       bool is_late)
{
	struct interval time = { cycle->from_ns, cycle->to_ns };

	if (plot->last_loop == loop)
		time.from_ns = MAX(time.from_ns,
				   MIN(plot->last_to_ns, time.to_ns - 1));
	plot->last_loop = loop;
	plot->last_to_ns = cycle->to_ns;
	cover(plot->cells, window, time,
	      (struct response_cell){ MIN(cycle_ns(cycle), LONGEST_NS),
				      flag_of(cycle, is_late) });
}

struct plotting {
	const struct responses *responses;
	const struct window *window;
	struct response_plot *plots;
};

static void plot_stored(void *arg, const struct loop *loop,
			const struct cycle *cycle)
{
	const struct plotting *plotting = arg;
	const struct responses *responses = plotting->responses;
	const struct thread_responses *thread =
		responses_of(responses, loop->info.task);
	struct response_plot *plot =
		thread ? &plotting->plots[thread - responses->threads.at] :
			 NULL;

	if (plot && plot->cells)
		response_plot_add(plot, plotting->window, loop, cycle,
				  responses_cycle_is_late(responses, loop,
							  cycle));
}

static void plot_buckets(const struct window *grid,
			 const struct response_cell *buckets,
			 const struct window *window,
			 struct response_cell *cells)
{
	s64 each = window->cell_ns / grid->cell_ns;
	s64 first = window->from_ns / grid->cell_ns;

	for (unsigned int x = 0; x < window->columns; x++, first += each)
		for (s64 i = MAX(first, 0);
		     i < MIN(first + each, (s64)grid->columns); i++)
			merge(&cells[x], buckets[i]);
}

static void doubt(struct response_cell *cells, const struct window *window,
		  s64 from_ns, s64 to_ns)
{
	cover(cells, window, (struct interval){ from_ns, to_ns },
	      (struct response_cell){ .flags = RESPONSE_UNKNOWN });
}

/* The store has only cycles that count.  The loop knows where others may be. */
static void plot_loop_doubts(const struct loop *loop,
			     const struct window *window,
			     struct response_cell *cells)
{
	const struct cycle *possible = &loop->longest_possible;
	const struct cycle *cut = &loop->longest_cut, *gap = &loop->longest_gap;

	if (cycle_ns(possible) && lateness_of_cycle(loop, possible))
		doubt(cells, window, possible->from_ns, possible->to_ns);
	if (cycle_ns(cut) > loop->limits[BY_RESPONSE].ns)
		doubt(cells, window, cut->from_ns, cut->to_ns);
	if (loop->doubt == DOUBT_TIMERS)
		doubt(cells, window,
		      gap->from_ns - gap->gap_ns + loop->period_ns,
		      gap->from_ns);
	if (lateness_of_last_is_unknown(loop))
		doubt(cells, window, loop->last.to_ns, loop->last.latest_ns);
	if (loop->doubt != DOUBT_CLOCK)
		return;
	for (unsigned int x = 0; x < window->columns; x++)
		if (doubt_between(loop->options, loop, window_time(window, x),
				  window_time(window, x + 1) - 1))
			cells[x].flags |= RESPONSE_UNKNOWN;
}

static void plot_doubts(const struct responses *responses,
			const struct thread_responses *thread,
			const struct window *window,
			struct response_cell *cells)
{
	const struct loop *loop = thread->loop;
	const struct model *model = cycle_scan_model(responses->scan);
	s64 end_ns = MIN(model_end_ns(model),
			 model_task(model, loop->info.task)->gone_ns);

	plot_loop_doubts(loop, window, cells);
	if (thread->is_silent)
		doubt(cells, window, thread->last_to_ns, responses->end_ns);
	if (*responses->failure.text ||
	    !cycle_scan_has_kept(responses->scan, loop->info.task))
		doubt(cells, window, 0, end_ns);
	else if (responses->end_ns < end_ns)
		doubt(cells, window, responses->end_ns, end_ns);
}

void responses_plot(struct responses *responses, const struct window *window,
		    struct response_plot *plots)
{
	const struct window *grid = &responses->grid;
	bool is_on_grid = !(window->cell_ns % grid->cell_ns) &&
			  !(window->from_ns % grid->cell_ns);

	if (!is_on_grid)
		cycle_scan_read(responses->scan, window_interval(window),
				plot_stored,
				&(struct plotting){ responses, window, plots },
				&responses->failure);
	for (size_t i = 0; i < responses->threads.count; i++) {
		const struct thread_responses *thread =
			&responses->threads.at[i];

		if (!plots[i].cells)
			continue;
		if (is_on_grid)
			plot_buckets(grid, thread->buckets.cells, window,
				     plots[i].cells);
		plot_doubts(responses, thread, window, plots[i].cells);
	}
}

void responses_snap(const struct responses *responses, struct window *window)
{
	s64 bucket_ns = responses->grid.cell_ns;

	if (!responses->is_large || window->cell_ns < bucket_ns)
		return;
	window->cell_ns = roundup(window->cell_ns, bucket_ns);
	window->from_ns &= -bucket_ns;
}

// SPDX-License-Identifier: MIT
#include "viewer/ui/responses.h"

#include "viewer/why/explain.h"

#define WORST_KEPT 100
#define EVENTS_AT_A_TIME 20000
#define CYCLES_AT_A_TIME 50000
/* A normal loop may take a while to seem steady, and so many cycles need no scratch file. */
#define FIRST_CYCLES_KEPT 16384
/* All threads share this many buckets, which take 32 MiB. */
#define ALL_BUCKETS (4 << 20)
#define MOST_BUCKETS 65536
#define FEWEST_BUCKETS 256
/* The scan takes about this much of the time, and the buckets the rest. */
#define SCAN_PERCENT 90

bool responses_is_named(const struct responses *responses, u32 task)
{
	return task < responses->named_count && responses->is_named[task];
}

static bool is_wanted(const struct responses *responses,
		      const struct loop_info *loop)
{
	return loop_is_urgent(loop) ||
	       responses_is_named(responses, loop->task);
}

/*
 * A thread that polls may show its priority only at its end, and a loop may be given
 * one as it runs.  The index has seen the last that the task had.  A steady normal
 * loop is shown if the log has no real-time one.
 */
static bool keeps(void *arg, const struct loop_info *loop)
{
	struct responses *responses = arg;
	const struct task *task =
		model_task(cycle_scan_model(responses->scan), loop->task);

	if (loop->kind != CYCLE_BY_GAP &&
	    responses->first_cycles < FIRST_CYCLES_KEPT) {
		responses->first_cycles++;
		return true;
	}
	return is_wanted(responses, loop) || loop->is_steady ||
	       loop->prio == UNKNOWN_8 || prio_is_realtime(task->prio);
}

struct responses *responses_new(struct model *model, const char *thread,
				s64 deadline_ns)
{
	struct responses *responses = new_zeroed(struct responses, 1);
	struct cycle_options options = { .to_ns = END_OF_TIME,
					 .deadline_ns = deadline_ns,
					 .worst = WORST_KEPT,
					 .keeps = keeps,
					 .keeps_arg = responses };

	if (thread) {
		responses->named_count = model_task_count(model);
		responses->is_named =
			new_zeroed(bool, responses->named_count + 1);
		model_choose_tasks(model, thread, responses->is_named);
	}
	responses->scan = cycle_scan_new(model, &options);
	return responses_hold(responses);
}

struct responses *responses_hold(struct responses *responses)
{
	responses->users++;
	return responses;
}

void responses_release(struct responses *responses)
{
	if (!responses || --responses->users)
		return;
	array_for_each(thread, &responses->threads)
		free(thread->buckets.cells);
	free(responses->threads.at);
	free(responses->numbers.at);
	free(responses->late_releases);
	free(responses->is_named);
	cycle_scan_free(responses->scan);
	free(responses);
}

struct thread_responses *responses_of(const struct responses *responses,
				      u32 task)
{
	if (!responses || task >= responses->numbers.count ||
	    !responses->numbers.at[task])
		return NULL;
	return &responses->threads.at[responses->numbers.at[task] - 1];
}

/* The kernel's threads get a lane, but the recorder's and libfrs's do not. */
static u32 add_thread(struct responses *responses, u32 task)
{
	const struct cycle_scan *scan = responses->scan;
	const struct loop *loop = cycle_scan_loop(scan, task);
	bool is_judged;

	if (!loop)
		return 0;
	is_judged = responses_is_named(responses, task) ||
		    !cycle_scan_is_system_thread(scan, task);
	if (!is_wanted(responses, &loop->info) &&
	    !(responses->judges_normal && is_judged && loop_is_steady(loop)))
		return 0;
	if (!is_judged && !model_task(cycle_scan_model(scan), task)->kernel)
		return 0;
	*array_push(&responses->threads) = (struct thread_responses){
		.loop = loop,
		.is_judged = is_judged,
		.is_in_doubt = lateness_is_unknown(loop) ||
			       lateness_of_last_is_unknown(loop) ||
			       !cycle_scan_has_kept(scan, task),
		.late_from_ns = loop_deadline_ns(loop) ?:
					loop->limits[BY_RESPONSE].ns,
	};
	return responses->threads.count;
}

/* A bucket's length is a power of two, as are the units of the index's grid. */
static void make_buckets(struct responses *responses)
{
	size_t share = ALL_BUCKETS / (responses->threads.count + 1);
	struct window *grid = &responses->grid;
	u64 cycles = 1, most;

	array_for_each(thread, &responses->threads)
		cycles += thread->loop->cycles + thread->loop->other_cycles;
	most = MAX(MIN(MIN(share, MOST_BUCKETS), cycles), FEWEST_BUCKETS);
	grid->cell_ns = 1;
	while (responses->end_ns / grid->cell_ns >= (s64)most)
		grid->cell_ns *= 2;
	grid->columns = responses->end_ns / grid->cell_ns + 1;
	responses->late_releases = new_zeroed(u64, grid->columns);
	responses->is_large = cycles > CYCLES_AT_A_TIME;
	responses->slice = MAX(grid->columns * (u64)CYCLES_AT_A_TIME /
				       MAX(cycles, CYCLES_AT_A_TIME),
			       1);
	array_for_each(thread, &responses->threads)
		thread->buckets.cells =
			new_zeroed(struct response_cell, grid->columns);
}

/* A program's main thread has the name of its real-time ones, as in cyclictest. */
static void drop_normal_namesakes(struct responses *responses)
{
	bool has_realtime = false;

	for (u32 task = 0; task < responses->named_count; task++) {
		const struct loop *loop =
			cycle_scan_loop(responses->scan, task);

		has_realtime |= responses->is_named[task] && loop &&
				loop_is_urgent(&loop->info) &&
				!loop_is_brief(loop);
	}
	for (u32 task = 0; has_realtime && task < responses->named_count;
	     task++) {
		const struct loop *loop =
			cycle_scan_loop(responses->scan, task);

		responses->is_named[task] &= loop &&
					     loop_is_urgent(&loop->info);
	}
}

static bool has_realtime_loop(const struct cycle_scan *scan)
{
	for (u32 task = 0; task < model_task_count(cycle_scan_model(scan));
	     task++) {
		const struct loop *loop = cycle_scan_loop(scan, task);

		if (loop && loop_is_urgent(&loop->info) &&
		    !cycle_scan_is_system_thread(scan, task))
			return true;
	}
	return false;
}

static void find_silences(struct responses *responses)
{
	const struct cycle_scan *scan = responses->scan;

	for (u32 number = 0; number < cycle_scan_loop_count(scan); number++) {
		const struct loop *loop =
			cycle_scan_numbered_loop(scan, number);
		struct thread_responses *thread =
			loop ? responses_of(responses, loop->info.task) : NULL;

		if (thread)
			thread->last_to_ns =
				MAX(thread->last_to_ns, loop->last_to_ns);
	}
	array_for_each(thread, &responses->threads) {
		thread->is_silent = loop_is_timed(thread->loop) &&
				    lateness_silence_ns(thread->loop,
							cycle_scan_model(scan),
							thread->last_to_ns);
		thread->is_in_doubt |= thread->is_silent;
	}
}

static void end_scan(struct responses *responses)
{
	const struct model *model = cycle_scan_model(responses->scan);

	responses->end_ns = MAX(model_end_ns(model), 0);
	drop_normal_namesakes(responses);
	responses->judges_normal = !responses->named_count &&
				   !has_realtime_loop(responses->scan);
	for (u32 task = 0; task < model_task_count(model); task++) {
		u32 number = add_thread(responses, task);

		*array_push(&responses->numbers) = number;
	}
	find_silences(responses);
	make_buckets(responses);
}

/* The cycle that a snapshot was taken for is late by the recorder's limit. */
bool responses_cycle_is_late(const struct responses *responses,
			     const struct loop *loop, const struct cycle *cycle)
{
	return lateness_is_in_tail(loop, cycle) ||
	       explain_passed_limit(responses->scan, loop->info.task, cycle);
}

struct bucket_reading {
	struct interval releases;
	counted_cycle_fn *take;
	void *arg;
};

static void take_if_released(void *arg, const struct loop *loop,
			     const struct cycle *cycle)
{
	const struct bucket_reading *reading = arg;
	s64 ns = MAX(cycle->from_ns, 0);

	if (ns >= reading->releases.from_ns && ns < reading->releases.to_ns)
		reading->take(reading->arg, loop, cycle);
}

void responses_read_buckets(struct responses *responses, unsigned int first,
			    unsigned int count, counted_cycle_fn *take,
			    void *arg)
{
	s64 bucket_ns = responses->grid.cell_ns;
	struct bucket_reading reading = {
		{ first * bucket_ns, (first + count) * bucket_ns }, take, arg
	};

	cycle_scan_read(responses->scan, reading.releases, take_if_released,
			&reading, &responses->failure);
}

static void count_late(struct responses *responses,
		       struct thread_responses *thread, struct loop_cycle late)
{
	s64 ns = cycle_ns(&late.cycle), release_ns = MAX(late.cycle.from_ns, 0);

	if (!thread->late++ || ns > cycle_ns(&thread->worst_late.cycle))
		thread->worst_late = late;
	thread->late_from_ns = MIN(thread->late_from_ns, ns);
	responses->late_releases[release_ns / responses->grid.cell_ns] +=
		thread->is_judged;
}

static void count_cycle(void *arg, const struct loop *loop,
			const struct cycle *cycle)
{
	struct responses *responses = arg;
	struct thread_responses *thread =
		responses_of(responses, loop->info.task);
	bool is_late = responses_cycle_is_late(responses, loop, cycle);

	if (!thread)
		return;
	thread->cycles++;
	thread->is_in_doubt |= lateness_is_unknown(loop);
	if (is_late)
		count_late(responses, thread,
			   (struct loop_cycle){ loop, *cycle });
	else if (cycle_ns(cycle) > thread->longest_on_time_ns)
		thread->longest_on_time_ns = cycle_ns(cycle);
	response_plot_add(&thread->buckets, &responses->grid, loop, cycle,
			  is_late);
}

bool responses_work(struct responses *responses)
{
	unsigned int count;

	if (!responses->grid.columns) {
		if (cycle_scan_work(responses->scan, EVENTS_AT_A_TIME))
			end_scan(responses);
		return false;
	}
	count = MIN(responses->slice,
		    responses->grid.columns - responses->filled);
	if (responses->threads.count)
		responses_read_buckets(responses, responses->filled, count,
				       count_cycle, responses);
	responses->filled += count;
	if (responses->filled < responses->grid.columns)
		return false;
	/* No thread gets an all-clear that `why` would deny it. */
	array_for_each(thread, &responses->threads)
		thread->is_in_doubt |=
			*responses->failure.text ||
			(thread->loop->lateness == LATE && !thread->late);
	return true;
}

unsigned int responses_percent(const struct responses *responses)
{
	if (!responses->grid.columns)
		return cycle_scan_percent(responses->scan) * SCAN_PERCENT / 100;
	return SCAN_PERCENT + (100 - SCAN_PERCENT) * responses->filled /
				      responses->grid.columns;
}

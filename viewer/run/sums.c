// SPDX-License-Identifier: MIT
#include "viewer/run/sums.h"

#include "viewer/run/succession.h"

struct summing {
	struct whole_run *run;
	struct run_part *part;
	size_t number; /* of that part */
	const struct run_observer *observer;
	struct run_thread **threads; /* by task, or NULL */
	struct tail_sorter *sorter;
	struct stage_source source;
};

static struct cycle_place place_of(const struct summing *summing,
				   const struct loop *loop,
				   const struct cycle *cycle,
				   enum cycle_measure measure)
{
	return (struct cycle_place){ summing->number, loop->info.task,
				     loop->info.number, measure, *cycle };
}

/* The loop with the most cycles says what the thread is like. */
static void take_habits(struct run_thread *thread, const struct loop *loop)
{
	if (loop->cycles < thread->chief_cycles)
		return;
	thread->chief_cycles = loop->cycles;
	thread->period_ns = loop->period_ns;
	thread->keeps_period = loop->keeps_period;
	thread->is_timed = loop_is_timed(loop);
	thread->deadline_ns = loop_deadline_ns(loop);
}

/* A fault that is frequent enough passes for the loop's design, and is then in no tail. */
static void take_design(struct run_thread *thread, const struct loop *loop)
{
	const struct spread_limit *limit =
		&loop->limits[loop->options->measure];
	s64 often_ns = limit->ns - limit->tail_ns - limit->noise_ns;

	if (often_ns >
	    2 * loop_measure_ns(loop, &loop->usual) + limit->noise_ns)
		thread->design_ns = MAX(thread->design_ns, often_ns);
}

static void take_uncounted(const struct summing *summing,
			   struct run_thread *thread, const struct loop *loop)
{
	const struct cycle *start_up = &loop->longest_start_up;
	const struct cycle *last = &loop->last, *kept = &thread->last.cycle;

	if (cycle_ns(&loop->first) > cycle_ns(start_up))
		start_up = &loop->first;
	if (cycle_ns(start_up) > cycle_ns(&thread->start_up.cycle) &&
	    lateness_of_cycle(loop, start_up) &&
	    (start_up->is_start_up || !loop->options->max_latency_ns))
		thread->start_up =
			place_of(summing, loop, start_up, BY_RESPONSE);
	if (lateness_has_long_gap(loop) &&
	    loop->longest_gap.gap_ns > thread->long_gap.cycle.gap_ns)
		thread->long_gap = place_of(summing, loop, &loop->longest_gap,
					    BY_RESPONSE);
	thread->lacks_timers |=
		loop->info.kind == CYCLE_BY_WAIT &&
		!model_has_class(summing->part->model, CLASS_TIMER);
	if (lateness_of_last_is_unknown(loop) &&
	    last->latest_ns - last->from_ns > kept->latest_ns - kept->from_ns)
		thread->last = place_of(summing, loop, last, BY_RESPONSE);
}

static void take_doubt(const struct summing *summing, struct run_thread *thread,
		       const struct loop *loop)
{
	if (!loop->doubt || (thread->doubt && thread->doubt != DOUBT_RESPONSE))
		return;
	thread->doubt = loop->doubt;
	if (loop->doubt == DOUBT_POSSIBLE || loop->doubt == DOUBT_CUT)
		thread->doubted = place_of(summing, loop,
					   loop->doubt == DOUBT_CUT ?
						   &loop->longest_cut :
						   &loop->longest_possible,
					   BY_RESPONSE);
}

static void take_loop(const struct summing *summing, struct run_thread *thread,
		      const struct loop *loop)
{
	bool is_chief = loop ==
			cycle_scan_loop(summing->part->scan, loop->info.task);

	take_habits(thread, loop);
	take_design(thread, loop);
	take_uncounted(summing, thread, loop);
	/* Each of a thread's loops has all of its losses. */
	thread->unknown +=
		lateness_count_unknown(loop) -
		(is_chief ? 0 : MAX(loop->losses, loop->cut) - loop->cut);
	thread->skipped += loop->skipped;
	thread->last_to_ns = MAX(thread->last_to_ns, loop->last_to_ns);
	thread->is_cut_by_end |= loop->is_cut_by_end;
	take_doubt(summing, thread, loop);
}

static void take_silence(const struct run_part *part, struct run_thread *thread)
{
	s64 ns = lateness_silence_ns(cycle_scan_loop(part->scan, thread->task),
				     part->model, thread->last_to_ns);

	thread->silent_ns = MAX(thread->silent_ns, ns);
}

static void take_loops(const struct summing *summing)
{
	const struct cycle_scan *scan = summing->part->scan;

	for (u32 number = 0; number < cycle_scan_loop_count(scan); number++) {
		const struct loop *loop =
			cycle_scan_numbered_loop(scan, number);

		if (loop && summing->threads[loop->info.task])
			take_loop(summing, summing->threads[loop->info.task],
				  loop);
	}
	array_for_each(thread, &summing->run->threads)
		if ((*thread)->part == summing->number)
			take_silence(summing->part, *thread);
}

/* A loop that skips ahead makes one miss of a long stall, where each release in it was one. */
static u64 count_skipped_over(const struct loop *loop,
			      const struct cycle *cycle,
			      enum cycle_measure measure)
{
	s64 limit_ns = measure == BY_LATENCY ? loop->options->max_latency_ns :
					       loop_deadline_ns(loop);

	if (!loop->period_ns)
		return cycle->skipped;
	return MIN(cycle->skipped,
		   (cycle_measure_ns(cycle, measure) - limit_ns - 1) /
			   loop->period_ns);
}

/* Returns whether the cycle is over the limit for that measure. */
static bool add_time(const struct summing *summing, struct run_times *times,
		     const struct loop *loop, const struct cycle *cycle,
		     enum cycle_measure measure)
{
	bool is_over = lateness_is_over(loop, cycle, measure);
	s64 ns = cycle_measure_ns(cycle, measure);

	if (!times->all.count || ns > times->all.max_ns)
		times->longest = place_of(summing, loop, cycle, measure);
	if (!times->all.count || ns < times->min_ns)
		times->min_ns = ns;
	histogram_add(&times->all, ns);
	times->sum_ns += (double)ns;
	times->over += is_over;
	if (unlikely(is_over && cycle->skipped))
		times->skipped_over += count_skipped_over(loop, cycle, measure);
	return is_over;
}

static void take_cycle(void *arg, const struct loop *loop,
		       const struct cycle *cycle)
{
	const struct summing *summing = arg;
	struct run_thread *thread = summing->threads[loop->info.task];
	bool is_over = false;

	if (!thread)
		return;
	thread->cycles++;
	summing->part->cycles++;
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++)
		if (cycle_has_measure(loop, cycle, m))
			is_over |= add_time(summing, &thread->times[m], loop,
					    cycle, m);
	thread->missed += is_over;
	thread->failed_frames += !!cycle->fault;
	stages_add(&thread->stages, &summing->source, loop, cycle);
	tail_sorter_add(summing->sorter, &thread->tail, thread, loop, cycle);
}

static void pass_on(void *arg, const struct judged_cycle *judged)
{
	const struct summing *summing = arg;

	summing->observer->take_cycle(summing->observer->arg, summing->part,
				      judged);
}

static void count_late(struct run_thread *thread)
{
	thread->late = 0;
	array_for_each(group, &thread->tail.groups)
		thread->late += (*group)->cycles;
	tail_sort(&thread->tail);
}

int run_add_cycles(struct whole_run *run, struct run_part *part,
		   const bool *tasks, const struct run_observer *observer,
		   struct error *err)
{
	struct summing summing = { run, part, run_part_number(run, part),
				   observer };
	struct tail_sorter_options options = {
		part->scan,
		part->symbols,
		.part = summing.number,
		.boot = part->input->boot,
		.start_ns = part->input->start_ns,
		.take = observer->take_cycle ? pass_on : NULL,
		.arg = &summing,
	};
	int ret;

	summing.source = (struct stage_source){ part->model, summing.number,
						part->input->start_ns };
	summing.threads = run_find_threads(run, part, tasks);
	take_loops(&summing);
	summing.sorter = tail_sorter_new(&options);
	ret = cycle_scan_read(part->scan, (struct interval){ 0, END_OF_TIME },
			      take_cycle, &summing, err);
	tail_sorter_finish(summing.sorter);
	array_for_each(thread, &run->threads)
		count_late(*thread);
	free(summing.threads);
	return ret;
}

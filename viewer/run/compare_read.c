// SPDX-License-Identifier: MIT
/*
 * Reads the two runs.  A thread that only one of them chose may be a normal one in the
 * other, so they are then read again for every thread of its name.
 */
#include "lib/base/map.h"
#include "viewer/run/compare.h"

struct wanted_names {
	ARRAY(char *) all;
};

static struct compared_thread *compared_thread_of(struct compared_run *run,
						  struct run_thread *thread)
{
	while (run->threads.count <= thread->number)
		*array_push(&run->threads) =
			new_zeroed(struct compared_thread, 1);
	run->threads.at[thread->number]->thread = thread;
	return run->threads.at[thread->number];
}

static void take_cycle(void *arg, const struct run_part *part,
		       const struct judged_cycle *judged)
{
	struct compared_thread *thread =
		compared_thread_of(arg, judged->thread);
	const struct cycle *cycle = &judged->cycle;
	const struct loop *loop = judged->loop;
	s64 ns[CYCLE_MEASURES] = {};
	bool is_missed = cycle->fault;

	if (!cycle_has_measure(loop, cycle, BY_RESPONSE))
		return;
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		if (!cycle_has_measure(loop, cycle, m))
			continue;
		ns[m] = cycle_measure_ns(cycle, m);
		is_missed |= lateness_is_over(loop, cycle, m);
		if (!judged->group)
			thread->longest_punctual_ns[m] =
				MAX(thread->longest_punctual_ns[m], ns[m]);
		if (loop->cycles >= thread->chief_cycles)
			thread->sample.noise_ns[m] = loop->limits[m].noise_ns;
	}
	if (!thread->runtime_ns)
		thread->runtime_ns = loop->info.reservation.runtime_ns;
	thread->chief_cycles = MAX(thread->chief_cycles, loop->cycles);
	run_sample_add(&thread->sample, ns, cycle->behind, is_missed);
}

static void take_irq_names(struct machine_view *machine,
			   const struct model *model)
{
	for (u32 number = 0; number < NO_LABEL; number++) {
		const struct label *label = model_label(model, number);

		if (label->name && label->irq != UNKNOWN_32)
			*array_push(&machine->irq_names) =
				(struct irq_name){ label->irq,
						   must(strdup(label->name)) };
	}
}

static void take_thread_settings(struct compared_thread *compared,
				 const struct run_part *part)
{
	u32 task = compared->thread->task;
	cpu_set_t cpus;

	if (!compared->affinity &&
	    model_task_affinity(part->model, task, &cpus))
		compared->affinity = cpulist_format(&cpus);
	/* A quota is known only for a process that was there when the log began. */
	if (!compared->quota && model_task_affinity(part->model, task, &cpus))
		compared->quota =
			setting_of_quota(facts_list(&part->facts),
					 model_task(part->model, task)->pid);
}

static void end_part(void *arg, const struct whole_run *run,
		     const struct run_part *part)
{
	struct compared_run *compared = arg;
	struct machine_view views[] = { compared->machine,
					{ facts_list(&part->facts) } };

	compare_add_loads(compared, part);
	if (part == run->parts.at) {
		compared->machine.facts = facts_list(&part->facts);
		take_irq_names(&compared->machine, part->model);
	} else {
		compare_machines(&compared->drift, views);
	}
	array_for_each(thread, &run->threads)
		if ((*thread)->part == run_part_number(run, part))
			take_thread_settings(
				compared_thread_of(compared, *thread), part);
}

static int read_run(struct compared_run *run, struct error *err)
{
	struct run_observer observer = { take_cycle, end_part, run };
	int ret = whole_run_read(&run->run, &observer, err);

	array_for_each(thread, &run->threads)
		for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++)
			run_sample_finish(&(*thread)->sample, m,
					  &(*thread)->thread->times[m].all);
	return ret;
}

static void forget_sums(struct compared_run *run)
{
	array_for_each(thread, &run->threads) {
		run_sample_free(&(*thread)->sample);
		free((*thread)->affinity);
		free((*thread)->quota);
		free(*thread);
	}
	array_for_each(named, &run->machine.irq_names)
		free(named->name);
	run->threads.count = run->machine.irq_names.count = 0;
	run->loads.count = run->recorded_ns = 0;
	setting_changes_free(&run->drift);
}

void compared_run_free(struct compared_run *run)
{
	forget_sums(run);
	free(run->threads.at);
	free(run->loads.at);
	free(run->machine.irq_names.at);
	whole_run_free(&run->run);
}

static bool is_wanted(void *arg, const char *comm)
{
	const struct wanted_names *names = arg;

	array_for_each(name, &names->all)
		if (compare_names_match(*name, comm))
			return true;
	return false;
}

static int read_again(struct compared_run *run, struct wanted_names *names,
		      struct error *err)
{
	struct map chosen = {};
	int ret;

	array_for_each(thread, &run->threads)
		if (!(*thread)->is_extra)
			map_put(&chosen, (*thread)->thread->tid, true);
	forget_sums(run);
	whole_run_rewind(&run->run);
	run->run.options.also = is_wanted;
	run->run.options.also_arg = names;
	ret = read_run(run, err);
	run->run.options.also = NULL;
	array_for_each(thread, &run->threads)
		(*thread)->is_extra =
			map_get(&chosen, (*thread)->thread->tid) == MAP_NONE;
	map_free(&chosen);
	return ret;
}

static void want(struct wanted_names *names, const struct run_thread *thread)
{
	if (thread->comm && !is_wanted(names, thread->comm))
		*array_push(&names->all) = must(strdup(thread->comm));
}

/* Two threads whose periods differ may each have a better match among the normal ones. */
static int find_unmatched(struct run_comparison *comparison, struct error *err)
{
	struct wanted_names names = {};
	int ret = 0;

	for (size_t side = 0; side < RUN_SIDES; side++)
		array_for_each(thread, &comparison->unmatched[side])
			want(&names, *thread);
	array_for_each(pair, &comparison->pairs)
		if (!compare_periods_match(pair_thread(pair, OLD_RUN),
					   pair_thread(pair, NEW_RUN)))
			want(&names, pair_thread(pair, OLD_RUN));
	for (size_t side = 0; side < RUN_SIDES && names.all.count; side++)
		ret = ret ?: read_again(&comparison->runs[side], &names, err);
	if (!ret)
		compare_match_threads(comparison);
	array_for_each(name, &names.all)
		free(*name);
	free(names.all.at);
	return ret;
}

int compare_read(struct run_comparison *comparison,
		 char *const names[RUN_SIDES],
		 const struct input_options *input,
		 const struct run_options *options, struct error *err)
{
	struct compared_run *runs = comparison->runs;
	int ret = 0;

	for (size_t side = 0; side < RUN_SIDES; side++)
		ret = ret   ?:
			      whole_run_open(&runs[side].run,
					     (char *[]){ names[side], NULL },
					     input, options, err);
	for (size_t side = 0; side < RUN_SIDES; side++)
		ret = ret ?: read_run(&runs[side], err);
	if (ret < 0)
		return ret;
	/* A run has normal threads only for want of real-time ones. */
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		array_for_each(thread, &runs[side].threads)
			(*thread)->is_extra =
				!runs[side].run.has_realtime &&
				runs[other_side(side)].run.has_realtime;
	compare_match_threads(comparison);
	return find_unmatched(comparison, err);
}

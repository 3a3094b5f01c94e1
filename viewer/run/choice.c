// SPDX-License-Identifier: MIT
/*
 * A thread's name and priority are known for good only at the log's end.  So the scan
 * keeps the cycles that seem to be wanted, and is made again if that was a wrong guess.
 */
#include "viewer/run/choice.h"

#include <stdio.h>

enum name_verdict { NAME_UNTRIED, NAME_MATCHES, NAME_DIFFERS };

static bool is_urgent(const struct whole_run *run, const struct loop_info *loop)
{
	return loop_is_urgent(loop) || run->options.marks.span ||
	       run->options.marks.begin;
}

static bool seems_named(struct thread_choice *choice,
			const struct loop_info *loop)
{
	u8 *verdict;

	while (unlikely(choice->verdicts.count <= loop->number))
		*array_push(&choice->verdicts) = NAME_UNTRIED;
	verdict = &choice->verdicts.at[loop->number];
	if (unlikely(*verdict == NAME_UNTRIED))
		*verdict = model_task_matches(choice->part->model, loop->task,
					      choice->run->options.thread) ?
				   NAME_MATCHES :
				   NAME_DIFFERS;
	return *verdict == NAME_MATCHES;
}

static bool is_added(const struct whole_run *run, const struct model *model,
		     u32 task)
{
	return run->options.also &&
	       run->options.also(run->options.also_arg,
				 model_task_name(model, task, END_OF_TIME));
}

static bool keeps(void *arg, const struct loop_info *loop)
{
	struct thread_choice *choice = arg;
	const struct task *task = model_task(choice->part->model, loop->task);

	if (choice->tasks)
		return choice->tasks[loop->task];
	/* Only a real-time thread's gaps count, and it may show its priority late. */
	if (loop->kind == CYCLE_BY_GAP && !prio_is_realtime(loop->prio) &&
	    !prio_is_realtime(task->prio) && task->prio != UNKNOWN_8)
		return false;
	if (is_added(choice->run, choice->part->model, loop->task))
		return true;
	if (choice->run->options.thread)
		return seems_named(choice, loop);
	if (task->kernel)
		return false;
	if (!is_urgent(choice->run, loop))
		return !choice->saw_realtime || loop->kind == CYCLE_BY_GAP;
	choice->saw_realtime =
		choice->saw_realtime ||
		!cycle_scan_is_system_thread(choice->part->scan, loop->task);
	return true;
}

static bool wants(void *arg, u32 task, bool is_realtime)
{
	const struct thread_choice *choice = arg;
	const struct run_part *part = choice->part;
	const char *name = choice->run->options.thread;

	if (is_added(choice->run, part->model, task))
		return true;
	if (name)
		return model_task_matches(part->model, task, name);
	return is_realtime && !cycle_scan_is_system_thread(part->scan, task);
}

static void scan(struct thread_choice *choice, struct cycle_options *options)
{
	struct run_part *part = choice->part;

	cycle_scan_free(part->scan);
	options->keeps = keeps;
	options->wants = wants;
	options->keeps_arg = choice;
	part->scan = cycle_scan_new(part->model, options);
	cycle_scan_work(part->scan, UINT64_MAX);
}

/* Any load makes a normal thread miss a short period, and that is no news. */
static void note_wait(struct whole_run *run, const struct model *model,
		      u32 task, s64 ns)
{
	struct run_omissions *omitted = &run->omitted;

	if (ns < STARVED_NS || ns <= omitted->late_ns)
		return;
	omitted->late_ns = ns;
	omitted->late_tid = model_task(model, task)->tid;
	snprintf(omitted->late_comm, sizeof(omitted->late_comm), "%s",
		 model_task_name(model, task, END_OF_TIME) ?: "");
}

/* Returns the threads that the user may mean, whether they have cycles or not. */
static bool *find_candidates(struct whole_run *run, const struct run_part *part)
{
	u32 count = model_task_count(part->model);
	bool *tasks = new_zeroed(bool, count + 1);

	if (run->options.thread)
		run->has_named_thread |= model_choose_tasks(
			part->model, run->options.thread, tasks);
	else
		for (u32 task = 0; task < count; task++)
			tasks[task] =
				!cycle_scan_is_system_thread(part->scan, task);
	return tasks;
}

/* @most_cycles is of the real-time threads. */
static bool is_chosen(struct whole_run *run, const struct run_part *part,
		      u32 task, u64 most_cycles)
{
	const struct loop *loop = cycle_scan_loop(part->scan, task);
	const struct task *known = model_task(part->model, task);
	s64 wait_ns = cycle_scan_dropped_wait_ns(part->scan, task);

	if (wait_ns != NO_TIME) {
		run->omitted.normal++;
		note_wait(run, part->model, task, wait_ns);
		return false;
	}
	if (!loop) {
		run->omitted.without_cycles += prio_is_realtime(known->prio);
		return false;
	}
	if (is_urgent(run, &loop->info) ||
	    (!run->has_realtime &&
	     (run->options.thread || loop_is_steady(loop))))
		return true;
	run->omitted.normal++;
	run->omitted.namesakes +=
		run->options.thread &&
		(known->tid != known->pid || loop->cycles > most_cycles);
	if (loop->lateness == LATE && !cycle_kind_is_marked(loop->info.kind))
		note_wait(run, part->model, task,
			  cycle_ns(loop->worst.at) - loop->worst.at->ran_ns);
	return false;
}

/* A program's main thread has the name of its real-time ones, as in cyclictest. */
static bool *choose(struct whole_run *run, const struct run_part *part)
{
	bool *tasks = find_candidates(run, part);
	u32 count = model_task_count(part->model);
	u64 most_cycles = 0;

	for (u32 task = 0; task < count; task++) {
		const struct loop *loop = cycle_scan_loop(part->scan, task);

		if (!tasks[task] || !loop || !is_urgent(run, &loop->info))
			continue;
		/* A few cycles of a helper must not stand for the loop that was named. */
		run->has_realtime |= !run->options.thread ||
				     !loop_is_brief(loop);
		most_cycles = MAX(most_cycles, loop->cycles);
	}
	for (u32 task = 0; task < count; task++)
		tasks[task] = (is_added(run, part->model, task) &&
			       cycle_scan_loop(part->scan, task)) ||
			      (tasks[task] &&
			       is_chosen(run, part, task, most_cycles));
	return tasks;
}

void thread_choice_make(struct thread_choice *choice, struct whole_run *run,
			struct run_part *part, struct cycle_options options)
{
	bool has_all = true;

	*choice = (struct thread_choice){ run, part,
					  .saw_realtime = run->has_realtime };
	scan(choice, &options);
	choice->tasks = choose(run, part);
	for (u32 task = 0; task < model_task_count(part->model); task++)
		has_all &= !choice->tasks[task] ||
			   cycle_scan_has_kept(part->scan, task);
	if (!has_all)
		scan(choice, &options);
}

void thread_choice_free(struct thread_choice *choice)
{
	free(choice->tasks);
	free(choice->verdicts.at);
}

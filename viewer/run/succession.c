// SPDX-License-Identifier: MIT
#include "viewer/run/succession.h"

/* The threads share room for this many times, whose percentiles are then exact. */
#define EXACT_TIMES (256 << 10)

struct succession {
	struct whole_run *run;
	const struct run_part *part;
	size_t number; /* of that part */
	size_t known; /* threads, from earlier parts */
	struct run_thread **threads; /* by task */
};

static bool has_name(const struct run_thread *thread, const char *comm)
{
	return !strcmp(thread->comm ?: "", comm ?: "");
}

/* Whether @task is the very thread that an earlier log of this boot ended with. */
static bool goes_on(const struct succession *next,
		    const struct run_thread *thread, u32 task)
{
	const struct model *model = next->part->model;

	return thread->part < next->number && thread->outlives_part &&
	       next->run->parts.at[thread->part].input->boot ==
		       next->part->input->boot &&
	       thread->last_tid == model_task(model, task)->tid;
}

/* The next run of a program has other tids, but the same names and priorities. */
static bool succeeds(const struct succession *next,
		     const struct run_thread *thread, const struct loop *loop)
{
	return thread->part < next->number && thread->prio == loop->info.prio &&
	       has_name(thread, model_task_name(next->part->model,
						loop->info.task, END_OF_TIME));
}

static void enter_part(struct succession *next, struct run_thread *thread,
		       u32 id)
{
	const struct task *task = model_task(next->part->model, id);

	next->threads[id] = thread;
	thread->part = next->number;
	thread->task = id;
	thread->last_tid = task->tid;
	thread->is_cut_by_end = false;
	thread->last_to_ns = 0;
	thread->outlives_part = task->gone_ns == END_OF_TIME;
}

static struct run_thread *add_thread(struct whole_run *run,
				     const struct model *model,
				     const struct loop *loop)
{
	const char *comm = model_task_name(model, loop->info.task, END_OF_TIME);
	struct run_thread *thread = new_zeroed(struct run_thread, 1);

	*thread = (struct run_thread){
		run->threads.count,
		comm ? must(strdup(comm)) : NULL,
		model_task(model, loop->info.task)->tid,
		loop->info.prio,
		loop->info.policy,
		loop->info.kind,
	};
	*array_push(&run->threads) = thread;
	return thread;
}

static void resume_thread(struct succession *next, u32 task)
{
	for (size_t i = 0; i < next->known; i++) {
		struct run_thread *thread = next->run->threads.at[i];

		if (!goes_on(next, thread, task))
			continue;
		/* It ran cycles that no log has, or that one log's end cut short. */
		if (next->part->input->follows_gap ||
		    thread->part + 1 < next->number || thread->is_cut_by_end)
			thread->gaps++;
		enter_part(next, thread, task);
		return;
	}
}

static void begin_thread(struct succession *next, u32 task)
{
	const struct loop *loop = cycle_scan_loop(next->part->scan, task);
	u32 tid = model_task(next->part->model, task)->tid;
	struct whole_run *run = next->run;
	struct run_thread *found = NULL;

	for (size_t i = 0; i < next->known; i++) {
		struct run_thread *thread = run->threads.at[i];

		if (succeeds(next, thread, loop) &&
		    (!found || thread->last_tid == tid))
			found = thread;
	}
	enter_part(next, found ?: add_thread(run, next->part->model, loop),
		   task);
}

/* A thread that lives in this log, but has no cycle in it, may have hung. */
static void doubt_if_idle(const struct succession *next,
			  struct run_thread *thread)
{
	const struct model *model = next->part->model;
	u32 task = model_find_task(model, thread->last_tid, 0);

	if (thread->part + 1 == next->number && thread->keeps_period &&
	    next->part->is_selected && !next->run->options.cpus &&
	    task != NO_TASK && goes_on(next, thread, task) &&
	    model_task(model, task)->gone_ns / BRIEF_CYCLES >
		    thread->period_ns &&
	    model_end_ns(model) / BRIEF_CYCLES > thread->period_ns)
		thread->gaps++;
}

struct run_thread **run_find_threads(struct whole_run *run,
				     const struct run_part *part,
				     const bool *tasks)
{
	u32 count = model_task_count(part->model);
	struct succession next = { run, part, run_part_number(run, part),
				   run->threads.count,
				   new_zeroed(struct run_thread *, count + 1) };

	for (u32 task = 0; task < count; task++)
		if (tasks[task])
			resume_thread(&next, task);
	for (size_t i = 0; i < next.known; i++)
		doubt_if_idle(&next, run->threads.at[i]);
	for (u32 task = 0; task < count; task++)
		if (tasks[task] && !next.threads[task])
			begin_thread(&next, task);
	array_for_each(thread, &run->threads)
		for (size_t m = 0; m < CYCLE_MEASURES; m++)
			(*thread)->times[m].all.most_exact = EXACT_TIMES /
							     CYCLE_MEASURES /
							     run->threads.count;
	return next.threads;
}

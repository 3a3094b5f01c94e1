// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

static struct cycle_thread *new_thread(struct cycle_finder *finder, u32 task)
{
	struct cycle_thread *thread = new_zeroed(struct cycle_thread, 1);

	thread->finder = finder;
	thread->task = task;
	thread->offered = thread->last_offered = no_release;
	thread->last_waker = thread->timer_thread = NO_TASK;
	thread->last_due_ns = thread->seen_ns = thread->found_ns = NO_TIME;
	thread->unboosted_prio = UNKNOWN_8;
	thread->is_new = model_task(finder->model, task)->parent != NO_TASK;
	loop_learning_begin(thread, thread->is_new);
	gap_cycles_init(&thread->gaps);
	return thread;
}

struct cycle_thread *cycle_thread_find(struct cycle_finder *finder, u32 task)
{
	const struct task *known;
	struct finder_task *entry;

	if (task == NO_TASK)
		return NULL;
	while (finder->tasks.count <= task)
		*array_push(&finder->tasks) = (struct finder_task){};
	entry = &finder->tasks.at[task];
	known = model_task(finder->model, task);
	if (entry->thread || entry->has_exited || known->idle_cpu != NO_CPU)
		return entry->thread;
	/* A thread that appears from nowhere after a loss may have begun in it. */
	entry->losses = known->parent == NO_TASK &&
			known->first_ns > finder->first_loss_ns;
	entry->thread = new_thread(finder, task);
	return entry->thread;
}

void cycle_thread_free(struct cycle_thread *thread)
{
	if (!thread)
		return;
	cpu_time_free(&thread->cpu_time);
	loop_learning_free(&thread->learning);
	free(thread->gaps.held.at);
	free(thread->marks.loops.at);
	free(thread->handoffs.recent.at);
	free(thread->loops.at);
	free(thread);
}

u32 cycle_thread_add_loop(struct cycle_thread *thread, enum cycle_kind kind)
{
	struct cycle_finder *finder = thread->finder;
	struct loop_info *last = NULL;
	size_t count = 0;

	array_for_each(number, &thread->loops) {
		if (finder->loops.at[*number].kind == kind) {
			last = &finder->loops.at[*number];
			count++;
		}
	}
	if (last && last->is_superseded) {
		*last = (struct loop_info){ last->number, last->restarts + 1 };
	} else if (count == MAX_LOOPS) {
		return last->number;
	} else {
		last = array_push(&finder->loops);
		*last = (struct loop_info){ finder->loops.count - 1 };
		*array_push(&thread->loops) = last->number;
	}
	last->task = thread->task;
	last->kind = kind;
	last->rank = RANK_EVENT;
	last->prio = last->policy = UNKNOWN_8;
	return last->number;
}

void cycle_thread_take_priority(const struct cycle_thread *thread, u32 loop)
{
	struct loop_info *info = cycle_thread_loop(thread, loop);

	info->prio = replay_prio(thread->finder->replay, thread->task);
	info->policy = replay_policy(thread->finder->replay, thread->task);
}

void cycle_finder_put(const struct cycle_finder *finder, u32 loop,
		      struct cycle *cycle)
{
	if (unlikely(cycle->from_ns < 0)) {
		cycle->from_ns = 0;
		cycle->release = RELEASE_UNSEEN;
	}
	if (cycle->to_ns < cycle->from_ns)
		return;
	cycle->started_ns = cycle->started_ns == NO_TIME ?
				    cycle->to_ns :
				    MIN(MAX(cycle->started_ns, cycle->from_ns),
					cycle->to_ns);
	cycle->latest_ns = MAX(cycle->latest_ns, cycle->to_ns);
	finder->take_cycle(finder->arg, &finder->loops.at[loop], cycle);
}

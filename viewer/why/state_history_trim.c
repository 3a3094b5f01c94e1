// SPDX-License-Identifier: MIT
/*
 * Keeps a state history's memory bounded.  Whenever half of it has been filled,
 * all that was over before that half began is dropped.  The work is in proportion
 * to what was added, because only the tasks that changed are visited.
 */
#include "viewer/why/phases.h"

/* An array that is in steady use is never this many times larger than its items. */
#define MOST_SLACK 4
/* To shrink a smaller array would save less than it costs to grow it again. */
#define SMALL_BYTES 4096

/* Returns where the @left items that come after the first @dropped now are. */
static void *move_down(void *items, size_t *capacity, size_t dropped,
		       size_t left, size_t size)
{
	if (dropped)
		memmove(items, items + dropped * size, left * size);
	if (*capacity < MOST_SLACK * left || *capacity * size <= SMALL_BYTES)
		return items;
	*capacity = left + 1;
	return must(reallocarray(items, *capacity, size));
}

#define drop_first(array, n)                                             \
	({                                                               \
		size_t dropped = (n);                                    \
                                                                         \
		(array)->count -= dropped;                               \
		(array)->at = move_down((array)->at, &(array)->capacity, \
					dropped, (array)->count,         \
					sizeof(*(array)->at));           \
	})

/* The last item that begins by @ns may last beyond it, and so it stays. */
#define drop_before(array, ns)                                            \
	drop_first(array, state_history_find((array)->at, (array)->count, \
					     sizeof(*(array)->at), ns))

/*
 * Numbers from 0 again the items that the phases refer to by the index at
 * @offset.  Returns how many of the @count items come before those.
 */
static size_t renumber(struct task_history *own, size_t offset, size_t count)
{
	size_t first = count;

	if (!count)
		return 0;
	array_for_each(phase, &own->phases) {
		u32 *index = (void *)phase + offset;

		if (*index == NO_INDEX)
			continue;
		first = MIN(first, *index);
		*index -= first;
	}
	return first;
}

#define drop_unused(own, array, index)                               \
	drop_first(&(own)->array,                                    \
		   renumber(own, offsetof(struct task_phase, index), \
			    (own)->array.count))

static void drop_stacks(struct task_history *own, s64 ns)
{
	size_t count = 0;

	for (; count < own->stacks.count && own->stacks.at[count].from_ns <= ns;
	     count++)
		code_stack_put(own->stacks.at[count].stack);
	drop_first(&own->stacks, count);
}

/* Leaves only the phases and the sleeps, which every task has. */
static void free_marks(struct task_history *own)
{
	free(own->spins.at);
	free(own->handlers.at);
	free(own->samples.at);
	free(own->fault_counts.at);
	free(own->forks.at);
	free(own->spans.at);
	drop_stacks(own, END_OF_TIME);
	free(own->stacks.at);
	free(own->work.at);
	free(own->deadlines.at);
	*own = (struct task_history){ own->phases, own->sleeps };
}

static void free_task(struct task_history *own)
{
	if (!own)
		return;
	free_marks(own);
	free(own->phases.at);
	free(own->sleeps.at);
	free(own);
}

/* Returns whether the task still has anything that a later trim may drop. */
static bool trim_task(struct state_history *history, u32 task, s64 ns)
{
	struct task_history *own = history->tasks.at[task];

	drop_before(&own->phases, ns);
	if (own->phases.count == 1 && own->phases.at->activity == ACT_NONE &&
	    model_task(history->model, task)->gone_ns <= ns) {
		free_task(own);
		history->tasks.at[task] = NULL;
		return false;
	}
	drop_before(&own->samples, ns);
	drop_before(&own->fault_counts, ns);
	drop_before(&own->forks, ns);
	drop_before(&own->spans, ns);
	/* A delay that has no stack may be like an earlier one. */
	drop_stacks(own, ns - LOOK_BACK_NS);
	drop_before(&own->work, ns);
	drop_before(&own->deadlines, ns);
	drop_unused(own, sleeps, sleep);
	drop_unused(own, spins, spin);
	drop_unused(own, handlers, handler);
	own->is_listed = own->phases.count > 1 || own->samples.count > 1 ||
			 own->fault_counts.count > 1 || own->forks.count > 1 ||
			 own->spans.count > 1 || own->deadlines.count > 1 ||
			 own->stacks.count || own->work.count > 1;
	return own->is_listed;
}

/* Any thread of the process may take the signal, so the leader counts too. */
static bool may_be_taken(const struct state_history *history,
			 const struct sent_signal *signal)
{
	const struct model *model = history->model;
	const struct task *target = model_task(model, signal->target);
	s64 ns = history->window.to_ns;
	u32 leader;

	if (target->gone_ns > ns)
		return true;
	leader = model_find_task(model, target->pid, ns);
	return leader != NO_TASK && model_task(model, leader)->gone_ns > ns;
}

/* A signal may be pending for any time, so it is kept while its process lives. */
static void trim_signals(struct state_history *history)
{
	size_t kept = 0;

	if (history->signals.count <= 2 * history->signals_kept)
		return;
	map_free(&history->signal_numbers);
	array_for_each(signal, &history->signals) {
		if (!may_be_taken(history, signal))
			continue;
		map_put(&history->signal_numbers, signal->key, kept);
		history->signals.at[kept++] = *signal;
	}
	history->signals.count = history->signals_kept = kept;
}

void state_history_trim(struct state_history *history, s64 needed_ns)
{
	s64 ns = MIN(history->trimmed_ns, needed_ns - 1);
	size_t kept = 0;

	array_for_each(task, &history->changed_tasks)
		if (trim_task(history, *task, ns))
			history->changed_tasks.at[kept++] = *task;
	history->changed_tasks.count = kept;
	array_for_each(cpu, &history->cpus) {
		drop_before(&cpu->phases, ns);
		drop_before(&cpu->half_interrupts, ns);
		drop_before(&cpu->presence.suspects, ns);
		drop_before(&cpu->presence.counts, ns);
		drop_before(&cpu->idle_spells, ns);
		drop_before(&cpu->speeds, ns);
		drop_before(&cpu->hard_callbacks, ns);
		drop_before(&cpu->soft_callbacks, ns);
	}
	drop_before(&history->refills, ns);
	trim_signals(history);
	history->window.from_ns = MAX(history->window.from_ns, ns + 1);
	history->trimmed_ns = history->window.to_ns;
	history->added_bytes = 0;
}

static void free_cpus(struct state_history *history)
{
	array_for_each(cpu, &history->cpus) {
		free(cpu->phases.at);
		free(cpu->preempted.at);
		free(cpu->half_interrupts.at);
		free(cpu->presence.suspects.at);
		free(cpu->presence.counts.at);
		free(cpu->idle_spells.at);
		free(cpu->speeds.at);
		free(cpu->hard_callbacks.at);
		free(cpu->soft_callbacks.at);
		free(cpu->requests.at);
	}
	history->cpus.count = 0;
}

/* The next replay may never meet a task that exits, so only the others are kept. */
static void clear_task(struct state_history *history, u32 task)
{
	struct task_history *own = history->tasks.at[task];

	if (model_task(history->model, task)->gone_ns != END_OF_TIME) {
		free_task(own);
		history->tasks.at[task] = NULL;
		return;
	}
	free_marks(own);
	drop_first(&own->sleeps, own->sleeps.count);
	drop_first(&own->phases, own->phases.count);
	task_phases_begin(own);
}

void state_history_clear(struct state_history *history)
{
	for (u32 task = 0; task < history->tasks.count; task++)
		if (history->tasks.at[task])
			clear_task(history, task);
	free_cpus(history);
	map_free(&history->signal_numbers);
	history->changed_tasks.count = history->refills.count = 0;
	history->signals.count = history->signals_kept = 0;
	history->added_bytes = 0;
}

void state_history_free_states(struct state_history *history)
{
	array_for_each(own, &history->tasks)
		free_task(*own);
	free_cpus(history);
	map_free(&history->signal_numbers);
}

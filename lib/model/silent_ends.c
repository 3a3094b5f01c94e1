// SPDX-License-Identifier: MIT
/*
 * Another tracer can stop recording a CPU without a word, as when a buffer that
 * may not be overwritten fills.  The sign is a wake-up that the CPU never answers.
 */
#include "lib/model/task_state.h"

/* No CPU takes this long to leave idle, or to finish a wake-up. */
#define ANSWER_NS NSEC_PER_MSEC

/* The CPU that should have had an event for the task by now, or NULL. */
static struct cpu_state *owing_cpu(struct replay *replay,
				   const struct task_state *task)
{
	s64 due_ns = replay->model->end_ns - ANSWER_NS;
	struct cpu_state *cpu;

	if (task->cpu != NO_CPU) {
		cpu = &replay->cpus.at[task->cpu];
		return task->being_woken && task->woken_twice &&
				       task->ready_ns < due_ns &&
				       task->ready_ns > cpu->certain_ns ?
			       cpu :
			       NULL;
	}
	if (task->evidence != EVIDENCE_WAKEUP ||
	    replay->tracks.at[task->track].since_ns >= due_ns)
		return NULL;
	cpu = &replay->cpus.at[task->ready_cpu];
	if (!cpu->first_step)
		CPU_SET(task->ready_cpu, &replay->model->awaited_cpus);
	return cpu->task == cpu->idle_task && cpu->certain_ns < due_ns ? cpu :
									 NULL;
}

static void correct_end(struct replay *replay, struct cpu_state *cpu,
			enum contradiction kind)
{
	corrections_add(replay,
			(struct correction){ .from_step = cpu->certain_step,
					     .track = cpu->track,
					     .kind = kind,
					     .is_open = true });
	array_for_each(task, &replay->tasks)
		if (task->live && task_is_ready(task) &&
		    task->ready_cpu == cpu_number(replay, cpu))
			corrections_add(replay,
					(struct correction){
						MAX(task->placed_step,
						    cpu->certain_step),
						.track = task->track,
						.cpu = NO_WHO,
						.activity = ACT_UNKNOWN,
						.kind = NO_CONTRADICTION });
}

void review_silent_ends(struct replay *replay)
{
	cpu_set_t ended = {};

	array_for_each(cpu, &replay->cpus)
		replay->model->review.last_event_ns[cpu_number(replay, cpu)] =
			cpu->certain_ns;
	array_for_each(task, &replay->tasks) {
		const struct cpu_state *cpu =
			task->live ? owing_cpu(replay, task) : NULL;

		if (cpu)
			CPU_SET(cpu_number(replay, cpu), &ended);
	}
	for_each_cpu(cpu, &ended)
		correct_end(replay, &replay->cpus.at[cpu], MISSED_SWITCH);
}

/* Under a filter, no later event vouches for a CPU's last state. */
void review_end_all_cpus(struct replay *replay)
{
	array_for_each(cpu, &replay->cpus)
		if (cpu->task != NO_TASK)
			correct_end(replay, cpu, NO_CONTRADICTION);
}

bool model_cpu_has_ended(const struct model *model, int cpu, s64 ns)
{
	s64 last_ns = cpu == NO_CPU ? 0 : model->review.last_event_ns[cpu];

	return last_ns && last_ns <= ns && last_ns < model->end_ns - ANSWER_NS;
}

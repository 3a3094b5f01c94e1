// SPDX-License-Identifier: MIT
/* Changes what is believed of a task that is off the CPU, and why. */
#include "lib/model/task_state.h"

void task_set_unknown(struct replay *replay, u32 id)
{
	struct task_state *task = &replay->tasks.at[id];

	task->softirq.nesting = NESTING_TASK;
	task->evidence = EVIDENCE_NONE;
	set_track(replay, task->track, ACT_UNKNOWN, NO_WHO);
	lanes_lose(replay, id, KERNEL_LANES);
}

void task_correct(struct replay *replay, const struct task_state *task,
		  enum contradiction kind, enum activity activity, s16 cpu)
{
	u64 step = kind == MISSED_MIGRATION ? task->placed_step :
					      task->certain_step;

	if (task->evidence == EVIDENCE_PRESUMED)
		kind = NO_CONTRADICTION;
	corrections_add(replay, (struct correction){ .from_step = step,
						     .track = task->track,
						     .cpu = cpu,
						     .activity = activity,
						     .kind = kind });
}

void task_contradict(struct replay *replay, u32 id, enum contradiction kind)
{
	const struct task_state *task = &replay->tasks.at[id];

	if (task->cpu != NO_CPU)
		cpu_contradict(replay, &replay->cpus.at[task->cpu],
			       MISSED_SWITCH);
	else if (task_has_evidence(task))
		task_correct(replay, task, kind, ACT_UNKNOWN, NO_WHO);
}

bool cpu_is_recorded(const struct replay *replay, u32 cpu)
{
	const struct model *model = replay->model;

	if (cpu_has_records(replay, cpu))
		return true;
	return cpu < replay->cpus.count && replay->cpus.at[cpu].track &&
	       !(replay->at.revised && model_omits(model, OMITS_CPUS) &&
		 CPU_ISSET(cpu, &model->review.silent_cpus));
}

bool task_leaves_sight(struct replay *replay, u32 id, u32 cpu)
{
	struct task_state *task = &replay->tasks.at[id];
	bool is_blind = replay->at.lost_cpus || !replay->scheduling ||
			task->activity == ACT_UNKNOWN;

	if (!is_blind &&
	    (task->activity != ACT_READY || cpu_is_recorded(replay, cpu)))
		return false;
	task_set_unknown(replay, id);
	if (!is_blind) {
		task->evidence = EVIDENCE_OUT_OF_SIGHT;
		task->ready_cpu = (s16)cpu;
	}
	return true;
}

/* Another tracer may record forks, and not the wake-ups that follow them. */
void task_set_newborn(struct replay *replay, u32 id)
{
	if (replay->tasks.at[id].cpu == NO_CPU && !replay->model->imported)
		task_set_off_cpu(replay, id, ACT_BLOCKED, NO_CPU,
				 EVIDENCE_PRESUMED);
}

void task_change_priority(struct replay *replay, u32 id, u8 prio, u8 policy)
{
	struct task_state *task = &replay->tasks.at[id];

	if (policy == UNKNOWN_8)
		policy = task->policy;
	if (prio == UNKNOWN_8)
		prio = task->prio;
	if (task->prio == prio && task->policy == policy)
		return;
	task->prio = prio;
	task->policy = policy;
	if (replay_is_furthest(replay)) {
		replay->model->tasks.at[id].prio = prio;
		replay->model->tasks.at[id].policy = policy;
	}
}

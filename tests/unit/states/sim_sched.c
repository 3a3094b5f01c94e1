// SPDX-License-Identifier: MIT
/* The simulator's switches, wake-ups and migrations, after kernel/sched/core.c. */
#include "tests/unit/states/sim.h"

struct sim_task *sim_any_task(struct sim_cpu *cpu,
			      bool (*fits)(const struct sim_task *task))
{
	size_t first = sim_below(cpu, SIM_TASKS);

	for (int i = 0; i < SIM_TASKS; i++)
		if (fits(&cpu->sim->tasks[(first + i) % SIM_TASKS]))
			return &cpu->sim->tasks[(first + i) % SIM_TASKS];
	return NULL;
}

static void set_task_cpu(struct sim_cpu *cpu, struct sim_task *task,
			 struct sim_cpu *to)
{
	struct sim_cpu *from = task->cpu;

	task->cpu = to;
	if (to != from)
		sim_trace(
			cpu, 2,
			"sched_migrate_task: comm=%s pid=%u prio=%d orig_cpu=%d dest_cpu=%d",
			task->comm, task->tid, task->prio, from->id, to->id);
}

static void wakeup_preempt(const struct sim_task *task)
{
	const struct sim_task *current = task->cpu->current;

	if (!current->tid || task->prio < current->prio)
		task->cpu->need_resched = true;
}

static void trace_wake(struct sim_cpu *cpu, int locks, const char *event,
		       const struct sim_task *task)
{
	sim_trace(cpu, locks, "%s: comm=%s pid=%u prio=%d target_cpu=%03d",
		  event, task->comm, task->tid, task->prio, task->cpu->id);
}

static void activate(struct sim_cpu *cpu, struct sim_task *task,
		     const char *event)
{
	task->on_rq = true;
	task->waking = task->on_wake_list = false;
	task->wait = 0;
	wakeup_preempt(task);
	trace_wake(cpu, 3, event, task);
}

/* The kernel would spin for a locked run queue, which the simulator cannot. */
bool sim_can_wake(const struct sim_task *task)
{
	return task->wait && !strchr("XZ", task->wait) && !task->waking &&
	       !(task->on_rq && task->cpu->leaving);
}

void sim_try_to_wake_up(struct sim_cpu *cpu, struct sim_task *task)
{
	task->waking = true;
	trace_wake(cpu, 2, "sched_waking", task);
	if (!task->on_rq) {
		if (task != task->cpu->leaving && sim_one_in(cpu, 3))
			set_task_cpu(cpu, task, sim_any_cpu(cpu));
		task->on_wake_list = task->cpu->leaving ||
				     (task->cpu != cpu && sim_one_in(cpu, 2));
	}
	if (!task->on_wake_list)
		activate(cpu, task, "sched_wakeup");
}

/* A new task is put on a CPU without a sched_migrate_task. */
void sim_wake_up_new_task(struct sim_cpu *cpu, struct sim_task *task)
{
	struct sim_cpu *to = sim_any_cpu(cpu);

	task->cpu = to->leaving ? cpu : to;
	activate(cpu, task, "sched_wakeup_new");
}

bool sim_has_wake_list(const struct sim_cpu *cpu)
{
	for (int i = 0; i < SIM_TASKS; i++)
		if (cpu->sim->tasks[i].on_wake_list &&
		    cpu->sim->tasks[i].cpu == cpu)
			return true;
	return false;
}

void sim_ttwu_pending(struct sim_cpu *cpu)
{
	for (int i = 0; i < SIM_TASKS; i++)
		if (cpu->sim->tasks[i].on_wake_list &&
		    cpu->sim->tasks[i].cpu == cpu)
			activate(cpu, &cpu->sim->tasks[i], "sched_wakeup");
}

/* With delayed dequeue, a normal task that is asleep can be moved too. */
static bool can_migrate(const struct sim_task *task)
{
	return task->alive && !task->waking && task != task->cpu->current &&
	       !task->cpu->leaving &&
	       (task->on_rq || (task->wait && task->prio >= NORMAL_PRIO));
}

void sim_balance(struct sim_cpu *cpu)
{
	struct sim_task *task = sim_any_task(cpu, can_migrate);

	if (!task)
		return;
	set_task_cpu(cpu, task, cpu);
	if (task->on_rq)
		wakeup_preempt(task);
}

static struct sim_task *pick_next_task(struct sim_cpu *cpu)
{
	struct sim_task *best = &cpu->idle;
	size_t first = sim_below(cpu, SIM_TASKS);

	for (int i = 0; i < SIM_TASKS; i++) {
		struct sim_task *task =
			&cpu->sim->tasks[(first + i) % SIM_TASKS];

		if (task->on_rq && task->cpu == cpu &&
		    (!best->tid ||
		     (task->prio < best->prio && task->prio < NORMAL_PRIO)))
			best = task;
	}
	return best;
}

static void context_switch(struct sim_cpu *cpu, const struct sim_task *prev,
			   const struct sim_task *next)
{
	sim_trace(cpu, 2, "<stack trace>\n => __schedule\n => schedule");
	if (next->tid && !next->kernel) {
		sim_trace(cpu, 2, "switch_mm_irqs_off <-__schedule");
		sim_trace(
			cpu, 2,
			"tlb_flush: pages:-1 reason:flush on task switch (0)");
	}
	if (prev->tid && !prev->kernel)
		sim_trace(
			cpu, 2,
			"x86_fpu_regs_deactivated: x86/fpu: 00000000f00dcafe load: 0 xfeatures: 2 xcomp_bv: 0");
}

void sim_schedule(struct sim_cpu *cpu, bool preempt)
{
	struct sim_task *prev = cpu->current, *next;
	char state[3] = "R";

	if (prev->tid && sim_one_in(cpu, 6))
		sim_balance(cpu);
	if (prev->tid && prev->prio >= NORMAL_PRIO)
		sim_trace(
			cpu, 2,
			"sched_stat_runtime: comm=%s pid=%u runtime=9000 [ns]",
			prev->comm, prev->tid);
	if (preempt) {
		state[1] = '+';
	} else if (prev->wait) {
		state[0] = prev->wait;
		prev->on_rq = false;
		prev->alive = !strchr("XZ", prev->wait);
	}
	next = pick_next_task(cpu);
	cpu->need_resched = false;
	if (next == prev)
		return;
	cpu->leaving = prev;
	cpu->current = next;
	sim_trace(
		cpu, 2,
		"sched_switch: prev_comm=%s prev_pid=%u prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%u next_prio=%d",
		prev->comm, prev->tid, prev->prio, state, next->comm, next->tid,
		next->prio);
	context_switch(cpu, prev, next);
	cpu->leaving = NULL;
}

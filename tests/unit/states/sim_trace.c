// SPDX-License-Identifier: MIT
/* The simulator's lines, and the truth that goes with each. */
#include <stdarg.h>
#include <stdio.h>

#include "tests/unit/states/sim.h"

#define USEC_PER_SEC (NSEC_PER_SEC / NSEC_PER_USEC)

static struct true_state state_of_cpu(const struct sim_cpu *cpu)
{
	return (struct true_state){
		.activity = cpu->current->tid ? ACT_RUNNING : ACT_IDLE,
		.interrupted = cpu->in_hardirq + cpu->in_softirq > cpu->ending,
		.who = cpu->current->tid,
	};
}

static struct true_state state_of_task(const struct sim_task *task)
{
	struct true_state state = { ACT_BLOCKED, .who = task->cpu->id };

	if (!task->alive) {
		state.activity = ACT_NONE;
	} else if (task == task->cpu->current) {
		state.activity = ACT_RUNNING;
		state.interrupted = state_of_cpu(task->cpu).interrupted;
	} else if (task->on_rq || task->waking) {
		state.activity = ACT_READY;
	}
	return state;
}

static void save_truth(const struct sim *sim)
{
	struct moment *now = array_push(&sim->recording->truth);

	for (u32 i = 0; i < sim->cpu_count; i++)
		now->cpus[i] = state_of_cpu(&sim->cpus[i]);
	for (u32 i = 0; i < SIM_TASKS; i++)
		now->tasks[i] = state_of_task(&sim->tasks[i]);
}

static void write_line(const struct sim_cpu *cpu, int locks, const char *body)
{
	const struct sim_task *task = cpu->leaving ?: cpu->current;
	/* The idle task runs with preemption off. */
	int depth = locks ?: !task->tid;
	s64 us = cpu->sim->us;

	recording_add(cpu->sim->recording,
		      new_string("%16s-%-7u [%03d] %c%c%c%c. %5" PRId64
				 ".%06" PRId64 ": %s\n",
				 task->tid ? task->comm : "<idle>", task->tid,
				 cpu->id, locks || cpu->in_hardirq ? 'd' : '.',
				 cpu->need_resched ? 'N' : '.',
				 ".shH"[cpu->in_softirq + 2 * cpu->in_hardirq],
				 depth ? '0' + depth : '.', us / USEC_PER_SEC,
				 us % USEC_PER_SEC, body));
}

void sim_trace(struct sim_cpu *cpu, int locks, const char *format, ...)
{
	char body[256];
	va_list args;

	va_start(args, format);
	vsnprintf(body, sizeof(body), format, args);
	va_end(args);
	/* A long gap can fall anywhere, as when a hypervisor takes the CPU. */
	cpu->sim->us += cpu->sim->least_gap_us +
			sim_below(cpu, sim_one_in(cpu, 40) ? 3000 : 12);
	write_line(cpu, locks, body);
	save_truth(cpu->sim);
	while (sim_one_in(cpu, 3))
		sim_act(sim_any_cpu(cpu));
}

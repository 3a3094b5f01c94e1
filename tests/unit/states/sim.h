/* SPDX-License-Identifier: MIT */
/*
 * A small Linux machine that writes its own ftrace text, and knows the truth.
 * Functions that are named like the kernel's write its events in its order, as
 * of Linux 6.12 on x86.  After any line the other CPUs may act, which is how a
 * wake-up comes to race with a switch.
 */
#ifndef TESTS_STATES_SIM_H
#define TESTS_STATES_SIM_H

#include "tests/unit/chaos.h"
#include "tests/unit/states/recording.h"

#define SIM_TASKS 12
#define NORMAL_PRIO 120

struct sim_task {
	const char *comm;
	u32 tid; /* 0 for an idle task */
	int prio;
	bool kernel;
	bool mortal; /* it exits, and a later fork reuses its tid */
	bool alive;
	bool on_rq; /* it is running, or waits in its CPU's queue */
	bool waking; /* it is between sched_waking and sched_wakeup */
	bool on_wake_list; /* its own CPU is to finish the wake-up */
	bool in_span;
	char wait; /* the state that it has set in order to sleep, or 0 */
	int call; /* the system call that it is in, or 0 */
	struct sim_cpu *cpu;
};

struct sim_cpu {
	struct sim *sim;
	int id;
	struct sim_task idle;
	char idle_comm[16];
	struct sim_task *current;
	/*
	 * From sched_switch until the stacks are changed, events still name the
	 * task that leaves, and the CPU holds the lock of its run queue.
	 */
	struct sim_task *leaving;
	bool acting;
	bool in_hardirq;
	bool in_softirq;
	bool ending; /* the innermost interrupt has written its exit event */
	bool need_resched;
	bool halted;
};

struct sim {
	struct recording *recording;
	struct chaos chaos;
	s64 us;
	int least_gap_us; /* between lines; with 0, some share a timestamp */
	u32 cpu_count;
	struct sim_cpu cpus[MOST_CPUS];
	struct sim_task tasks[SIM_TASKS];
};

/* Fills an empty @recording with about @lines lines. */
void sim_record(struct recording *recording, u64 seed, size_t lines);

/* The rest is for the simulator's own files. */

static inline u64 sim_below(struct sim_cpu *cpu, u64 limit)
{
	return chaos_below(&cpu->sim->chaos, limit);
}

static inline bool sim_one_in(struct sim_cpu *cpu, u64 count)
{
	return !sim_below(cpu, count);
}

static inline struct sim_cpu *sim_any_cpu(struct sim_cpu *cpu)
{
	return &cpu->sim->cpus[sim_below(cpu, cpu->sim->cpu_count)];
}

/* Returns a random task that @fits, or NULL. */
struct sim_task *sim_any_task(struct sim_cpu *cpu,
			      bool (*fits)(const struct sim_task *task));
/* Has the CPU do one whole thing, unless it is in the middle of another. */
void sim_act(struct sim_cpu *cpu);

/*
 * Writes a line, and takes the machine's state as the truth from then on.
 * @locks is how many spinlocks are held with interrupts off.
 */
void sim_trace(struct sim_cpu *cpu, int locks, const char *format, ...)
	__printf(3, 4);

void sim_schedule(struct sim_cpu *cpu, bool preempt);
/* Wakes a task that has set its state to sleep, wherever it is by now. */
void sim_try_to_wake_up(struct sim_cpu *cpu, struct sim_task *task);
bool sim_can_wake(const struct sim_task *task);
void sim_wake_up_new_task(struct sim_cpu *cpu, struct sim_task *task);
bool sim_has_wake_list(const struct sim_cpu *cpu);
void sim_ttwu_pending(struct sim_cpu *cpu);
/* Pulls a task to @cpu, if one can be moved. */
void sim_balance(struct sim_cpu *cpu);

#endif

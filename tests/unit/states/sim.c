// SPDX-License-Identifier: MIT
/* What the simulator's tasks and interrupts do. */
#include "tests/unit/states/sim.h"

#include <stdio.h>

/* These are x86-64's numbers. */
enum {
	CALL_WRITE = 1,
	CALL_NANOSLEEP = 35,
	CALL_CLONE = 56,
	CALL_EXIT = 60,
	CALL_FUTEX = 202
};

static const struct sim_task first_tasks[SIM_TASKS] = {
	{ "loop", 200, 19 },
	{ "Web Content", 220, 120 },
	{ "kworker/u8:1", 29, 120, .kernel = true },
	{ "hog", 210, 89 },
	{ "mixer", 201, 39 },
	{ "logger", 230, 130 },
	{ "make", 240, 120 },
	{ "rcu_preempt", 15, 120, .kernel = true },
	{ "irq/24-adc", 77, 49, .kernel = true },
	{ "make", 301, 120, .mortal = true },
	{ "make", 302, 120, .mortal = true },
	{ "make", 303, 120, .mortal = true },
};

static bool can_wake_in_place(const struct sim_task *task)
{
	return task->on_rq && sim_can_wake(task);
}

/* Wake-ups of tasks that have not gone to sleep yet are made common. */
static void wake_any(struct sim_cpu *cpu)
{
	struct sim_task *task = sim_any_task(
		cpu, sim_one_in(cpu, 3) ? can_wake_in_place : sim_can_wake);

	if (task)
		sim_try_to_wake_up(cpu, task);
}

static void do_unrelated_work(struct sim_cpu *cpu)
{
	if (sim_one_in(cpu, 8))
		sim_trace(
			cpu, 0,
			"kfree: call_site=skb_release_data+0x139/0x1c0 ptr=00000000c0ffee00");
	if (sim_one_in(cpu, 12))
		sim_trace(cpu, 0, "ktime_get <-tick_sched_timer");
}

static u32 timer_of(const struct sim_task *task)
{
	return 0x4e320000 + task->tid;
}

static bool sleeps_on_timer(const struct sim_task *task)
{
	return task->call == CALL_NANOSLEEP && sim_can_wake(task);
}

static void hrtimer_interrupt(struct sim_cpu *cpu)
{
	struct sim_task *task = sim_any_task(cpu, sleeps_on_timer);
	u32 timer = task ? timer_of(task) : 0x72920000 + cpu->id;

	sim_trace(
		cpu, 0,
		"hrtimer_expire_entry: hrtimer=%016x function=%s now=%" PRId64,
		timer, task ? "hrtimer_wakeup" : "tick_nohz_handler",
		cpu->sim->us * NSEC_PER_USEC);
	if (task && sim_can_wake(task))
		sim_try_to_wake_up(cpu, task);
	else if (cpu->current->tid && cpu->current->prio >= NORMAL_PRIO)
		cpu->need_resched = true;
	sim_trace(cpu, 0, "hrtimer_expire_exit: hrtimer=%016x", timer);
}

static void take_vector(struct sim_cpu *cpu, const char *name, int vector,
			void (*handler)(struct sim_cpu *cpu))
{
	cpu->in_hardirq = true;
	sim_trace(cpu, 0, "%s_entry: vector=%d", name, vector);
	handler(cpu);
	cpu->ending = true;
	sim_trace(cpu, 0, "%s_exit: vector=%d", name, vector);
	cpu->in_hardirq = cpu->ending = false;
}

static void take_device_irq(struct sim_cpu *cpu)
{
	int irq = 24 + sim_below(cpu, 2);

	cpu->in_hardirq = true;
	sim_trace(cpu, 0, "irq_handler_entry: irq=%d name=%s", irq,
		  irq == 24 ? "adc" : "eth0");
	do_unrelated_work(cpu);
	if (sim_one_in(cpu, 2))
		wake_any(cpu);
	cpu->ending = true;
	sim_trace(cpu, 0, "irq_handler_exit: irq=%d ret=handled", irq);
	cpu->in_hardirq = cpu->ending = false;
}

static void take_hardirq(struct sim_cpu *cpu)
{
	if (sim_one_in(cpu, 2))
		take_vector(cpu, "local_timer", 236, hrtimer_interrupt);
	else
		take_device_irq(cpu);
}

static void do_softirq(struct sim_cpu *cpu)
{
	bool balances = sim_one_in(cpu, 2);
	const char *fields = balances ? "vec=7 [action=SCHED]" :
					"vec=3 [action=NET_RX]";

	cpu->in_softirq = true;
	sim_trace(cpu, 0, "softirq_entry: %s", fields);
	do_unrelated_work(cpu);
	if (sim_one_in(cpu, 4))
		take_hardirq(cpu);
	if (balances)
		sim_balance(cpu);
	else
		wake_any(cpu);
	cpu->ending = true;
	sim_trace(cpu, 0, "softirq_exit: %s", fields);
	cpu->in_softirq = cpu->ending = false;
}

static void enter_call(struct sim_cpu *cpu, int call)
{
	cpu->current->call = call;
	sim_trace(cpu, 0, "sys_enter: NR %d (1, 0, 0, 0, 0, 0)", call);
}

static void start_sleep(struct sim_cpu *cpu)
{
	s64 expires = cpu->sim->us * NSEC_PER_USEC;

	enter_call(cpu, CALL_NANOSLEEP);
	sim_trace(
		cpu, 1,
		"hrtimer_start: hrtimer=%016x function=hrtimer_wakeup expires=%" PRId64
		" softexpires=%" PRId64 " mode=ABS",
		timer_of(cpu->current), expires, expires);
	cpu->current->wait = 'S';
}

static bool is_unborn(const struct sim_task *task)
{
	return !task->alive && task != task->cpu->leaving;
}

static void fork_child(struct sim_cpu *cpu)
{
	struct sim_task *parent = cpu->current, *child;

	enter_call(cpu, CALL_CLONE);
	child = sim_any_task(cpu, is_unborn);
	if (!child)
		return;
	*child = (struct sim_task){ parent->comm,  child->tid,
				    parent->prio,  .mortal = true,
				    .alive = true, .call = CALL_CLONE,
				    .cpu = cpu };
	sim_trace(
		cpu, 0,
		"task_newtask: pid=%u comm=%s clone_flags=1200000 oom_score_adj=0",
		child->tid, child->comm);
	sim_trace(
		cpu, 0,
		"sched_process_fork: comm=%s pid=%u child_comm=%s child_pid=%u",
		parent->comm, parent->tid, child->comm, child->tid);
	sim_wake_up_new_task(cpu, child);
}

/* A task can still be preempted, and can sleep, after its exit event. */
static void start_exit(struct sim_cpu *cpu)
{
	struct sim_task *task = cpu->current;

	enter_call(cpu, CALL_EXIT);
	sim_trace(cpu, 0, "sched_process_exit: comm=%s pid=%u prio=%d",
		  task->comm, task->tid, task->prio);
	if (sim_one_in(cpu, 4))
		task->wait = 'D';
}

static void finish_exit(struct sim_cpu *cpu)
{
	wake_any(cpu);
	cpu->current->wait = "XZ"[sim_below(cpu, 2)];
	sim_schedule(cpu, false);
}

static void write_marker(struct sim_cpu *cpu)
{
	struct sim_task *task = cpu->current;

	enter_call(cpu, CALL_WRITE);
	task->in_span = !task->in_span;
	sim_trace(cpu, 0, "tracing_mark_write: %c|%u%s",
		  task->in_span ? 'B' : 'E', task->tid,
		  task->in_span ? "|frame" : "");
}

static void run_in_user_mode(struct sim_cpu *cpu)
{
	struct sim_task *task = cpu->current;

	switch (sim_below(cpu, 8)) {
	case 0:
		sim_trace(
			cpu, 0,
			"page_fault_user: address=0x7f59a5748353 ip=0x56045f877650 error_code=0x6");
		task->wait = sim_one_in(cpu, 4) ? 'D' : 0;
		break;
	case 1:
		write_marker(cpu);
		break;
	case 2:
		if (task->mortal)
			start_exit(cpu);
		else
			fork_child(cpu);
		break;
	case 3:
		enter_call(cpu, CALL_WRITE);
		wake_any(cpu);
		break;
	case 4:
	case 5:
		start_sleep(cpu);
		break;
	default:
		enter_call(cpu, CALL_FUTEX);
		task->wait = 'S';
	}
}

static void run_task(struct sim_cpu *cpu)
{
	struct sim_task *task = cpu->current;
	int call = task->call;

	do_unrelated_work(cpu);
	if (task->wait && sim_can_wake(task) && sim_one_in(cpu, 12)) {
		sim_try_to_wake_up(cpu, task);
	} else if (task->wait) {
		sim_schedule(cpu, false);
	} else if (task->kernel) {
		if (sim_one_in(cpu, 3))
			wake_any(cpu);
		task->wait = task->prio < NORMAL_PRIO ? 'S' : 'I';
	} else if (call == CALL_EXIT) {
		finish_exit(cpu);
	} else if (call) {
		task->call = 0;
		sim_trace(cpu, 0, "sys_exit: NR %d = 0", call);
	} else {
		run_in_user_mode(cpu);
	}
}

static void set_halted(struct sim_cpu *cpu, bool halted)
{
	if (cpu->halted == halted)
		return;
	cpu->halted = halted;
	sim_trace(cpu, halted, "cpu_idle: state=%u cpu_id=%d",
		  halted ? 1 : UINT32_MAX, cpu->id);
}

/* An idle CPU that polls needs no interrupt to finish a wake-up. */
static void finish_wakeups(struct sim_cpu *cpu)
{
	if (cpu->current->tid || sim_one_in(cpu, 2)) {
		take_vector(cpu, "call_function_single", 251, sim_ttwu_pending);
		return;
	}
	set_halted(cpu, false);
	sim_ttwu_pending(cpu);
}

/* On the way to user mode a task leaves as R, and inside the kernel as R+. */
static void reschedule(struct sim_cpu *cpu)
{
	const struct sim_task *task = cpu->current;

	if (sim_one_in(cpu, 4))
		take_vector(cpu, "reschedule", 253, do_unrelated_work);
	set_halted(cpu, false);
	sim_schedule(cpu, task->kernel || task->call || task->wait);
}

void sim_act(struct sim_cpu *cpu)
{
	if (cpu->acting)
		return;
	cpu->acting = true;
	if (sim_has_wake_list(cpu)) {
		finish_wakeups(cpu);
	} else if (sim_one_in(cpu, 8)) {
		take_hardirq(cpu);
		if (sim_one_in(cpu, 3))
			do_softirq(cpu);
	} else if (cpu->need_resched) {
		reschedule(cpu);
	} else if (cpu->current->tid) {
		run_task(cpu);
	} else {
		set_halted(cpu, true);
	}
	cpu->acting = false;
}

static void start_cpu(struct sim *sim, int id)
{
	struct sim_cpu *cpu = &sim->cpus[id];

	*cpu = (struct sim_cpu){ sim, id, .current = &cpu->idle };
	snprintf(cpu->idle_comm, sizeof(cpu->idle_comm), "swapper/%d", id);
	cpu->idle =
		(struct sim_task){ cpu->idle_comm, 0, NORMAL_PRIO, .cpu = cpu };
}

/* When the recording starts, a task may be running, ready or asleep. */
static void start_task(struct sim *sim, struct sim_task *task)
{
	struct sim_cpu *cpu = sim_any_cpu(sim->cpus);

	recording_slot(sim->recording, task->tid);
	task->cpu = cpu;
	task->alive = !task->mortal;
	task->on_rq = task->alive && sim_one_in(cpu, 3);
	if (task->on_rq && !cpu->current->tid)
		cpu->current = task;
	if (task->alive && !task->on_rq) {
		task->wait = 'S';
		task->call = task->kernel ? 0 : CALL_FUTEX;
	}
}

void sim_record(struct recording *recording, u64 seed, size_t lines)
{
	struct sim sim = { recording, { seed }, .us = 100000000 };

	sim.cpu_count = 2 + chaos_below(&sim.chaos, MOST_CPUS - 1);
	sim.least_gap_us = chaos_below(&sim.chaos, 4);
	for (u32 i = 0; i < sim.cpu_count; i++)
		start_cpu(&sim, i);
	memcpy(sim.tasks, first_tasks, sizeof(sim.tasks));
	for (int i = 0; i < SIM_TASKS; i++)
		start_task(&sim, &sim.tasks[i]);
	while (recording->lines.count < lines)
		sim_act(sim_any_cpu(sim.cpus));
}

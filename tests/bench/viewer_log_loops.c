// SPDX-License-Identifier: MIT
/*
 * Each CPU has a real-time loop at 1 kHz, above a load that sometimes lets it idle.
 * On CPU 0 a driver masks interrupts every 2 s.  On CPU 1 a higher thread preempts one
 * cycle in 5,000, at random.  On any CPU, one cycle in 50,000 takes page faults.
 */
#include <time.h>

#include "lib/base/times.h"
#include "tests/bench/viewer_log.h"

#define PERIOD_NS NSEC_PER_MSEC
#define WORK_NS (40 * NSEC_PER_USEC)
#define DELAY_NS (500 * NSEC_PER_USEC)
/* The load's longest step, with the pause before it, is shorter than this. */
#define LOAD_STEP_NS (200 * NSEC_PER_USEC)
#define X86_CLOCK_NANOSLEEP 230

static s64 release_ns(const struct cpu *cpu)
{
	return (s64)cpu->cycles * PERIOD_NS +
	       (100 + cpu->origin.cpu % 8 * 20) * NSEC_PER_USEC;
}

static void add_masking_stack(struct cpu *cpu, u32 loop)
{
	static const char frames[] =
		"_raw_spin_unlock_irqrestore+0x1d < card_poll+0x1c [card] < card_ioctl+0x40 [card] < __x64_sys_ioctl+0x90";
	struct rec_call_stack *stack =
		add_tail(cpu, EV_CALL_STACK, 500, frames, strlen(frames));

	stack->moment = MOMENT_LATE_TIMER;
	stack->mode = CODE_KERNEL;
	stack->target = loop;
	stack->delay_ns = cpu->ns - release_ns(cpu);
	stack->nr = -1;
	stack->abi = UNKNOWN_8;
	stack->address = UINT64_MAX;
}

static void fire_timer(struct cpu *cpu, u32 loop)
{
	bool is_masked = cpu->origin.cpu == 0 && cpu->cycles % 2000 == 1010;
	struct rec_timer *timer;

	if (is_masked && !cpu->tid)
		device_interrupt(cpu, 1000);
	cpu->ns = MAX(cpu->ns, release_ns(cpu) + (is_masked ? DELAY_NS : 0));
	interrupt(cpu, EV_TICK, TICK_LABEL, cpu->tid ? 1000 : 4000);
	timer = add(cpu, EV_TIMER, 500);
	timer->function = SLEEP_LABEL;
	timer->late_ns = cpu->ns - release_ns(cpu);
	if (is_masked)
		add_masking_stack(cpu, loop);
	wake_task(cpu, loop, NESTING_HARDIRQ);
	interrupt(cpu, EV_INTREXIT, TICK_LABEL, 1000);
}

static void preempt(struct cpu *cpu, u32 loop)
{
	interrupt(cpu, EV_INTRENTRY, DEVICE_LABEL, 5000);
	wake_task(cpu, RIVAL_TID, NESTING_HARDIRQ);
	interrupt(cpu, EV_INTREXIT, DEVICE_LABEL, 1000);
	switch_to(cpu, RIVAL_TID);
	cpu->ns += DELAY_NS;
	switch_to(cpu, loop);
}

static void take_faults(struct cpu *cpu)
{
	cpu->ns += DELAY_NS;
	((struct rec_fault_count *)add(cpu, EV_FAULT_COUNT, 500))->count = 200;
}

static void cycle(struct cpu *cpu)
{
	static const u64 args[3] = { CLOCK_MONOTONIC, TIMER_ABSTIME,
				     0x7ffd12345678 };
	u32 loop = FIRST_LOOP_TID + cpu->origin.cpu, preempted;
	struct rec_wait *wait;

	fire_timer(cpu, loop);
	preempted = cpu->tid;
	switch_to(cpu, loop);
	if (cpu->origin.cpu == 1 && !below(5000))
		preempt(cpu, loop);
	else if (!below(50000))
		take_faults(cpu);
	cpu->ns += WORK_NS;
	wait = add_tail(cpu, EV_WAIT, 10000, args, sizeof(args));
	wait->nr = X86_CLOCK_NANOSLEEP;
	wait->abi = ABI_X86_64;
	wait->allowed_cpus = 1;
	switch_to(cpu, preempted);
	cpu->cycles++;
}

static void load(struct cpu *cpu)
{
	u32 dice = below(10);

	cpu->ns += below(LOAD_STEP_NS * 3 / 4);
	if (cpu->ns >= cpu->next_tick_ns)
		tick(cpu);
	else if (!cpu->tid || dice < 2)
		device_interrupt(cpu, 1000);
	else if (dice < 4)
		switch_to(cpu, 0);
	else
		switch_to(cpu, wake(cpu, NESTING_TASK));
}

void loops_act(struct cpu *cpu)
{
	if (cpu->ns + LOAD_STEP_NS > release_ns(cpu))
		cycle(cpu);
	else
		load(cpu);
}

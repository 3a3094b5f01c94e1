// SPDX-License-Identifier: MIT
/* The simulator's kernel: its clock, interrupts and scheduler. */
#include "tests/unit/misses/simulation.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#define TICK_NS (4 * MS)
/* A run ends only where nothing is due for so long. */
#define QUIET_NS (40 * US)

#define for_each_thread(thread, sim)                           \
	for (struct simulated_thread *thread = (sim)->threads; \
	     thread < (sim)->threads + (sim)->thread_count; thread++)

void simulation_record(struct simulation *sim, int cpu, const char *format, ...)
{
	struct simulated_event *event = array_push(&sim->events);
	va_list args;

	*event = (struct simulated_event){ sim->ns, cpu,
					   sim->cpus[cpu].in_hardirq };
	for (int i = 0; i < sim->thread_count; i++) {
		const struct simulated_thread *thread = &sim->threads[i];
		bool running = sim->cpus[thread->spec.cpu].current == thread;

		event->runnable |= (thread->runnable || running) << i;
		event->running |= running << i;
	}
	va_start(args, format);
	vsnprintf(event->text, sizeof(event->text), format, args);
	va_end(args);
	sim->ns += draw_between(sim->chaos, 100, 400);
}

void simulation_record_timer(struct simulation *sim, int cpu, const char *tag,
			     int name, s64 due_ns)
{
	simulation_record(sim, cpu, "%s function=%d late_ns=%" PRId64, tag,
			  name, sim->ns - due_ns);
}

static int prio_of(const struct simulated_thread *thread)
{
	return thread ? thread->spec.prio : NORMAL_PRIO;
}

static bool outranks(const struct simulated_thread *thread,
		     const struct simulated_thread *other)
{
	return !other || thread->spec.prio < other->spec.prio;
}

void simulation_wake(struct simulation *sim, int cpu,
		     struct simulated_thread *thread, enum step_kind awaited)
{
	struct simulated_cpu *target = &sim->cpus[thread->spec.cpu];

	if (!thread->waiting || thread->awaited != awaited)
		return;
	simulation_record(sim, cpu,
			  "waking target=%u prio=%d target_cpu=%d by=%s",
			  thread->spec.tid, thread->spec.prio, target->id,
			  sim->cpus[cpu].in_hardirq ? "hardirq" : "task");
	thread->waiting = false;
	thread->runnable = true;
	if (target->id != cpu && outranks(thread, target->current))
		target->ipi_due_ns = MIN(target->ipi_due_ns, sim->ns);
}

static void switch_to(struct simulation *sim, struct simulated_cpu *cpu,
		      struct simulated_thread *next)
{
	struct simulated_thread *prev = cpu->current;

	if (prev)
		prev->work_left_ns = MAX(cpu->work_end_ns - sim->ns, 0);
	simulation_record(
		sim, cpu->id,
		"switch next=%u prev_state=%s prev_prio=%d next_prio=%d next_policy=%d",
		next ? next->spec.tid : 0,
		!prev	       ? "runnable" :
		prev->runnable ? "preempted" :
				 "sleeping",
		prio_of(prev), prio_of(next), prio_of(next) < NORMAL_PRIO);
	cpu->current = next;
	cpu->work_end_ns = next ? sim->ns + next->work_left_ns : NEVER;
}

static void schedule(struct simulation *sim, struct simulated_cpu *cpu)
{
	bool has_idle_states = sim->scenario->has_idle_states;
	struct simulated_thread *next = cpu->current;

	if (!next && has_idle_states)
		simulation_record(sim, cpu->id, "idle_exit");
	if (next && !next->runnable)
		next = NULL;
	for_each_thread(thread, sim)
		if (thread->runnable && thread->spec.cpu == cpu->id &&
		    outranks(thread, next))
			next = thread;
	if (next != cpu->current)
		switch_to(sim, cpu, next);
	if (!next && has_idle_states)
		simulation_record(sim, cpu->id, "idle_enter state=1");
}

static void enter_interrupt(struct simulation *sim, int cpu, int name)
{
	if (sim->scenario->shape == SHAPE_POLLER &&
	    sim->cpus[cpu].current == sim->threads)
		sim->gap_from_ns = sim->ns;
	simulation_record(sim, cpu, "%s name=%d",
			  name == NAME_LOCAL_TIMER ? "tick" : "intrentry",
			  name);
	sim->cpus[cpu].in_hardirq = true;
}

static void leave_interrupt(struct simulation *sim, int cpu, int name)
{
	simulation_record(sim, cpu, "intrexit name=%d", name);
	sim->cpus[cpu].in_hardirq = false;
}

static void fire_release_timer(struct simulation *sim,
			       struct simulated_thread *thread)
{
	const struct thread_spec *spec = &thread->spec;

	simulation_record_timer(
		sim, spec->cpu, "timer",
		spec->source == SOURCE_TIMERFD	   ? NAME_TIMERFD :
		spec->source == SOURCE_POSIX_TIMER ? NAME_POSIX_TIMER :
						     NAME_SLEEP_TIMER,
		thread->due_ns);
	workload_release(sim, thread, thread->due_ns);
	if (spec->source == SOURCE_POSIX_TIMER)
		simulation_record(
			sim, spec->cpu,
			"sigsend sig=%d target=%u result=queued by=hardirq",
			SIGALRM, spec->tid);
}

void simulation_timer_interrupt(struct simulation *sim, int cpu)
{
	s64 *tick_due_ns = &sim->cpus[cpu].tick_due_ns;

	enter_interrupt(sim, cpu, NAME_LOCAL_TIMER);
	if (*tick_due_ns <= sim->ns)
		simulation_record_timer(sim, cpu, "timer", NAME_TICK_TIMER,
					*tick_due_ns);
	while (*tick_due_ns <= sim->ns)
		*tick_due_ns += TICK_NS;
	for_each_thread(thread, sim) {
		if (thread->spec.cpu != cpu)
			continue;
		if (thread->due_ns <= sim->ns &&
		    thread->spec.source != SOURCE_DEVICE)
			fire_release_timer(sim, thread);
		if (thread->nap_due_ns <= sim->ns) {
			simulation_record_timer(sim, cpu, "timer",
						NAME_SLEEP_TIMER,
						thread->nap_due_ns);
			thread->nap_due_ns = NEVER;
			simulation_wake(sim, cpu, thread, STEP_NAP);
		}
	}
	leave_interrupt(sim, cpu, NAME_LOCAL_TIMER);
}

/* The kernel wakes an interrupt's thread after it has traced the handler's exit. */
static void device_interrupt(struct simulation *sim, int cpu)
{
	struct simulated_thread *first = sim->threads;
	s64 release_ns = sim->ns;

	enter_interrupt(sim, cpu, NAME_DEVICE);
	sim->ns += draw_between(sim->chaos, US, 2 * US);
	if (!first->spec.kernel)
		workload_release(sim, first, release_ns);
	simulation_record(sim, cpu, "intrexit name=%d", NAME_DEVICE);
	if (first->spec.kernel)
		workload_release(sim, first, release_ns);
	sim->cpus[cpu].in_hardirq = false;
}

static s64 device_due_ns(const struct simulation *sim, int cpu)
{
	const struct simulated_thread *first = sim->threads;

	return first->spec.source == SOURCE_DEVICE && first->spec.cpu == cpu ?
		       first->due_ns :
		       NEVER;
}

static s64 next_interrupt_ns(struct simulation *sim,
			     const struct simulated_cpu *cpu)
{
	s64 ns = MIN(cpu->tick_due_ns, cpu->ipi_due_ns);

	for_each_thread(thread, sim)
		if (thread->spec.cpu == cpu->id)
			ns = MIN(ns, MIN(thread->due_ns, thread->nap_due_ns));
	return cpu->masked ? NEVER : ns + cpu->latency_ns;
}

static void take_interrupt(struct simulation *sim, struct simulated_cpu *cpu)
{
	if (device_due_ns(sim, cpu->id) <= sim->ns) {
		device_interrupt(sim, cpu->id);
	} else if (cpu->ipi_due_ns <= sim->ns) {
		cpu->ipi_due_ns = NEVER;
		enter_interrupt(sim, cpu->id, NAME_RESCHEDULE);
		leave_interrupt(sim, cpu->id, NAME_RESCHEDULE);
	} else {
		simulation_timer_interrupt(sim, cpu->id);
	}
	cpu->latency_ns = draw_between(sim->chaos, US / 2, 2 * US);
}

static void end_pollers_gap(struct simulation *sim)
{
	*array_push(&sim->cycles) = (struct true_cycle){ sim->gap_from_ns,
							 sim->ns, sim->ns,
							 sim->ns };
	sim->gap_from_ns = 0;
}

static void act(struct simulation *sim, struct simulated_cpu *cpu)
{
	if (next_interrupt_ns(sim, cpu) <= sim->ns)
		take_interrupt(sim, cpu);
	else
		workload_step(sim, cpu->current);
	if (!cpu->masked)
		schedule(sim, cpu);
	if (sim->gap_from_ns && cpu->current == sim->threads)
		end_pollers_gap(sim);
}

static struct simulated_cpu *next_to_act(struct simulation *sim, s64 *when_ns)
{
	struct simulated_cpu *first = sim->cpus;

	*when_ns = NEVER;
	for (int i = 0; i < sim->scenario->cpu_count; i++) {
		struct simulated_cpu *cpu = &sim->cpus[i];
		s64 ns = MIN(next_interrupt_ns(sim, cpu), cpu->work_end_ns);

		if (ns < *when_ns) {
			*when_ns = ns;
			first = cpu;
		}
	}
	return first;
}

static bool is_between_cycles(struct simulation *sim)
{
	if (sim->scenario->shape == SHAPE_POLLER)
		return !sim->gap_from_ns;
	for_each_thread(thread, sim)
		if (!thread->waiting || thread->awaited != STEP_AWAIT_RELEASE)
			return false;
	return true;
}

static void boot(struct simulation *sim)
{
	s64 first_tick_ns = draw_between(sim->chaos, QUIET_NS, TICK_NS);

	for (int i = 0; i < MOST_CPUS; i++)
		sim->cpus[i] = (struct simulated_cpu){
			.id = i,
			.work_end_ns = NEVER,
			.tick_due_ns = first_tick_ns,
			.ipi_due_ns = NEVER,
			.latency_ns = US,
		};
	workload_create(sim);
}

void simulation_run(struct simulation *sim, const struct scenario *scenario,
		    struct chaos *chaos)
{
	struct simulated_cpu *cpu;
	s64 ns;

	*sim = (struct simulation){ scenario, chaos };
	boot(sim);
	for (;;) {
		cpu = next_to_act(sim, &ns);
		if ((int)sim->cycles.count >= scenario->cycles &&
		    ns - sim->ns > QUIET_NS && is_between_cycles(sim))
			break;
		sim->ns = MAX(sim->ns, ns);
		act(sim, cpu);
	}
	sim->ns += (ns - sim->ns) / 2;
}

void simulation_free(struct simulation *sim)
{
	for_each_thread(thread, sim)
		free(thread->jobs.at);
	free(sim->events.at);
	free(sim->cycles.at);
}

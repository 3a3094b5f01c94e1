// SPDX-License-Identifier: MIT
/* Tells who is behind a wake-up, from what its CPU did just before. */
#include "lib/cycles/sleeps.h"

#include <string.h>

/* A softirq that starts later than this after an interrupt is not its tail. */
#define INTERRUPT_TAIL_NS (100 * NSEC_PER_USEC)

enum timer_kind { TIMER_NEW, TIMER_OWN, TIMER_DEADLINE, TIMER_HOUSEKEEPING };

static struct timer_expiry *expiry_of(struct sleeps *sleeps,
				      struct waking_cpu *cpu,
				      const struct event *event)
{
	return &cpu->expiries[sleeps->nests ? event->nesting : 0];
}

/* The tick wakes tasks too, but none of them asked for it. */
static enum timer_kind timer_kind(struct sleeps *sleeps, u16 function)
{
	const char *name;

	while (sleeps->timer_kinds.count <= function)
		*array_push(&sleeps->timer_kinds) = TIMER_NEW;
	if (likely(sleeps->timer_kinds.at[function] != TIMER_NEW))
		return sleeps->timer_kinds.at[function];
	name = model_label(sleeps->model, function)->name ?: "";
	sleeps->timer_kinds.at[function] =
		!strcmp(name, "dl_task_timer") ? TIMER_DEADLINE :
		strstr(name, "tick") || strstr(name, "sched_") ?
						 TIMER_HOUSEKEEPING :
						 TIMER_OWN;
	return sleeps->timer_kinds.at[function];
}

void wakers_timer(struct sleeps *sleeps, struct waking_cpu *cpu,
		  const struct event *event)
{
	const struct rec_timer *timer = event->record.data;
	enum timer_kind kind = timer_kind(sleeps, timer->function);
	s64 due_ns = event->record.ns - MAX((s64)timer->late_ns, 0);
	u32 slack_ns = timer->slack_ns == UNKNOWN_32 ? 0 : timer->slack_ns;

	if (kind == TIMER_DEADLINE)
		cpu->deadline_due_ns = due_ns;
	*expiry_of(sleeps, cpu, event) =
		(struct timer_expiry){ kind == TIMER_OWN ? due_ns : NO_TIME,
				       event->task, NO_TASK, slack_ns,
				       timer->function };
}

/* The task whose progress a wake-up had to wait for, if there is one. */
static u32 task_behind(const struct sleeps *sleeps,
		       const struct waking_cpu *cpu, const struct event *event)
{
	const struct task *task;

	if (event->task == NO_TASK || event->nesting > NESTING_SOFTIRQ)
		return NO_TASK;
	task = model_task(sleeps->model, event->task);
	if (task->idle_cpu != NO_CPU)
		return NO_TASK;
	if (event->nesting == NESTING_TASK || task->kernel)
		return event->task;
	/* A packet for this machine is delivered while its sender waits. */
	return cpu->task_raised &&
			       model_label(sleeps->model, event->label)->level ==
				       LEVEL_NETWORK ?
		       event->task :
		       NO_TASK;
}

bool task_serves_interrupts(const struct model *model, u32 task)
{
	const char *name = model_task(model, task)->kernel ?
				   model_task_name(model, task, END_OF_TIME) :
				   NULL;

	return name && (!strncmp(name, "irq/", strlen("irq/")) ||
			!strncmp(name, "ksoftirqd/", strlen("ksoftirqd/")) ||
			!strncmp(name, "ktimers/", strlen("ktimers/")));
}

void wakers_identify(struct sleeps *sleeps, struct waking_cpu *cpu,
		     const struct event *event, struct sleep *sleep)
{
	struct timer_expiry *expiry = expiry_of(sleeps, cpu, event);

	sleep->woken_ns = event->record.ns;
	sleep->cpu = event->record.cpu;
	sleep->task = task_behind(sleeps, cpu, event);
	sleep->by = event->nesting ? BY_INTERRUPT : BY_TASK;
	sleep->label = event->label;
	/*
	 * Interrupt threads are woken after the exit, some as if by the
	 * interrupted task.
	 */
	if (cpu->left != NO_LABEL && event->label == NO_LABEL &&
	    (event->nesting ||
	     task_serves_interrupts(sleeps->model, event->other))) {
		sleep->task = NO_TASK;
		sleep->by = BY_INTERRUPT;
		sleep->label = cpu->left;
	}
	if (expiry->due_ns != NO_TIME && expiry->task == event->task &&
	    expiry->woken != event->other && event->nesting) {
		expiry->woken = event->other;
		sleep->by = BY_TIMER;
		sleep->due_ns = expiry->due_ns;
		sleep->slack_ns = expiry->slack_ns;
		sleep->label = expiry->function;
		/* No exit will say where the timer's function ends. */
		if (!sleeps->nests)
			expiry->due_ns = NO_TIME;
	}
	if (sleep->state == STATE_IO && sleep->disk.done_ns == NO_TIME &&
	    cpu->disk.done_ns > sleep->from_ns)
		sleep->disk = cpu->disk;
}

void wakers_interrupt(struct waking_cpu *cpu, const struct event *event)
{
	bool softirq = event->nesting == NESTING_SOFTIRQ;
	s64 ns = event->record.ns;

	cpu->expiries[event->nesting].due_ns = NO_TIME;
	if (event->record.id == EV_INTREXIT) {
		cpu->left = event->label;
		if (!softirq || !cpu->task_raised)
			cpu->interrupt_end_ns = ns;
	} else if (softirq) {
		cpu->task_raised = ns >
				   cpu->interrupt_end_ns + INTERRUPT_TAIL_NS;
	}
}

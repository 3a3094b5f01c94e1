// SPDX-License-Identifier: MIT
/* The stack of interrupts on a CPU. */
#include "lib/model/machine.h"

u8 label_nesting(const struct model *model, u16 label)
{
	u8 kind = label < model->labels.count ? model->labels.at[label].kind :
						UNKNOWN_8;

	if (kind == LABEL_SOFTIRQ)
		return NESTING_SOFTIRQ;
	return kind == LABEL_NMI ? NESTING_NMI : NESTING_HARDIRQ;
}

static void place_event(struct event *event,
			const struct open_interrupt *interrupt)
{
	event->track = interrupt->track;
	event->label = interrupt->label;
	event->nesting = interrupt->nesting;
}

/*
 * Hardirqs may nest, as on arm64, but no interrupt nests in itself or in a
 * higher kind.
 */
static bool can_hold(const struct open_interrupt *outer,
		     const struct open_interrupt *inner)
{
	if (outer->nesting != inner->nesting)
		return outer->nesting < inner->nesting;
	return outer->nesting == NESTING_HARDIRQ &&
	       outer->entered_ns != NO_TIME && outer->label != inner->label;
}

static struct open_interrupt
interrupt_of(struct replay *replay, const struct cpu_state *cpu, u16 label)
{
	return (struct open_interrupt){
		.entered_ns = replay->at.ns,
		.step = replay->at.steps,
		.track = track_for(replay, TRACK_IRQ, cpu_number(replay, cpu),
				   label),
		.label = label,
		.nesting = label_nesting(replay->model, label),
	};
}

static bool has_exited(const struct model *model, u16 label)
{
	return label < model->exited_labels.count &&
	       model->exited_labels.at[label];
}

static void note_exit(struct model *model, u16 label)
{
	while (model->exited_labels.count <= label)
		*array_push(&model->exited_labels) = false;
	model->exited_labels.at[label] = true;
}

/* Makes the CPU unknown from @step to now, unless that is no time at all. */
static void correct_cpu(struct replay *replay, const struct cpu_state *cpu,
			u64 step, enum contradiction kind)
{
	if (replay->tracks.at[cpu->track].since_ns == replay->at.ns)
		corrections_count(replay, kind);
	else
		corrections_add(replay,
				(struct correction){ .from_step = step,
						     .track = cpu->track,
						     .activity = ACT_INTERRUPT,
						     .kind = kind });
}

/* The innermost interrupt is over, and its exit was not seen. */
static void leave_unseen(struct replay *replay, struct cpu_state *cpu)
{
	const struct open_interrupt *inner = &cpu->interrupts[--cpu->depth];

	if (inner->entered_ns == NO_TIME)
		correct_cpu(replay, cpu, inner->step, NO_CONTRADICTION);
	else if (has_exited(replay->model, inner->label))
		correct_cpu(replay, cpu, inner->step, MISSED_EXIT);
	else
		corrections_count(replay, MISSED_EXIT);
}

void interrupts_leave_above(struct replay *replay, struct cpu_state *cpu,
			    u8 nesting)
{
	if (!cpu->depth || cpu->interrupts[cpu->depth - 1].nesting <= nesting)
		return;
	while (cpu->depth && cpu->interrupts[cpu->depth - 1].nesting > nesting)
		leave_unseen(replay, cpu);
	cpu_update_tracks(replay, cpu);
}

/* On PREEMPT_RT a softirq can be preempted, or block on a lock.  A hardirq cannot. */
void interrupts_leave_at_switch(struct replay *replay, struct cpu_state *cpu,
				struct task_state *task, u8 state)
{
	u8 nesting = state == STATE_SLEEPING ? NESTING_TASK : NESTING_SOFTIRQ;

	while (cpu->depth && cpu->interrupts[cpu->depth - 1].nesting > nesting)
		leave_unseen(replay, cpu);
	if (cpu->depth)
		task->softirq = cpu->interrupts[0];
}

/* Where a trace never has an interrupt's exit, the entry is only a moment. */
static bool is_endless(const struct replay *replay, u16 label)
{
	return replay->at.revised &&
	       replay->model->review.contradictions[MISSED_EXIT] &&
	       !has_exited(replay->model, label);
}

void replay_on_interrupt_entry(struct replay *replay, struct cpu_state *cpu,
			       u16 label)
{
	struct open_interrupt interrupt = interrupt_of(replay, cpu, label);

	place_event(&replay->step.event, &interrupt);
	if (unlikely(cpu->lost))
		return;
	/* The probe of this entry wrote that CONTEXT, on opening a chunk. */
	if (cpu->depth == 1 && cpu->interrupts[0].is_bare &&
	    cpu->interrupts[0].nesting == interrupt.nesting)
		cpu->depth = 0;
	cpu->interrupts[0].is_bare = false;
	while (cpu->depth &&
	       (cpu->depth == MAX_INTERRUPT_DEPTH ||
		!can_hold(&cpu->interrupts[cpu->depth - 1], &interrupt)))
		leave_unseen(replay, cpu);
	if (likely(!is_endless(replay, label)))
		cpu->interrupts[cpu->depth++] = interrupt;
	cpu_update_tracks(replay, cpu);
}

/* Few interrupts can be open as a CPU's records begin, and no hardirq at a switch. */
static bool may_precede_records(const struct cpu_state *cpu,
				const struct open_interrupt *interrupt)
{
	return cpu->unentered < MAX_INTERRUPT_DEPTH &&
	       (interrupt->nesting == NESTING_SOFTIRQ ||
		!cpu->last_switch_step ||
		cpu->task_step != cpu->last_switch_step);
}

static void exit_without_entry(struct replay *replay, struct cpu_state *cpu,
			       u16 label)
{
	struct open_interrupt interrupt = interrupt_of(replay, cpu, label);
	bool was_open = false;

	place_event(&replay->step.event, &interrupt);
	while (cpu->depth &&
	       !can_hold(&cpu->interrupts[cpu->depth - 1], &interrupt)) {
		if (cpu->interrupts[cpu->depth - 1].entered_ns != NO_TIME) {
			leave_unseen(replay, cpu);
		} else {
			cpu->depth--;
			was_open = true;
		}
	}
	was_open |= cpu->depth && cpu->interrupts[0].entered_ns == NO_TIME;
	if (was_open || cpu->lost || cpu->task == NO_TASK)
		return;
	if (may_precede_records(cpu, &interrupt)) {
		cpu->unentered++;
		correct_cpu(replay, cpu, cpu->task_step, NO_CONTRADICTION);
	} else if (replay->model->imported) {
		corrections_count(replay, MISSED_ENTRY);
	} else {
		correct_cpu(replay, cpu, cpu->task_step, MISSED_ENTRY);
	}
}

void replay_on_interrupt_exit(struct replay *replay, struct cpu_state *cpu,
			      u16 label)
{
	struct event *event = &replay->step.event;
	int at = cpu->depth - 1;

	if (unlikely(!has_exited(replay->model, label)))
		note_exit(replay->model, label);
	while (at >= 0 && cpu->interrupts[at].label != label)
		at--;
	if (likely(at >= 0 && cpu->interrupts[at].entered_ns != NO_TIME)) {
		place_event(event, &cpu->interrupts[at]);
		event->duration_ns =
			replay->at.ns - cpu->interrupts[at].entered_ns;
		while (unlikely(cpu->depth > at + 1))
			leave_unseen(replay, cpu);
		cpu->depth = at;
	} else {
		exit_without_entry(replay, cpu, label);
	}
	cpu_update_tracks(replay, cpu);
}

/* Some records carry their own nesting, which is known even without the intr class. */
void replay_take_nesting(struct replay *replay, struct cpu_state *cpu,
			 u8 nesting)
{
	struct event *event = &replay->step.event;

	if (likely(nesting == event->nesting) || nesting > NESTING_NMI)
		return;
	place_event(event, &(struct open_interrupt){ .track = NO_TRACK,
						     .label = NO_LABEL,
						     .nesting = nesting });
	if (!nesting && cpu->interrupts[0].entered_ns == NO_TIME)
		interrupts_leave_above(replay, cpu, NESTING_TASK);
}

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
		.track = track_for(replay, TRACK_IRQ, cpu_number(replay, cpu),
				   label),
		.label = label,
		.nesting = label_nesting(replay->model, label),
	};
}

void replay_on_interrupt_entry(struct replay *replay, struct cpu_state *cpu,
			       u16 label)
{
	struct open_interrupt interrupt = interrupt_of(replay, cpu, label);

	place_event(&replay->step.event, &interrupt);
	if (unlikely(cpu->lost))
		return;
	while (cpu->depth &&
	       (cpu->depth == MAX_INTERRUPT_DEPTH ||
		!can_hold(&cpu->interrupts[cpu->depth - 1], &interrupt)))
		cpu->depth--;
	cpu->interrupts[cpu->depth++] = interrupt;
	cpu_update_tracks(replay, cpu);
}

static void exit_without_entry(struct replay *replay, struct cpu_state *cpu,
			       u16 label)
{
	struct open_interrupt interrupt = interrupt_of(replay, cpu, label);

	place_event(&replay->step.event, &interrupt);
	while (cpu->depth &&
	       !can_hold(&cpu->interrupts[cpu->depth - 1], &interrupt))
		cpu->depth--;
}

void replay_on_interrupt_exit(struct replay *replay, struct cpu_state *cpu,
			      u16 label)
{
	struct event *event = &replay->step.event;
	int at = cpu->depth - 1;

	while (at >= 0 && cpu->interrupts[at].label != label)
		at--;
	if (likely(at >= 0 && cpu->interrupts[at].entered_ns != NO_TIME)) {
		place_event(event, &cpu->interrupts[at]);
		event->duration_ns =
			replay->at.ns - cpu->interrupts[at].entered_ns;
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
	if (!nesting && cpu->interrupts[0].entered_ns == NO_TIME) {
		cpu->depth = 0;
		cpu_update_tracks(replay, cpu);
	}
}

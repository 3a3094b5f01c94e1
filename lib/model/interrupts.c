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

static void place_event(struct event *event, const struct frame *frame)
{
	event->track = frame->track;
	event->label = frame->label;
	event->nesting = frame->nesting;
}

/* Hardirqs may nest, as on arm64, but nothing nests in itself or in a higher. */
static bool can_hold(const struct frame *outer, const struct frame *inner)
{
	if (outer->nesting != inner->nesting)
		return outer->nesting < inner->nesting;
	return outer->nesting == NESTING_HARDIRQ &&
	       outer->entered_ns != NO_TIME && outer->label != inner->label;
}

static struct frame frame_of(struct replay *replay, const struct cpu_state *cpu,
			     u16 label)
{
	return (struct frame){
		.entered_ns = replay->at.ns,
		.track = track_for(replay, TRACK_IRQ, cpu_number(replay, cpu),
				   label),
		.label = label,
		.nesting = label_nesting(replay->model, label),
	};
}

void on_interrupt_entry(struct replay *replay, struct cpu_state *cpu, u16 label)
{
	struct frame frame = frame_of(replay, cpu, label);

	place_event(&replay->step.event, &frame);
	if (unlikely(cpu->lost))
		return;
	while (cpu->depth && (cpu->depth == MAX_FRAMES_ON_CPU ||
			      !can_hold(&cpu->frames[cpu->depth - 1], &frame)))
		cpu->depth--;
	cpu->frames[cpu->depth++] = frame;
	cpu_show(replay, cpu);
}

static void exit_without_entry(struct replay *replay, struct cpu_state *cpu,
			       u16 label)
{
	struct frame frame = frame_of(replay, cpu, label);

	place_event(&replay->step.event, &frame);
	while (cpu->depth && !can_hold(&cpu->frames[cpu->depth - 1], &frame))
		cpu->depth--;
}

void on_interrupt_exit(struct replay *replay, struct cpu_state *cpu, u16 label)
{
	struct event *event = &replay->step.event;
	int at = cpu->depth - 1;

	while (at >= 0 && cpu->frames[at].label != label)
		at--;
	if (likely(at >= 0 && cpu->frames[at].entered_ns != NO_TIME)) {
		place_event(event, &cpu->frames[at]);
		event->duration_ns = replay->at.ns - cpu->frames[at].entered_ns;
		cpu->depth = at;
	} else {
		exit_without_entry(replay, cpu, label);
	}
	cpu_show(replay, cpu);
}

/* The event says what it came from, which holds without the intr class too. */
void take_nesting(struct replay *replay, struct cpu_state *cpu, u8 nesting)
{
	struct event *event = &replay->step.event;

	if (likely(nesting == event->nesting) || nesting > NESTING_NMI)
		return;
	place_event(event, &(struct frame){ .track = NO_TRACK,
					    .label = NO_LABEL,
					    .nesting = nesting });
	if (!nesting && cpu->frames[0].entered_ns == NO_TIME) {
		cpu->depth = 0;
		cpu_show(replay, cpu);
	}
}

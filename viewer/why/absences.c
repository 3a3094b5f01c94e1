// SPDX-License-Identifier: MIT
/*
 * A CPU that is present takes a timer's interrupt when that is due, unless the kernel
 * has masked it.  So any late timer is a witness, whichever thread it was set for.
 */
#include "viewer/why/phases.h"

/* A program's own events show that its CPU is present too.  Returns NULL if none is known. */
static struct cpu_presence *cpu_of_event(struct state_history *history,
					 const struct event *event)
{
	s64 number = event->record.cpu;

	if (origin_is_program(event->record.origin) && event->task != NO_TASK) {
		struct state state = replay_state(
			history->replay,
			model_task(history->model, event->task)->track);

		number = state.activity == ACT_RUNNING ? state.who : NO_CPU;
	} else if (event->record.origin != ORIGIN_CPU) {
		return NULL;
	}
	if (number < 0 || number >= CPU_SETSIZE)
		return NULL;
	return &cpu_history(history, number)->presence;
}

/* Only a stack makes more of a delay that the kernel's own paths may take. */
static bool has_suspect(const struct cpu_presence *cpu)
{
	s64 ns = interval_ns(cpu->suspect.time);

	return !cpu->is_masked && ns > 0 &&
	       (cpu->suspect.is_proven || ns > KERNEL_PATH_NS);
}

static void end_silence(struct state_history *history, struct cpu_presence *cpu,
			s64 ns)
{
	bool was_claimed = interval_ns(cpu->suspect.time) > 0;

	if (unlikely(has_suspect(cpu)))
		*history_push(history, &cpu->suspects) = cpu->suspect;
	cpu->suspect = (struct cpu_absence){};
	cpu->is_masked = false;
	cpu->earlier_silence = cpu->after_interrupt && !was_claimed ?
				       cpu->silence :
				       (struct interval){};
	cpu->silence = (struct interval){ cpu->seen_ns, ns };
}

static s64 time_after(struct interval silence, s64 ns)
{
	return silence.to_ns - MAX(silence.from_ns, ns);
}

/* Another interrupt that was pending as the CPU came back may have been taken first. */
static void take_late_timer(struct cpu_presence *cpu, const struct event *event,
			    s64 late_ns)
{
	s64 due_ns = event->record.ns - late_ns;
	struct interval silence = cpu->silence;

	if (time_after(cpu->earlier_silence, due_ns) >
	    time_after(silence, due_ns))
		silence = cpu->earlier_silence;
	if (time_after(silence, due_ns) <= interval_ns(cpu->suspect.time))
		return;
	due_ns = MAX(due_ns, silence.from_ns);
	cpu->suspect.time = (struct interval){ due_ns, silence.to_ns };
	cpu->suspect.lead_ns = due_ns - silence.from_ns;
	cpu->suspect.task = event->task;
	cpu->suspect.cpu = event->record.cpu;
}

static void take_timer(struct state_history *history, struct cpu_presence *cpu,
		       const struct event *event)
{
	const struct rec_timer *record = event->record.data;
	s64 ns = event->record.ns;

	if (event->nesting != NESTING_HARDIRQ)
		return;
	/* Where its interrupt is not recorded, the first timer stands for the entry. */
	if (event->label == NO_LABEL && ns - cpu->seen_ns > KERNEL_PATH_NS)
		end_silence(history, cpu, ns);
	if (record->late_ns > 0 && record->slack_ns != UNKNOWN_32)
		take_late_timer(cpu, event, record->late_ns - record->slack_ns);
}

/* A task that has a moment of the delay after a slow interrupt was not stalled. */
static void take_stack(struct cpu_presence *cpu, const struct event *event)
{
	const struct rec_call_stack *record = event->record.data;
	s64 delay_ns = (s64)record->delay_ns;

	if (record->moment != MOMENT_LATE_TIMER)
		return;
	if (delay_ns > 0)
		take_late_timer(cpu, event, delay_ns);
	cpu->is_masked = record->mode == CODE_KERNEL;
	cpu->suspect.is_proven = record->mode == CODE_USER &&
				 interval_ns(cpu->suspect.time) >
					 MIN(delay_ns / 2, KERNEL_PATH_NS);
}

static void take_counts(struct state_history *history, struct cpu_presence *cpu,
			const struct event *event)
{
	const struct rec_stolen *record = event->record.data;

	*history_push(history, &cpu->counts) = (struct stolen_count){
		event->record.ns, record->window_ns, (s64)record->steal_ns,
		record->smis == UNKNOWN_32 ? 0 : record->smis
	};
}

void absences_take(struct state_history *history, const struct event *event)
{
	struct cpu_presence *cpu = cpu_of_event(history, event);

	if (!cpu)
		return;
	switch (event->record.id) {
	case EV_TICK:
	case EV_INTRENTRY:
		end_silence(history, cpu, event->record.ns);
		break;
	case EV_TIMER:
		take_timer(history, cpu, event);
		break;
	case EV_CALL_STACK:
		take_stack(cpu, event);
		break;
	case EV_STOLEN:
		take_counts(history, cpu, event);
		break;
	default:
		break;
	}
	cpu->seen_ns = event->record.ns;
	cpu->after_interrupt = event->record.id == EV_INTREXIT;
}

static void add_counts(struct cpu_absence *absence,
		       const struct cpu_presence *cpu, s64 until_ns)
{
	struct interval time = absence->time;

	for (size_t i = state_history_find(cpu->counts.at, cpu->counts.count,
					   sizeof(*cpu->counts.at),
					   time.to_ns - 1);
	     i < cpu->counts.count && cpu->counts.at[i].from_ns <= until_ns;
	     i++) {
		const struct stolen_count *count = &cpu->counts.at[i];

		if (count->from_ns < time.to_ns ||
		    count->window_ns < (u64)(count->from_ns - time.from_ns))
			continue;
		absence->smis = absence->smis ?: count->smis;
		if (count->steal_ns > interval_ns(time) / 2)
			absence->steal_ns = absence->steal_ns ?:
								count->steal_ns;
	}
}

void absence_add_counts(struct cpu_absence *absence,
			struct state_history *history)
{
	const struct cpu_history *cpu =
		state_history_cpu(history, absence->cpu);

	if (cpu)
		add_counts(absence, &cpu->presence,
			   absence->time.to_ns + LOOK_AHEAD_NS);
}

/* An absence is taken from the slice in which it ends, or else from the last. */
static void add_if_confirmed(struct cpu_absences *found,
			     const struct cpu_presence *cpu,
			     struct cpu_absence absence, struct interval slice,
			     struct interval whole)
{
	s64 until_ns = slice.to_ns + LOOK_AHEAD_NS;

	if (absence.time.to_ns <= slice.from_ns ||
	    absence.time.from_ns >= whole.to_ns ||
	    absence.time.to_ns >
		    (slice.to_ns < whole.to_ns ? slice.to_ns : until_ns))
		return;
	add_counts(&absence, cpu, until_ns);
	if (absence.is_proven || absence_is_counted(&absence))
		*array_push(&found->all) = absence;
}

static void find_in_slice(struct cpu_absences *found,
			  const struct cpu_presence *cpu, struct interval slice,
			  struct interval whole)
{
	const struct cpu_absence *all = cpu->suspects.at;
	size_t count = cpu->suspects.count;

	for (size_t i = state_history_find(all, count, sizeof(*all),
					   slice.from_ns);
	     i < count && all[i].time.from_ns < whole.to_ns; i++)
		add_if_confirmed(found, cpu, all[i], slice, whole);
	if (has_suspect(cpu))
		add_if_confirmed(found, cpu, cpu->suspect, slice, whole);
}

void absences_find(struct cpu_absences *found, struct state_history *history,
		   struct interval time)
{
	time.to_ns = MIN(time.to_ns, model_end_ns(history->model));
	for (struct interval rest = time; interval_ns(rest) > 0;
	     rest.from_ns = history->slice.to_ns) {
		state_history_slice(history, rest);
		array_for_each(cpu, &history->cpus)
			find_in_slice(found, &cpu->presence, history->slice,
				      time);
	}
}

// SPDX-License-Identifier: MIT
/* When a deadline task was throttled, as its DEADLINE events say. */
#include "viewer/why/attribution.h"
#include "viewer/why/phases.h"

/* The module's limit for due_ns, which also keeps sums of these from overflowing. */
#define LONGEST_NS (1LL << 47)

static bool is_valid(const struct rec_deadline *record)
{
	return record->runtime_ns &&
	       record->runtime_ns <= record->deadline_ns &&
	       record->deadline_ns <= record->period_ns &&
	       record->period_ns <= LONGEST_NS &&
	       record->due_ns >= -LONGEST_NS && record->due_ns <= LONGEST_NS;
}

/*
 * The kernel refills the runtime when the period of the task's deadline ends.
 * A task that yields has asked to wait for one period's start.  If the refill
 * is later than that, the periods between repay an overrun.
 */
static struct interval throttled_time(const struct rec_deadline *record, s64 ns)
{
	s64 period = record->period_ns;
	s64 wait = record->due_ns - (s64)record->deadline_ns + period;
	s64 repaid;

	if (!record->throttled || wait <= 0)
		return (struct interval){ ns, ns };
	if (!record->yielded)
		return (struct interval){ ns, ns + wait };
	repaid =
		MAX(wait - period / CLOCK_DRIFT_SHARE - 1, 0) / period * period;
	return (struct interval){ ns + wait - repaid, ns + wait };
}

void deadline_take_event(struct state_history *history,
			 const struct event *event)
{
	const struct rec_deadline *record = event->record.data;
	struct task_history *own = own_history(history, event->task);
	s64 ns = event->record.ns;

	if (is_valid(record))
		*history_push(history, &own->deadlines) =
			(struct deadline_state){ ns, record->runtime_ns,
						 throttled_time(record, ns) };
}

const struct deadline_state *deadline_state_of(const struct attribution *attr,
					       u32 task,
					       const struct task_phase *phase)
{
	const struct task_history *own =
		state_history_task(attr->history, task);
	const struct deadline_state *state = own->deadlines.at;

	if (phase->prio != DEADLINE_PRIO || !own->deadlines.count)
		return NULL;
	state += state_history_find(state, own->deadlines.count, sizeof(*state),
				    phase->from_ns);
	return state->from_ns <= phase->from_ns ? state : NULL;
}

static void attribute_unthrottled(struct attribution *attr, u32 task,
				  const struct task_phase *phase,
				  struct interval piece)
{
	if (interval_ns(piece) > 0)
		attribute_cpu(attr, task, phase,
			      attribute_yield(attr, task, phase, piece));
}

/* While a deadline task is throttled, what its CPU does is beside the point. */
void attribute_ready(struct attribution *attr, u32 task,
		     const struct task_phase *phase, struct interval whole)
{
	const struct deadline_state *deadline =
		deadline_state_of(attr, task, phase);
	struct interval held = {};
	struct finding *finding;

	if (deadline)
		held = (struct interval){
			clamp_to(whole, deadline->throttled.from_ns),
			clamp_to(whole, deadline->throttled.to_ns)
		};
	if (!interval_ns(held)) {
		attribute_unthrottled(attr, task, phase, whole);
		return;
	}
	attribute_unthrottled(attr, task, phase,
			      (struct interval){ whole.from_ns, held.from_ns });
	finding = attribution_push(attr, REASON_DEADLINE_BUDGET, task);
	finding->is.id = deadline->runtime_ns;
	finding->began_ns = deadline->throttled.from_ns;
	finding->cpu = phase->cpu;
	finding->inferred = false;
	attribution_end(attr, held);
	attribute_unthrottled(attr, task, phase,
			      (struct interval){ held.to_ns, whole.to_ns });
}

// SPDX-License-Identifier: MIT
/* Records each task's phases in a state history. */
#include <signal.h>

#include "viewer/why/phases.h"

const struct task_phase task_phase_absent = { .handler = NO_INDEX,
					      .sleep = NO_INDEX,
					      .spin = NO_INDEX,
					      .call = UNKNOWN_32,
					      .cpu = NO_CPU };

void task_phases_begin(struct task_history *own)
{
	*array_push(&own->phases) = task_phase_absent;
	own->wakeable_ns = END_OF_TIME;
}

struct task_history *task_phases_open(struct state_history *history, u32 task)
{
	struct task_history *own;

	while (history->tasks.count <= task)
		*array_push(&history->tasks) = NULL;
	own = history->tasks.at[task];
	if (!own) {
		own = history->tasks.at[task] =
			new_zeroed(struct task_history, 1);
		task_phases_begin(own);
		history->added_bytes +=
			sizeof(*own) +
			own->phases.capacity * sizeof(task_phase_absent);
	}
	own->is_listed = true;
	*array_push(&history->changed_tasks) = task;
	return own;
}

static inline struct task_phase *task_phase_at(struct state_history *history,
					       u32 task, s64 ns)
{
	struct task_history *own = own_history(history, task);

	return phase_at(history, &own->phases, ns);
}

/*
 * libfrs holds an activity in SIGURG's handler, which is no delay of the
 * program's making.
 */
static bool is_hold(const struct state_history *history, u32 task, s64 signal)
{
	return signal == SIGURG && replay_is_in_frames(history->replay, task);
}

enum handler_end task_phases_handler_end(const struct replay *replay,
					 const struct change *change)
{
	u8 id = replay_step(replay)->event.record.id;

	/* Where no event marks a return, the call of sigreturn does. */
	return change->activity == ACT_NONE &&
			       (id == EV_SIGRETURN || id == EV_SYSCALL_BEGIN) ?
		       HANDLER_RETURNED :
		       HANDLER_END_UNKNOWN;
}

static void enter_handler(struct state_history *history, u32 task,
			  struct task_phase *phase, const struct change *change)
{
	struct task_history *own = history->tasks.at[task];

	if (phase->handler != NO_INDEX)
		own->handlers.at[phase->handler].end =
			task_phases_handler_end(history->replay, change);
	phase->handler = NO_INDEX;
	if (change->activity != ACT_RUNNING ||
	    is_hold(history, task, change->who))
		return;
	phase->handler = own->handlers.count;
	*history_push(history, &own->handlers) =
		(struct signal_handler){ change->ns, NO_CODE, NO_TASK,
					 change->who };
}

void task_phases_take_state(struct state_history *history, u32 task,
			    const struct change *change)
{
	struct task_history *own = own_history(history, task);
	struct task_phase *phase = phase_at(history, &own->phases, change->ns);

	phase->activity = change->activity;
	phase->cpu = (s16)change->who;
	if (change->activity == ACT_UNKNOWN)
		phase->sleep = NO_INDEX;
	if (change->activity == ACT_UNKNOWN || change->activity == ACT_BLOCKED)
		phase->spin = NO_INDEX;
	if (!may_be_woken(change->activity))
		limit_wake(own, change->ns + CLOCK_SKEW_NS);
	else if (phase->sleep == NO_INDEX && change->activity != ACT_READY)
		own->wakeable_ns = END_OF_TIME;
	take_priority(history, task, &phase->prio, &phase->policy);
}

void task_phases_take_lane(struct state_history *history,
			   const struct track *track,
			   const struct change *change)
{
	static const u8 stalls[] = { [TRACK_FAULT] = STALL_FAULT,
				     [TRACK_RECLAIM] = STALL_RECLAIM,
				     [TRACK_COMPACT] = STALL_COMPACT,
				     [TRACK_LOCK] = STALL_LOCK };
	struct task_phase *phase =
		task_phase_at(history, track->id, change->ns);
	bool in_use = change->activity == ACT_RUNNING;

	if (track->kind == TRACK_SYSCALL)
		phase->call = in_use ? change->who : UNKNOWN_32;
	else if (track->kind == TRACK_HANDLER)
		enter_handler(history, track->id, phase, change);
	else if (in_use)
		phase->stalls |= stalls[track->kind];
	else
		phase->stalls &= ~stalls[track->kind];
	if (track->kind == TRACK_FAULT)
		phase->fault =
			(struct page_fault){ change->ns, change->who, NO_CODE };
}

void task_phases_take_sleep(struct state_history *history, u32 task, s64 ns)
{
	struct task_history *own = own_history(history, task);

	phase_at(history, &own->phases, ns)->sleep = own->sleeps.count;
	own->wakeable_ns = END_OF_TIME;
	*history_push(history, &own->sleeps) =
		(struct kept_sleep){ sleeps_of(history->sleeps, task)->sleep };
}

/* The task may have been asleep since before the replay began. */
static void add_unseen_sleep(struct task_history *own,
			     const struct sleep *sleep)
{
	struct task_phase *phase = last_of(&own->phases);
	u32 number = own->sleeps.count;

	*array_push(&own->sleeps) = (struct kept_sleep){ *sleep };
	phase->sleep = number;
	while (sleep->from_ns == NO_TIME && phase->activity != ACT_UNKNOWN &&
	       phase > own->phases.at && phase[-1].sleep == NO_INDEX &&
	       phase[-1].activity != ACT_UNKNOWN &&
	       may_be_woken(phase[-1].activity))
		(--phase)->sleep = number;
}

/* @sleep has been woken.  It is ignored unless it is the task's last, and unwoken. */
void task_phases_set_sleep(struct task_history *own, const struct sleep *sleep)
{
	u32 number = last_of(&own->phases)->sleep;

	if (sleep->state == STATE_RUNNABLE)
		return;
	if (number == NO_INDEX)
		add_unseen_sleep(own, sleep);
	else if (own->sleeps.at[number].sleep.by == BY_NOTHING_YET &&
		 own->sleeps.at[number].sleep.from_ns == sleep->from_ns)
		own->sleeps.at[number].sleep = *sleep;
}

void task_phases_take_wake(struct state_history *history, u32 task, s64 ns)
{
	const struct sleep *sleep = &sleeps_of(history->sleeps, task)->sleep;
	struct task_history *own = own_history(history, task);
	struct kept_sleep *kept;

	if (ns <= own->wakeable_ns)
		task_phases_set_sleep(own, sleep);
	if (likely(!sleep->signal) || last_of(&own->phases)->sleep == NO_INDEX)
		return;
	kept = last_of(&own->sleeps);
	if (kept->sleep.woken_ns == sleep->woken_ns &&
	    kept->sleep.from_ns == sleep->from_ns) {
		kept->sleep.signal = sleep->signal;
		kept->signal_ns = ns;
	}
}

static void end_spin(struct state_history *history, u32 task, s64 ns)
{
	if (last_of(&own_history(history, task)->phases)->spin != NO_INDEX)
		task_phase_at(history, task, ns)->spin = NO_INDEX;
}

void task_phases_take_waking(struct state_history *history,
			     const struct event *event)
{
	end_spin(history, event->other, event->record.ns);
}

/* A PI lock's waiter does not sleep while the holder runs on another CPU. */
static void follow_spin(struct state_history *history,
			const struct event *event)
{
	struct task_history *holder = own_history(history, event->other);
	s64 ns = event->record.ns;
	const struct sleeper *waiter;
	struct task_history *own;

	if (holder->donor)
		end_spin(history, holder->donor - 1, ns);
	holder->donor = 0;
	if (event->task == NO_TASK)
		return;
	waiter = sleeps_of(history->sleeps, event->task);
	if (waiter->boosted != event->other ||
	    !replay_has_cpu(history->replay, event->other) ||
	    ((const struct rec_boost *)event->record.data)->donor !=
		    event->record.tid)
		return;
	holder->donor = event->task + 1;
	own = own_history(history, event->task);
	phase_at(history, &own->phases, ns)->spin = own->spins.count;
	sleep_init(history_push(history, &own->spins), waiter, ns,
		   STATE_RUNNABLE);
}

void task_phases_take_boost(struct state_history *history,
			    const struct event *event)
{
	struct task_phase *phase;
	struct cpu_phase *cpu_phase;

	follow_spin(history, event);
	phase = task_phase_at(history, event->other, event->record.ns);

	take_priority(history, event->other, &phase->prio, &phase->policy);
	if (phase->activity != ACT_RUNNING && phase->activity != ACT_INTERRUPT)
		return;
	cpu_phase = cpu_phase_at(history, phase->cpu, event->record.ns);
	cpu_phase->prio = phase->prio;
}

static u64 signal_key(const struct state_history *history, u32 task, u8 signal)
{
	return (u64)model_task(history->model, task)->pid << 8 | signal;
}

void task_phases_take_send(struct state_history *history,
			   const struct event *event)
{
	const struct rec_sigsend *send = event->record.data;
	u64 key = signal_key(history, event->other, send->sig);
	u32 number = map_get(&history->signal_numbers, key);

	if (number == MAP_NONE) {
		number = history->signals.count;
		map_put(&history->signal_numbers, key, number);
		history_push(history, &history->signals);
	}
	history->signals.at[number] =
		(struct sent_signal){ key, event->other,
				      event->nesting ? NO_TASK : event->task };
}

void task_phases_take_signal(struct state_history *history,
			     const struct event *event)
{
	const struct rec_sigrecv *signal = event->record.data;
	struct task_history *own = own_history(history, event->task);
	struct signal_handler *handler;
	u32 sent;

	if (last_of(&own->phases)->handler == NO_INDEX)
		return;
	handler = last_of(&own->handlers);
	if (handler->from_ns != event->record.ns)
		return;
	sent = map_get(&history->signal_numbers,
		       signal_key(history, event->task, signal->sig));
	handler->code = signal->handler;
	handler->sender = sent == MAP_NONE ? NO_TASK :
					     history->signals.at[sent].sender;
}

/* An interrupt takes a sample, so the sample is of the moment before that interrupt. */
void task_phases_take_sample(struct state_history *history,
			     const struct event *event)
{
	const struct rec_sample_user *record = event->record.data;
	struct task_history *own = own_history(history, event->task);
	const struct task_phase *phase = last_of(&own->phases);
	struct code_sample sample = { event->record.ns, record->address,
				      event->record.id == EV_SAMPLE_KERNEL };

	if (phase->activity == ACT_INTERRUPT) {
		struct cpu_history *cpu = cpu_history(history, phase->cpu);

		if (last_of(&cpu->phases)->from_ns > phase->from_ns)
			return;
		sample.from_ns = phase->from_ns - 1;
		note_revision(history, sample.from_ns, event->record.ns);
	}
	*history_push(history, &own->samples) = sample;
}

/* With no event for its end, a fault lasts until the task's next. */
static void begin_endless_fault(struct state_history *history,
				const struct event *event)
{
	const struct rec_fault *fault = event->record.data;
	s64 ns = event->record.ns;
	struct task_phase *phase = task_phase_at(history, event->task, ns);
	bool repeats = phase->stalls & STALL_FAULT &&
		       phase->fault.from_ns == ns;

	phase->stalls |= STALL_FAULT;
	phase->fault =
		(struct page_fault){ ns, fault->address, fault->code,
				     repeats ? phase->fault.repeats + 1 : 0 };
}

void task_phases_take_fault(struct state_history *history,
			    const struct event *event)
{
	const struct rec_fault *fault = event->record.data;
	struct task_history *own = own_history(history, event->task);

	if (history->faults_are_endless)
		begin_endless_fault(history, event);
	else
		last_of(&own->phases)->fault.code = fault->code;
}

// SPDX-License-Identifier: MIT
#include "lib/cycles/sleeps.h"

#include <linux/futex.h>
#include <string.h>

#include "lib/log/call_stack.h"

void sleeps_init(struct sleeps *sleeps, const struct model *model,
		 const struct replay *replay)
{
	*sleeps = (struct sleeps){
		model,
		replay,
		.has_corrections = model_get_review(model)->revises,
		.has_late_wakings =
			log_fact(model_log(model), "late_wakings") &&
			CPU_COUNT(model_cpus(model)) > 1,
	};
}

void sleeps_free(struct sleeps *sleeps)
{
	array_for_each(cpu, &sleeps->cpus)
		free(cpu->turns.at);
	for (size_t i = 0; i < RECENT_FREEZES; i++)
		free(sleeps->freezes[i].path);
	free(sleeps->tasks.at);
	free(sleeps->cpus.at);
	free(sleeps->timer_kinds.at);
}

void sleeps_grow(struct sleeps *sleeps, u32 task)
{
	while (sleeps->tasks.count <= task)
		*array_push(&sleeps->tasks) =
			(struct sleeper){ sleep_unseen, .call = UNKNOWN_32,
					  .boosted = NO_TASK,
					  .disturber = NO_TASK };
}

static struct waking_cpu *cpu_of(struct sleeps *sleeps, int number)
{
	while (unlikely(sleeps->cpus.count <= number)) {
		struct waking_cpu *cpu = array_push(&sleeps->cpus);

		*cpu = (struct waking_cpu){ .disk.done_ns = NO_TIME,
					    .last_hard.label = NO_LABEL,
					    .raiser.label = NO_LABEL,
					    .woken = NO_TASK,
					    .left = NO_LABEL };
		for (size_t i = 0; i < ARRAY_SIZE(cpu->expiries); i++)
			cpu->expiries[i].due_ns = NO_TIME;
	}
	return &sleeps->cpus.at[number];
}

s64 sleeps_ready_since(struct sleeps *sleeps, const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct waking_cpu *cpu = cpu_of(sleeps, event->record.cpu);

	unseen_wakeups_take_switch(cpu, event);
	return unseen_wakeups_earliest(cpu, record->next_prio, 0);
}

static void take_call(struct sleeper *sleeper, u32 call, const void *args,
		      size_t size)
{
	sleeper->call = call;
	sleeper->args[0] = sleeper->args[1] = 0;
	sleeper->args[2] = NO_ARG;
	if (likely(size == 2 * sizeof(u64)))
		memcpy(sleeper->args, args, 2 * sizeof(u64));
	else
		memcpy(sleeper->args, args, MIN(size, sizeof(sleeper->args)));
}

void sleep_init(struct sleep *sleep, const struct sleeper *sleeper, s64 ns,
		u8 state)
{
	*sleep = sleep_unseen;
	sleep->from_ns = ns;
	sleep->state = state;
	sleep->call = call_classify(sleeper->call, sleeper->args);
	sleep->allowed_cpus = sleeper->allowed_cpus;
	sleep->boosted = sleeper->boosted;
	sleep->boosted_from = sleeper->boosted_from;
	sleep->boosted_to = sleeper->boosted_to;
}

static void begin_sleep(struct sleeper *sleeper, s64 ns, u8 state)
{
	sleep_init(&sleeper->sleep, sleeper, ns, state);
	sleeper->boosted = NO_TASK;
}

static struct state state_of(const struct sleeps *sleeps, u32 task)
{
	return replay_state(sleeps->replay,
			    model_task(sleeps->model, task)->track);
}

static bool in_kernel_lock(const struct sleeps *sleeps, u32 task)
{
	u32 track = model_find_track(sleeps->model, TRACK_LOCK, task, 0);

	return replay_state(sleeps->replay, track).activity == ACT_RUNNING;
}

/* A futex that counts, as a barrier's does, passes once through a mutex's value. */
static void tell_counter_from_mutex(struct sleeps *sleeps,
				    struct sleeper *sleeper)
{
	struct call *call = &sleeper->sleep.call;
	u64 *known = &sleeps->counters[call->object % RECENT_COUNTERS];

	if (call->kind == CALL_MUTEX && call->object && *known == call->object)
		call->kind = CALL_FUTEX;
	else if (call->kind == CALL_FUTEX &&
		 (sleeper->args[1] & FUTEX_CMD_MASK) == FUTEX_WAIT)
		*known = call->object;
}

/* A wait for a kernel lock may come between any two steps of a freeze or a thaw. */
static void leave_last_sleep(struct sleeps *sleeps, struct sleeper *sleeper,
			     s64 ns, u8 state)
{
	if (sleeper->sleep.state == STATE_SLEEPING)
		freezes_leave_sleep(sleeps, sleeper);
	if (state != STATE_SLEEPING)
		return;
	sleeper->earlier_sleep_ns = sleeper->last_sleep_ns;
	sleeper->last_sleep_ns = ns;
	sleeper->freeze = 0;
}

/* Returns whether the task sleeps.  A deadline task's yield is its periodic sleep. */
static bool switch_out(struct sleeps *sleeps, const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct sleeper *sleeper = sleeps_of(sleeps, event->task);
	u8 state = record->prev_state;

	if (state == STATE_RUNNABLE || state == STATE_PREEMPTED)
		sleeper->asleep =
			record->prev_prio == DEADLINE_PRIO &&
			call_classify(sleeper->call, sleeper->args).kind ==
				CALL_YIELD;
	else
		sleeper->asleep =
			state_may_be_asleep(state_of(sleeps, event->task));
	sleeper->waking &= !sleeper->asleep;
	if (sleeper->asleep)
		leave_last_sleep(sleeps, sleeper, event->record.ns, state);
	if (sleeper->asleep)
		begin_sleep(sleeper, event->record.ns,
			    state == STATE_RUNNABLE ? STATE_SLEEPING : state);
	if (sleeper->asleep)
		tell_counter_from_mutex(sleeps, sleeper);
	if (sleeper->asleep && state == STATE_BLOCKED)
		sleeper->sleep.kernel_lock =
			in_kernel_lock(sleeps, event->task);
	if (!sleeper->saw_begin)
		sleeper->call = UNKNOWN_32;
	return sleeper->asleep;
}

static void wake_unseen(struct sleeps *sleeps, const struct event *event,
			s64 woken_ns)
{
	struct sleeper *sleeper = sleeps_of(sleeps, event->other);

	if (!sleeper->asleep)
		sleeper->sleep = sleep_unseen;
	sleeper->sleep.by = BY_UNSEEN;
	sleeper->sleep.woken_ns = woken_ns;
	sleeper->sleep.cpu = event->record.cpu;
	sleeper->asleep = false;
	sleeper->waking = true;
	sleeps->changes.woken = event->other;
}

/* The state that @event has ended for its other task; ACT_NONE if it ended none. */
static struct state ended_state(const struct sleeps *sleeps,
				const struct event *event)
{
	u32 track = model_task(sleeps->model, event->other)->track;

	array_for_each(change, &replay_step(sleeps->replay)->changes)
		if (change->track == track && change->ns == event->record.ns)
			return change->before;
	return (struct state){ .who = NO_WHO };
}

static void check_wakeup(struct sleeps *sleeps, struct waking_cpu *cpu,
			 const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct state before = ended_state(sleeps, event);

	/* With every correction made, only a skewed clock leaves a sleep unended. */
	if (!state_may_be_asleep(before) ||
	    (before.activity != ACT_UNKNOWN &&
	     !model_omits(sleeps->model, OMITS_CORRECTIONS)))
		return;
	wake_unseen(sleeps, event,
		    unseen_wakeups_earliest(cpu, record->next_prio,
					    before.since_ns));
	sleeps_of(sleeps, event->other)->sleep.time_unknown = true;
}

static void take_switch(struct sleeps *sleeps, struct waking_cpu *cpu,
			const struct event *event)
{
	struct sleeper *next;

	if (event->task != NO_TASK && switch_out(sleeps, event))
		sleeps->changes.slept = event->task;
	unseen_wakeups_take_switch(cpu, event);
	if (event->other == NO_TASK)
		return;
	if (unlikely(sleeps->has_corrections))
		check_wakeup(sleeps, cpu, event);
	next = sleeps_of(sleeps, event->other);
	if (unlikely(next->asleep) && next->sleep.call.kind == CALL_YIELD) {
		reservations_end_yield(sleeps, next, event);
		next->waking = true;
		sleeps->changes.woken = event->other;
	}
	if (unlikely(next->freeze))
		next->freezing_ns = event->record.ns;
	if (next->waking)
		sleeps->changes.resumed = event->other;
	next->unwoken_ns = next->asleep && !next->waking ? event->record.ns : 0;
	next->asleep = next->waking = false;
}

static void take_waking(struct sleeps *sleeps, struct waking_cpu *cpu,
			const struct event *event)
{
	struct sleeper *sleeper = sleeps_of(sleeps, event->other);
	bool running = false;

	if (unlikely(sleeper->unwoken_ns) && !sleeper->asleep &&
	    event->record.ns <= sleeper->unwoken_ns + CLOCK_SKEW_NS) {
		running = true;
		sleeper->unwoken_ns = 0;
	} else if (unlikely(!sleeper->asleep)) {
		struct state state = state_of(sleeps, event->other);

		running = state.activity == ACT_RUNNING ||
			  state.activity == ACT_INTERRUPT;
		if (running || (state.activity == ACT_READY &&
				state.since_ns < event->record.ns))
			begin_sleep(sleeper, event->record.ns, STATE_RUNNABLE);
		else
			sleeper->sleep = sleep_unseen;
	}
	wakers_identify(sleeps, cpu, event, &sleeper->sleep);
	if (sleeper->sleep.by == BY_TASK)
		freezes_take_wakeup(sleeps, sleeper);
	sleeper->asleep = false;
	sleeper->waking = !running;
	sleeps->changes.woken = event->other;
	sleeps->changes.resumed = running ? event->other : NO_TASK;
}

/* A signal is logged after the wake-up that it caused, perhaps of another thread. */
static void take_signal(struct sleeps *sleeps, u32 woken,
			const struct event *event)
{
	const struct rec_sigsend *record = event->record.data;

	if (woken == NO_TASK || event->other == NO_TASK ||
	    record->result == SEND_IGNORED ||
	    (woken != event->other &&
	     (!record->group ||
	      model_task(sleeps->model, woken)->pid !=
		      model_task(sleeps->model, event->other)->pid)))
		return;
	sleeps_of(sleeps, woken)->sleep.signal = record->sig;
	sleeps->changes.woken = woken;
}

static void take_boost(struct sleeps *sleeps, const struct event *event)
{
	const struct rec_boost *record = event->record.data;
	struct sleeper *waiter = sleeps_of(sleeps, event->task);

	/*
	 * The first task boosted holds the lock; later ones are further down a
	 * chain.
	 */
	if (record->donor != event->record.tid || waiter->boosted != NO_TASK ||
	    event->other == event->task)
		return;
	waiter->boosted = event->other;
	waiter->boosted_from = record->old_prio;
	waiter->boosted_to = record->new_prio;
}

static void take_disk(struct sleeps *sleeps, struct waking_cpu *cpu,
		      const struct event *event)
{
	const struct rec_disk_done *done = event->record.data;
	struct sleeper *asker;

	cpu->disk = (struct disk_wait){ event->record.ns, event->duration_ns,
					done->sector,	  done->bytes,
					done->device,	  done->direction };
	if (event->other == NO_TASK)
		return;
	asker = sleeps_of(sleeps, event->other);
	if (asker->asleep)
		asker->sleep.disk = cpu->disk;
}

/* A sleep until a time that is past ends as it begins. */
static void take_overdue(struct sleeps *sleeps, struct sleeper *sleeper,
			 const struct event *event)
{
	const struct rec_overdue *overdue = event->record.data;
	struct sleep *sleep = &sleeper->sleep;

	begin_sleep(sleeper, event->record.ns, STATE_RUNNABLE);
	sleep->by = BY_TIMER;
	sleep->woken_ns = event->record.ns;
	sleep->due_ns = event->record.ns - MAX((s64)overdue->late_ns, 0);
	sleep->label = overdue->function;
	sleep->by_interval_timer =
		wakers_is_interval_timer(sleeps, overdue->function);
	sleep->cpu = event->record.cpu;
	sleeps->changes.woken = sleeps->changes.resumed = event->task;
}

static void take_own_event(struct sleeps *sleeps, const struct event *event)
{
	const struct rec_syscall_begin *begin = event->record.data;
	const struct rec_wait *wait = event->record.data;
	struct sleeper *sleeper = sleeps_of(sleeps, event->task);

	if (event->record.id == EV_SYSCALL_BEGIN) {
		take_call(sleeper, event->who, begin->args, begin->args_size);
		sleeper->saw_begin =
			!model_omits(sleeps->model, OMITS_CALL_EXITS);
	} else if (event->record.id == EV_SYSCALL_END) {
		sleeper->call = UNKNOWN_32;
		sleeper->boosted = NO_TASK;
		sleeper->saw_begin = false;
		sleeper->freeze = 0;
	} else if (event->record.id == EV_WAIT) {
		take_call(sleeper, event->who, wait->args, wait->args_size);
		sleeper->allowed_cpus = wait->allowed_cpus;
	} else if (event->record.id == EV_BOOST) {
		take_boost(sleeps, event);
	} else if (event->record.id == EV_DEADLINE) {
		reservations_take(sleeper, event);
	} else if (event->record.id == EV_FREEZE) {
		freezes_take_event(sleeps, event);
	} else if (event->record.id == EV_OVERDUE && !event->nesting) {
		take_overdue(sleeps, sleeper, event);
	}
}

const struct sleep_changes *sleeps_take(struct sleeps *sleeps,
					const struct event *event)
{
	struct waking_cpu *cpu;
	u32 woken;

	if (event->record.origin != ORIGIN_CPU || event->record.cpu == NO_CPU ||
	    event->record.id == EV_FOREIGN ||
	    event->record.id == EV_CROSS_CALL ||
	    record_is_of_stack(event->record.id))
		return &no_sleep_changes;
	sleeps->changes = no_sleep_changes;
	cpu = cpu_of(sleeps, event->record.cpu);
	woken = cpu->woken;
	cpu->woken = NO_TASK;
	switch (event->record.id) {
	case EV_SWITCH:
		take_switch(sleeps, cpu, event);
		cpu->expiries[NESTING_TASK].due_ns = NO_TIME;
		cpu->interrupt_end_ns = 0;
		cpu->in_softirq = false;
		cpu->left = NO_LABEL;
		break;
	case EV_WAKING:
		if (event->other != NO_TASK && !wakers_is_self(cpu, event))
			take_waking(sleeps, cpu, event);
		cpu->woken = event->other;
		break;
	case EV_WOKEN:
		/* Its WAKING was filtered out, or was on an unrecorded CPU. */
		if (event->other != NO_TASK &&
		    activity_is_asleep(ended_state(sleeps, event).activity))
			wake_unseen(sleeps, event, event->record.ns);
		cpu->woken = woken;
		break;
	case EV_MIGRATE:
		cpu->woken = woken;
		break;
	case EV_SIGSEND:
		take_signal(sleeps, woken, event);
		break;
	case EV_TIMER:
		wakers_timer(sleeps, cpu, event);
		break;
	case EV_TICK:
	case EV_INTRENTRY:
	case EV_INTREXIT:
		sleeps->saw_tick |= event->record.id == EV_TICK;
		wakers_interrupt(cpu, event);
		break;
	case EV_DISK_DONE:
		take_disk(sleeps, cpu, event);
		break;
	default:
		cpu->left = NO_LABEL;
		if (event->task != NO_TASK)
			take_own_event(sleeps, event);
	}
	return &sleeps->changes;
}

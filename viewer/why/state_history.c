// SPDX-License-Identifier: MIT
#include <signal.h>

#include "viewer/why/cpu_phases.h"

/* The most phases in one slice, which is about 30 MB. */
#define SLICE_ITEMS 500000

void state_history_init(struct state_history *history,
			const struct cycle_scan *scan)
{
	struct model *model = cycle_scan_model(scan);

	*history = (struct state_history){
		scan, model,
		.faults_are_endless = log_fact(model_log(model), "unended")
	};
}

static void clear(struct state_history *history)
{
	array_for_each(task, &history->tasks) {
		free(task->phases.at);
		free(task->samples.at);
		*task = (struct task_history){ .long_sleep = task->long_sleep,
					       .long_handler =
						       task->long_handler };
	}
	array_for_each(cpu, &history->cpus) {
		free(cpu->phases.at);
		free(cpu->preempted.at);
		free(cpu->half_interrupts.at);
		cpu->half_interrupts = (typeof(cpu->half_interrupts)){};
		cpu->last_event_ns = cpu->timer_ns = 0;
		cpu->after_lone_entry = false;
		cpu->phases = (typeof(cpu->phases)){};
		cpu->preempted = (typeof(cpu->preempted)){};
	}
	history->sleeps.count = history->handlers.count = history->size = 0;
	map_free(&history->senders);
	sleeps_free(&history->sleep_states);
	replay_free(history->replay);
}

void state_history_free(struct state_history *history)
{
	clear(history);
	free(history->tasks.at);
	free(history->cpus.at);
	free(history->sleeps.at);
	free(history->handlers.at);
}

size_t state_history_find(const void *items, size_t count, size_t size, s64 ns)
{
	size_t at = 0;

	for (; count > 1; count -= count / 2)
		if (*(const s64 *)(items + (at + count / 2) * size) <= ns)
			at += count / 2;
	return at;
}

/*
 * libfrs holds an activity in SIGURG's handler, which is no delay of the
 * program's making.
 */
static bool is_hold(const struct state_history *history, u32 task, s64 signal)
{
	const struct loop *loop = cycle_scan_loop(history->scan, task);

	return signal == SIGURG && loop && loop->kind == CYCLE_BY_FRAME;
}

/* @change has ended a handler's time in its lane. */
static enum handler_end end_of_handler(const struct replay *replay,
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
	if (phase->handler != NO_INDEX)
		history->handlers.at[phase->handler].end =
			end_of_handler(history->replay, change);
	phase->handler = NO_INDEX;
	if (change->activity != ACT_RUNNING ||
	    is_hold(history, task, change->who))
		return;
	phase->handler = history->handlers.count;
	*array_push(&history->handlers) =
		(struct signal_handler){ change->ns, NO_CODE, NO_TASK,
					 change->who };
}

static void change_task(struct state_history *history,
			const struct track *track, const struct change *change)
{
	static const u8 stalls[] = { [TRACK_FAULT] = STALL_FAULT,
				     [TRACK_RECLAIM] = STALL_RECLAIM,
				     [TRACK_COMPACT] = STALL_COMPACT,
				     [TRACK_LOCK] = STALL_LOCK };
	struct task_phase *phase =
		task_phase_at(history, track->id, change->ns);
	bool in_use = change->activity == ACT_RUNNING;

	if (track->kind == TRACK_TASK) {
		phase->activity = change->activity;
		phase->cpu = (s16)change->who;
		if (change->activity == ACT_UNKNOWN)
			phase->sleep = NO_INDEX;
		if (change->activity == ACT_UNKNOWN ||
		    change->activity == ACT_BLOCKED)
			phase->spin = NO_INDEX;
		take_priority(history, track->id, &phase->prio, &phase->policy);
	} else if (track->kind == TRACK_SYSCALL) {
		phase->call = in_use ? change->who : UNKNOWN_32;
	} else if (track->kind == TRACK_HANDLER) {
		enter_handler(history, track->id, phase, change);
	} else if (in_use) {
		phase->stalls |= stalls[track->kind];
	} else {
		phase->stalls &= ~stalls[track->kind];
	}
	if (track->kind == TRACK_FAULT)
		phase->fault =
			(struct page_fault){ change->ns, change->who, NO_CODE };
}

static void take_change(struct state_history *history,
			const struct change *change)
{
	const struct track *track = model_track(history->model, change->track);

	if (track->kind == TRACK_CPU || track->kind == TRACK_IRQ)
		cpu_phases_take_change(history, track, change);
	else if (track_is_of_task(track->kind) && track->kind != TRACK_SPAN &&
		 track->kind != TRACK_COUNTER && !track->sub)
		change_task(history, track, change);
}

/* The scan has been through the log, so the model knows every task and track. */
static void start(struct state_history *history, s64 ns)
{
	const struct model *model = history->model;
	u32 cpus = 0;

	for (u32 track = 0; track < model_track_count(model); track++)
		if (model_track(model, track)->kind == TRACK_CPU)
			cpus = MAX(cpus, model_track(model, track)->id + 1);
	while (history->cpus.count < cpus)
		*array_push(&history->cpus) =
			(struct cpu_history){ .budget_asked_ns = NO_TIME };
	while (history->tasks.count < model_task_count(model))
		*array_push(&history->tasks) = (struct task_history){};
	array_for_each(task, &history->tasks)
		*array_push(&task->phases) =
			(struct task_phase){ .handler = NO_INDEX,
					     .sleep = NO_INDEX,
					     .spin = NO_INDEX,
					     .call = UNKNOWN_32,
					     .cpu = NO_CPU };
	array_for_each(cpu, &history->cpus)
		*array_push(&cpu->phases) =
			(struct cpu_phase){ .task = NO_TASK,
					    .passed_over = NO_TASK,
					    .label = NO_LABEL,
					    .activity = ACT_UNKNOWN };

	history->replay = cycle_scan_replay(history->scan, ns);
	sleeps_init(&history->sleep_states, model, history->replay);
	for (u32 track = 0; track < model_track_count(model); track++) {
		struct state state = replay_state(history->replay, track);

		if (state.activity != ACT_NONE)
			take_change(history,
				    &(struct change){ {},
						      state.since_ns,
						      state.who,
						      track,
						      state.activity });
	}
}

static void end_spin(struct state_history *history, u32 task, s64 ns)
{
	if (last_of(&history->tasks.at[task].phases)->spin != NO_INDEX)
		task_phase_at(history, task, ns)->spin = NO_INDEX;
}

/* A PI lock's waiter does not sleep while the holder runs on another CPU. */
static void follow_spin(struct state_history *history,
			const struct event *event)
{
	struct task_history *holder = &history->tasks.at[event->other];
	s64 ns = event->record.ns;
	const struct sleeper *waiter;

	if (holder->donor)
		end_spin(history, holder->donor - 1, ns);
	holder->donor = 0;
	if (event->task == NO_TASK)
		return;
	waiter = sleeps_of(&history->sleep_states, event->task);
	if (waiter->boosted != event->other ||
	    ((const struct rec_boost *)event->record.data)->donor !=
		    event->record.tid)
		return;
	holder->donor = event->task + 1;
	task_phase_at(history, event->task, ns)->spin = history->sleeps.count;
	sleep_init(array_push(&history->sleeps), waiter, ns, STATE_RUNNABLE);
}

static void take_boost(struct state_history *history, const struct event *event)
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

static u64 sender_key(const struct state_history *history, u32 task, u8 signal)
{
	return (u64)model_task(history->model, task)->pid << 8 | signal;
}

/* An interrupt takes a sample, so the sample is of the moment before that interrupt. */
static void take_sample(struct state_history *history,
			const struct event *event)
{
	const struct rec_sample_user *record = event->record.data;
	struct task_history *task = &history->tasks.at[event->task];
	const struct task_phase *phase = last_of(&task->phases);
	struct code_sample sample = { event->record.ns, record->address,
				      event->record.id == EV_SAMPLE_KERNEL };

	if (phase->activity == ACT_INTERRUPT) {
		const struct cpu_phase *cpu_phase =
			last_of(&history->cpus.at[phase->cpu].phases);

		if (cpu_phase->from_ns > phase->from_ns)
			return;
		sample.from_ns = phase->from_ns - 1;
	}
	*array_push(&task->samples) = sample;
	history->size++;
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

static void take_own_event(struct state_history *history,
			   const struct event *event)
{
	struct task_history *task = &history->tasks.at[event->task];
	const struct rec_sigrecv *signal = event->record.data;
	const struct rec_fault *fault = event->record.data;
	struct task_phase *phase = last_of(&task->phases);
	u8 id = event->record.id;

	if (id == EV_FAULT && history->faults_are_endless) {
		begin_endless_fault(history, event);
	} else if (id == EV_FAULT) {
		phase->fault.code = fault->code;
	} else if (id == EV_SIGRECV && phase->handler != NO_INDEX) {
		struct signal_handler *handler =
			&history->handlers.at[phase->handler];

		if (handler->from_ns != event->record.ns)
			return;
		handler->code = signal->handler;
		handler->sender =
			map_get(&history->senders,
				sender_key(history, event->task, signal->sig));
	} else if ((id == EV_SAMPLE_USER || id == EV_SAMPLE_KERNEL) &&
		   event->record.ns >= history->from_ns) {
		take_sample(history, event);
	}
}

static void take_event(struct state_history *history, const struct event *event)
{
	const struct rec_sigsend *send = event->record.data;
	bool of_cpu = event->record.origin == ORIGIN_CPU &&
		      event->record.cpu != NO_CPU;
	u8 id = event->record.id;

	if (of_cpu && model_omits(history->model, OMITS_INTERRUPT_HALVES))
		cpu_phases_take_half_interrupt(history, event);
	if (of_cpu &&
	    (id == EV_TICK || id == EV_INTRENTRY || id == EV_INTREXIT))
		cpu_phases_take_interrupt(history, event);
	else if (of_cpu && id == EV_TIMER && event->label == NO_LABEL)
		cpu_phases_take_bare_timer(history, event);
	else if (id == EV_MIGRATE && event->other != NO_TASK)
		cpu_phases_take_migration(history, event);
	else if (id == EV_BOOST && event->other != NO_TASK)
		take_boost(history, event);
	else if (id == EV_WAKING && event->other != NO_TASK)
		end_spin(history, event->other, event->record.ns);
	else if (id == EV_SIGSEND && event->other != NO_TASK)
		map_put(&history->senders,
			sender_key(history, event->other, send->sig),
			event->nesting ? NO_TASK : event->task);
	else if (event->task != NO_TASK)
		take_own_event(history, event);
}

static void keep_sleep(struct state_history *history, u32 task,
		       struct task_phase *phase, bool is_new)
{
	/* Before the slice only the last sleep matters, so one entry is used again. */
	if (phase->sleep == NO_INDEX ||
	    (is_new && phase->from_ns > history->from_ns)) {
		phase->sleep = history->sleeps.count;
		array_push(&history->sleeps);
		history->size += 2;
	}
	history->sleeps.at[phase->sleep] =
		sleeps_of(&history->sleep_states, task)->sleep;
}

/* @ns is within the slice, or is END_OF_TIME. */
static void take_wake(struct state_history *history, u32 task, s64 ns)
{
	const struct sleep *sleep =
		&sleeps_of(&history->sleep_states, task)->sleep;
	struct task_history *own = &history->tasks.at[task];
	struct task_phase *phase = last_of(&own->phases);

	if (sleep->state == STATE_RUNNABLE ||
	    (phase->sleep != NO_INDEX &&
	     history->sleeps.at[phase->sleep].from_ns != sleep->from_ns))
		return;
	keep_sleep(history, task, phase, false);
	/* It may have been asleep since before the replay began. */
	for (size_t i = own->phases.count;
	     sleep->from_ns == NO_TIME && i-- &&
	     own->phases.at[i].activity != ACT_UNKNOWN;)
		own->phases.at[i].sleep = phase->sleep;
}

static void take_step(struct state_history *history, const struct event *event)
{
	const struct sleep_changes *changes =
		event ? sleeps_take(&history->sleep_states, event) :
			&no_sleep_changes;
	const struct step *step = replay_step(history->replay);
	bool inside = event && event->record.ns <= history->to_ns;
	s64 ns = inside ? event->record.ns : END_OF_TIME;

	/* Past the slice, a live log can bring new tasks. */
	if (changes->woken < history->tasks.count)
		take_wake(history, changes->woken, ns);
	if (inside && event->record.id == EV_SWITCH &&
	    event->record.origin == ORIGIN_CPU && event->record.cpu != NO_CPU)
		cpu_phases_take_switch(history, event);
	array_for_each(change, &step->changes)
		if (change->ns <= history->to_ns)
			take_change(history, change);
	if (!inside)
		return;
	if (changes->slept != NO_TASK)
		keep_sleep(history, changes->slept,
			   task_phase_at(history, changes->slept, ns), true);
	take_event(history, event);
}

void state_history_load(struct state_history *history, s64 from_ns, s64 to_ns)
{
	const struct event *event;

	clear(history);
	history->from_ns = from_ns;
	history->to_ns = to_ns;
	start(history, from_ns - LOOK_BACK_NS);
	do {
		event = replay_next(history->replay);
		if (event && event->record.ns <= from_ns)
			history->size = 0;
		else if (event && history->size > SLICE_ITEMS)
			history->to_ns = MIN(history->to_ns, event->record.ns);
		take_step(history, event);
	} while (event && event->record.ns <= history->to_ns);
}

/* Reads on past the slice, until @task is woken or is lost sight of. */
static void await_wake(struct state_history *history, u32 task,
		       const struct task_phase *phase)
{
	u32 track = model_task(history->model, task)->track;
	const struct event *event = &replay_step(history->replay)->event;

	while (event &&
	       (phase->sleep == NO_INDEX ||
		history->sleeps.at[phase->sleep].by == BY_NOTHING_YET)) {
		struct state state = replay_state(history->replay, track);

		if (state.activity != ACT_READY &&
		    !state_may_be_asleep(state) &&
		    event->record.ns > state.since_ns + CLOCK_SKEW_NS)
			return;
		event = replay_next(history->replay);
		take_step(history, event);
	}
}

static enum handler_end read_to_end(const struct state_history *history,
				    u32 task, s64 from_ns)
{
	u32 track = model_find_track(history->model, TRACK_HANDLER, task, 0);
	struct replay *replay = cycle_scan_replay(history->scan, from_ns);
	enum handler_end end = HANDLER_OPEN;

	while (end == HANDLER_OPEN && replay_next(replay))
		array_for_each(change, &replay_step(replay)->changes)
			if (change->track == track && change->ns > from_ns &&
			    end == HANDLER_OPEN)
				end = end_of_handler(replay, change);
	replay_free(replay);
	return end == HANDLER_OPEN ? HANDLER_END_UNKNOWN : end;
}

const struct signal_handler *
state_history_handler(struct state_history *history, u32 task,
		      const struct task_phase *phase)
{
	struct signal_handler *last = &history->tasks.at[task].long_handler,
			      *handler;

	if (phase->handler == NO_INDEX)
		return NULL;
	handler = &history->handlers.at[phase->handler];
	if (handler->end == HANDLER_OPEN) {
		if (last->end == HANDLER_OPEN ||
		    last->from_ns != handler->from_ns) {
			*last = *handler;
			last->end =
				read_to_end(history, task, handler->from_ns);
		}
		handler->end = last->end;
	}
	return handler->end == HANDLER_RETURNED ? handler : NULL;
}

struct sleep state_history_sleep(struct state_history *history, u32 task,
				 const struct task_phase *phase)
{
	struct task_history *own = &history->tasks.at[task];
	struct sleep *last = &own->long_sleep;

	if (phase->sleep != NO_INDEX &&
	    history->sleeps.at[phase->sleep].by != BY_NOTHING_YET)
		return history->sleeps.at[phase->sleep];
	if (phase->from_ns <= history->from_ns &&
	    last->woken_ns > history->from_ns)
		return *last;
	if (phase == last_of(&own->phases))
		await_wake(history, task, phase);
	if (phase->sleep == NO_INDEX)
		return sleep_unseen;
	if (phase != last_of(&own->phases))
		return history->sleeps.at[phase->sleep];
	*last = history->sleeps.at[phase->sleep];
	return *last;
}

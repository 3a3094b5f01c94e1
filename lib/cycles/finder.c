// SPDX-License-Identifier: MIT
/* Gives each event, and each change of a thread's state, to the kinds of cycles. */
#include "lib/cycles/threads.h"
#include "lib/log/machine_facts.h"
#include "lib/log/facts.h"
#include "lib/model/frames.h"

/* The recorder has had the event for as long as it has logged the machine's settings. */
static bool records_freezes(const struct log *log)
{
	return !log_fact(log, "imported") && log_fact(log, FACT_CMDLINE);
}

struct cycle_finder *cycle_finder_new(const struct model *model,
				      const struct replay *replay,
				      const struct cycle_marks *marks,
				      cycle_fn *take_cycle, void *arg)
{
	struct cycle_finder *finder = new_zeroed(struct cycle_finder, 1);
	const struct log *log = model_log(model);

	*finder = (struct cycle_finder){
		model,
		replay,
		*marks,
		take_cycle,
		arg,
		.first_loss_ns = END_OF_TIME,
		.is_imported = log_fact(log, "imported"),
		.sees_past_sleeps = log_fact(log, FACT_PAST_TIMERS),
		.sees_freezes = records_freezes(log),
	};
	sleeps_init(&finder->sleeps, model, replay);
	return finder;
}

void cycle_finder_free(struct cycle_finder *finder)
{
	array_for_each(task, &finder->tasks)
		cycle_thread_free(task->thread);
	sleeps_free(&finder->sleeps);
	releases_free(&finder->releases);
	event_pairs_free(&finder->pairs);
	free(finder->tasks.at);
	free(finder->loops.at);
	free(finder->frame_members.at);
	free(finder->track_tasks.at);
	free(finder);
}

static bool takes_only_marks(const struct cycle_finder *finder)
{
	return finder->marks.span || finder->marks.begin;
}

static void stop_thread(struct cycle_thread *thread, enum wait_type type,
			s64 ns)
{
	if (takes_only_marks(thread->finder))
		return;
	thread_waits_stop(thread, type, ns);
	gap_cycles_stop(thread, type, ns);
}

static bool is_lost(enum activity activity, s64 who)
{
	return activity == ACT_UNKNOWN && who == NO_WHO;
}

static bool is_awake(enum activity activity)
{
	return activity == ACT_RUNNING || activity == ACT_READY ||
	       activity == ACT_INTERRUPT;
}

static void lose_thread(struct cycle_thread *thread, s64 ns)
{
	struct cycle_finder *finder = thread->finder;
	struct sleeper *sleeper;

	if (thread->seen_ns != NO_TIME) {
		finder->tasks.at[thread->task].losses++;
		stop_thread(thread, WAIT_LOST, ns);
	}
	thread->seen_ns = NO_TIME;
	thread->unboosted_prio = UNKNOWN_8;
	sleeper = sleeps_of(&finder->sleeps, thread->task);
	sleeper->asleep = sleeper->waking = false;
}

/*
 * Any wake-up since the log began would be in it.  Only where one may be missing do the
 * switches bound the time, since a lower task may have had preemption off.
 */
static s64 ready_since(struct cycle_finder *finder, const struct event *event)
{
	const struct rec_switch *turn = event->record.data;

	if (model_omits(finder->model,
			OMITS_WAKEUPS | OMITS_CPUS | OMITS_SWITCHES) ||
	    finder->last_loss_ns || turn->next_prio == DEADLINE_PRIO)
		return sleeps_ready_since(&finder->sleeps, event);
	return 0;
}

/*
 * A snapshot does not say in what state its threads begin.  One that is first seen
 * at a wake-up has slept since then, and one at a switch has been ready.
 */
static void sight_thread(struct cycle_thread *thread,
			 const struct change *change)
{
	struct cycle_finder *finder = thread->finder;
	const struct event *event = &replay_step(finder->replay)->event;
	bool is_first =
		!thread->is_new && !finder->tasks.at[thread->task].losses &&
		event->other == thread->task && event->record.ns == change->ns;
	struct sleeper *sleeper = sleeps_of(&finder->sleeps, thread->task);

	/* A wake-up that came while it was out of sight may have been served in a loss. */
	if (sleeper->sleep.woken_ns < finder->last_loss_ns)
		sleeper->waking = false;
	thread->seen_ns = is_first ? 0 : change->ns;
	if (!is_awake(change->activity) ||
	    (is_first && event->record.id == EV_WAKING))
		return;
	thread->found_ns = change->ns;
	if (is_first && event->record.id == EV_SWITCH && !finder->is_imported &&
	    event->record.cpu != NO_CPU)
		thread->found_ns = ready_since(finder, event);
}

/* A thread that surely has a CPU is not lost, though an interrupt may hide it. */
static void take_state(struct cycle_thread *thread, const struct change *change)
{
	const struct replay *replay = thread->finder->replay;

	if (thread->cpu_time.is_running)
		cpu_time_stop(&thread->cpu_time, change->ns);
	if (unlikely(is_lost(change->activity, change->who))) {
		struct state now = replay_state(replay, change->track);

		if (!is_lost(now.activity, now.who) ||
		    !replay_has_cpu(replay, thread->task))
			lose_thread(thread, change->ns);
		return;
	}
	if (unlikely(thread->seen_ns == NO_TIME))
		sight_thread(thread, change);
	if (change->activity == ACT_RUNNING)
		cpu_time_start(&thread->cpu_time, change->ns);
	if (takes_only_marks(thread->finder))
		return;
	if (change->activity == ACT_RUNNING && thread->gaps.ready_ns != NO_TIME)
		rivals_take_turn(thread, change->ns - thread->gaps.ready_ns);
	gap_cycles_take(thread, change);
	if (unlikely(thread->found_ns != NO_TIME) &&
	    change->activity == ACT_RUNNING)
		thread_waits_find(thread, change->ns, (s16)change->who);
}

static u32 task_of_track(struct cycle_finder *finder, u32 number)
{
	while (unlikely(finder->track_tasks.count <= number)) {
		const struct track *track =
			model_track(finder->model, finder->track_tasks.count);
		bool is_thread =
			track->kind == TRACK_TASK &&
			model_task(finder->model, track->id)->idle_cpu ==
				NO_CPU;

		*array_push(&finder->track_tasks) = is_thread ? track->id :
								NO_TASK;
	}
	return finder->track_tasks.at[number];
}

static void take_lost_lane(struct cycle_finder *finder,
			   const struct change *change)
{
	const struct track *track = model_track(finder->model, change->track);

	if (track->kind == TRACK_SPAN)
		marked_cycles_cut_span(finder, track, change->before,
				       change->ns, ENDS_IN_LOSS);
}

static void take_changes(struct cycle_finder *finder)
{
	array_for_each(change, &replay_step(finder->replay)->changes) {
		u32 task = task_of_track(finder, change->track);
		struct cycle_thread *thread =
			task == NO_TASK ? NULL : cycle_thread_of(finder, task);

		if (thread && change->activity != ACT_NONE)
			take_state(thread, change);
		else if (cycle_task_is_dropped(finder, task))
			narrowing_take_state(finder, task, change);
		else if (unlikely(change->activity == ACT_LOST))
			take_lost_lane(finder, change);
	}
}

/* The thread's cycles so far were another program's. */
static void take_exec(struct cycle_thread *thread)
{
	array_for_each(loop, &thread->loops)
		cycle_thread_loop(thread, *loop)->is_superseded = true;
	loop_learning_begin(thread, true);
	gap_cycles_init(&thread->gaps);
	thread->marks.loops.count = 0;
	thread->class = THREAD_UNSEEN;
}

static void take_exit(struct cycle_thread *thread, s64 ns)
{
	struct finder_task *task;

	stop_thread(thread, WAIT_LEFT, ns);
	task = &thread->finder->tasks.at[thread->task];
	task->has_exited = true;
	task->ran_ns = cpu_time_used(&thread->cpu_time, ns);
	task->thread = NULL;
	cycle_thread_free(thread);
}

static void lose_marks(struct cycle_thread *thread, s64 ns)
{
	if (!thread)
		return;
	thread->finder->tasks.at[thread->task].program_losses++;
	marked_cycles_stop(thread, ns, ENDS_IN_LOSS);
}

/* A program's loss that names no thread may be of any of them. */
static void take_loss(struct cycle_finder *finder, const struct event *event)
{
	u32 pid = event->record.pid;
	s64 ns = event->record.ns;

	if (finder->marks.begin &&
	    (origin_is_program(event->record.origin) || finder->is_imported))
		event_pairs_lose(finder, event);
	if (!origin_is_program(event->record.origin)) {
		if (event->record.origin != ORIGIN_CPU || !ns)
			return;
		finder->first_loss_ns = MIN(finder->first_loss_ns, ns);
		finder->last_loss_ns = ns;
	} else if (event->task != NO_TASK) {
		lose_marks(cycle_thread_of(finder, event->task), ns);
	} else {
		for (u32 task = 0; task < finder->tasks.count; task++)
			if (pid == NO_TID ||
			    pid == model_task(finder->model, task)->pid)
				lose_marks(finder->tasks.at[task].thread, ns);
	}
}

static void take_boost(struct cycle_finder *finder, const struct event *event)
{
	const struct rec_boost *boost = event->record.data;
	struct cycle_thread *thread = cycle_thread_of(finder, event->other);

	if (!thread)
		return;
	if (thread->unboosted_prio == UNKNOWN_8)
		thread->unboosted_prio = boost->old_prio;
	if (boost->new_prio >= thread->unboosted_prio)
		thread->unboosted_prio = UNKNOWN_8;
}

static void take_own_event(struct cycle_finder *finder,
			   const struct event *event)
{
	const struct rec_switch *turn = event->record.data;
	struct cycle_thread *thread = cycle_thread_of(finder, event->task);

	if (!thread)
		return;
	switch (event->record.id) {
	case EV_SYSCALL_END:
		thread_waits_return(thread, event);
		break;
	case EV_SIGRETURN:
		thread->handled_ran_ns =
			cpu_time_used(&thread->cpu_time, event->record.ns);
		break;
	case EV_EXEC:
		take_exec(thread);
		break;
	case EV_SWITCH:
		thread_waits_see_prio(thread, turn->prev_prio,
				      event->record.ns);
		/* A trace may have no event for an exit but the last switch. */
		if (turn->prev_state == STATE_DEAD ||
		    turn->prev_state == STATE_ZOMBIE)
			take_exit(thread, event->record.ns);
		break;
	case EV_EXIT:
		take_exit(thread, event->record.ns);
		break;
	default:
		marked_cycles_take(thread, event);
	}
}

/* These may come while the thread that they are for is busy, and wake nobody. */
static void number_release(struct cycle_finder *finder,
			   const struct event *event)
{
	const struct rec_timer *timer = event->record.data;

	if (event->record.id == EV_INTRENTRY) {
		if (model_label(finder->model, event->label)->irq != UNKNOWN_32)
			releases_add(&finder->releases, event->label,
				     event->record.ns);
	} else if (wakers_is_interval_timer(&finder->sleeps, timer->function)) {
		releases_add(&finder->releases, timer->function,
			     event->record.ns - MAX((s64)timer->late_ns, 0));
	}
}

static void take_event(struct cycle_finder *finder, const struct event *event)
{
	switch (event->record.id) {
	case EV_SWITCH:
	case EV_SYSCALL_END:
	case EV_SIGRETURN:
	case EV_EXEC:
	case EV_EXIT:
	case EV_USER:
	case EV_MARK:
	case EV_SPAN_END:
		take_own_event(finder, event);
		break;
	case EV_INTRENTRY:
	case EV_TIMER:
		number_release(finder, event);
		break;
	case EV_BOOST:
		take_boost(finder, event);
		break;
	case EV_DROPPED:
		take_loss(finder, event);
		break;
	default:
		if (unlikely(record_is_frame_event(event->record.id)) &&
		    !takes_only_marks(finder)) {
			narrowing_end(finder);
			frame_cycles_take(finder, event);
		}
	}
}

void cycle_finder_take(struct cycle_finder *finder, const struct event *event)
{
	const struct sleep_changes *changes;
	struct cycle_thread *thread;

	take_changes(finder);
	take_event(finder, event);
	changes = sleeps_take(&finder->sleeps, event);
	if (likely(changes->woken == NO_TASK && changes->resumed == NO_TASK) ||
	    takes_only_marks(finder))
		return;
	thread = cycle_thread_of(finder, changes->woken);
	if (thread)
		thread_waits_wake(thread);
	else if (cycle_task_is_dropped(finder, changes->woken))
		narrowing_take_wakeup(finder, changes->woken);
	thread = cycle_thread_of(finder, changes->resumed);
	if (thread)
		thread_waits_resume(thread, event->record.ns,
				    event->record.cpu);
}

static void cut_spans(struct cycle_finder *finder, s64 ns)
{
	for (u32 number = 0; number < model_track_count(finder->model);
	     number++) {
		const struct track *track = model_track(finder->model, number);

		if (track->kind == TRACK_SPAN)
			marked_cycles_cut_span(finder, track,
					       replay_state(finder->replay,
							    number),
					       ns, ENDS_WITH_LOG);
	}
}

void cycle_finder_finish(struct cycle_finder *finder, s64 ns)
{
	cut_spans(finder, ns);
	array_for_each(task, &finder->tasks) {
		if (!task->thread)
			continue;
		marked_cycles_stop(task->thread, ns, ENDS_WITH_LOG);
		stop_thread(task->thread, WAIT_CUT, ns);
	}
	event_pairs_finish(finder, ns);
	array_for_each(task, &finder->tasks)
		if (task->thread && task->thread->learning.is_learned)
			cycle_stops_add_pending(&task->thread->learning.loop,
						ns);
}

const struct loop_info *cycle_finder_loop(const struct cycle_finder *finder,
					  u32 number)
{
	return &finder->loops.at[number];
}

s64 cycle_finder_ran_ns(const struct cycle_finder *finder, u32 task, s64 ns)
{
	const struct finder_task *own;

	if (task >= finder->tasks.count)
		return 0;
	own = &finder->tasks.at[task];
	return own->thread ? cpu_time_used(&own->thread->cpu_time, ns) :
			     own->ran_ns;
}

/* An imported trace has its programs' events among the kernel's. */
u32 cycle_finder_losses(const struct cycle_finder *finder, u32 task,
			enum cycle_kind kind)
{
	const struct finder_task *own = &finder->tasks.at[task];

	if (!cycle_kind_is_marked(kind))
		return own->losses;
	return own->program_losses +
	       (finder->is_imported && finder->first_loss_ns != END_OF_TIME);
}

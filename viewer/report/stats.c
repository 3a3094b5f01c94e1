// SPDX-License-Identifier: MIT
/* rtview stats: adds up the events and the states of a selection. */
#include "viewer/report/stats.h"

#include "lib/base/sorted.h"
#include "viewer/report/latencies.h"

const struct state_column stats_cpu_columns[] = {
	{ "idle_ns", "idle", ACT_IDLE },
	{ "task_ns", "user tasks", ACT_RUNNING },
	{ "kernel_thread_ns", "kernel threads", ACT_KERNEL },
	{ "interrupt_ns", "interrupts", ACT_INTERRUPT },
	{ "lost_ns", "lost", ACT_LOST },
	{ "unknown_ns", "unknown", ACT_UNKNOWN },
	{},
};

const struct state_column stats_thread_columns[] = {
	{ "run_ns", "running", ACT_RUNNING },
	{ "interrupted_ns", "interrupted", ACT_INTERRUPT },
	{ "ready_ns", "ready", ACT_READY },
	{ "blocked_ns", "blocked", ACT_BLOCKED },
	{ "io_ns", "I/O", ACT_IO },
	{ "stopped_ns", "stopped", ACT_STOPPED },
	{ "unknown_ns", "unknown", ACT_UNKNOWN },
	{},
};

s64 stats_time_in(const struct stats *stats, const struct track_times *times,
		  const struct state_column *column, bool of_cpu)
{
	const struct model *model = stats->report->model;
	enum activity activity = column->activity;
	bool needs_tasks = activity != ACT_UNKNOWN && activity != ACT_LOST &&
			   !(of_cpu && activity == ACT_INTERRUPT);

	if ((needs_tasks && !model_has_class(model, CLASS_TASK)) ||
	    (activity == ACT_INTERRUPT && !model_has_class(model, CLASS_INTR)))
		return NO_TIME;
	return times->ns[activity];
}

static void grow_to_model(struct stats *stats)
{
	const struct model *model = stats->report->model;

	while (stats->tracks.count < model_track_count(model))
		*array_push(&stats->tracks) = (struct track_times){};
	while (stats->threads.count < model_task_count(model)) {
		struct thread_stats thread = { .task = stats->threads.count };

		*array_push(&stats->threads) = thread;
	}
}

/* A sleeping task is on no CPU, so --cpu leaves that time out. */
static bool on_chosen_cpu(const struct stats *stats, u32 track,
			  const struct state *state)
{
	return model_track(stats->report->model, track)->kind != TRACK_TASK ||
	       report_has_cpu(stats->report, state->who);
}

static inline void add_stretch(struct stats *stats, u32 track,
			       const struct state *state, s64 to_ns)
{
	s64 length =
		MIN(to_ns, stats->to_ns) - MAX(state->since_ns, stats->from_ns);

	if (unlikely(track >= stats->tracks.count))
		grow_to_model(stats);
	if (likely(stats->report->all_cpus) ||
	    on_chosen_cpu(stats, track, state))
		stats->tracks.at[track].ns[state->activity] += MAX(length, 0);
}

static inline void add_changes(struct stats *stats, const struct step *step)
{
	const struct change *change = step->changes.at;

	for (size_t left = step->changes.count; left; left--, change++)
		add_stretch(stats, change->track, &change->before, change->ns);
}

static inline void add_switch(struct thread_stats *thread,
			      const struct rec_switch *turn)
{
	thread->switches++;
	if (!prio_is_realtime(turn->next_prio))
		return;
	thread->realtime_switches++;
	thread->prio = turn->next_prio;
	thread->policy = turn->next_policy;
}

static inline void add_event(struct stats *stats, const struct event *event)
{
	const struct report *report = stats->report;
	u8 id = event->record.id;

	if (unlikely(id == EV_DROPPED)) {
		stats->dropped += report_dropped(report, event);
		stats->uncounted_losses +=
			!record_dropped_count(event->record.data) &&
			report_has_loss(report, event);
	}
	if (event->record.ns < report->from_ns)
		return;
	/*
	 * A switch and a disk's completion count for the task whose wait they
	 * end.
	 */
	if ((id == EV_SWITCH || id == EV_DISK_DONE) &&
	    report_has_cpu(report, event->record.cpu) &&
	    report_has_task(report, event->other)) {
		if (id == EV_DISK_DONE)
			timings_add(&stats->timings, event);
		else if (event->other != NO_TASK)
			add_switch(&stats->threads.at[event->other],
				   event->record.data);
	}
	if (!report_has_event(report, event))
		return;
	stats->by_event[id]++;
	if (event->task != NO_TASK)
		stats->threads.at[event->task].events++;
	if (event->track != NO_TRACK && id != EV_DISK_DONE)
		timings_add(&stats->timings, event);
}

/* Returns false if later events have corrected the states that it added up. */
static bool gather(struct stats *stats)
{
	struct replay *replay = replay_new(stats->report->model);
	const struct step *step = replay_step(replay);
	struct latencies latencies;
	const struct event *event;
	bool is_outdated;

	latencies_init(&latencies, &stats->timings, replay);
	do {
		event = replay_next(replay);
		add_changes(stats, step);
		if (!event || event->record.ns > stats->report->to_ns)
			break;
		/* Ids count up from 0, and NO_TASK + 1 wraps round to 0. */
		if (unlikely(MAX(event->task + 1, event->other + 1) >
			     stats->threads.count))
			grow_to_model(stats);
		add_event(stats, event);
		latencies_add(&latencies, event);
		if (unlikely(record_ends_frame(event->record.id)) &&
		    replay_ended_frame(replay))
			frame_stats_add(&stats->frames, event->record.cpu,
					replay_ended_frame(replay));
	} while (true);

	grow_to_model(stats);
	for (u32 track = 0; track < stats->tracks.count; track++) {
		struct state state = replay_state(replay, track);

		add_stretch(stats, track, &state, stats->to_ns);
	}
	is_outdated = replay_is_outdated(replay);
	latencies_free(&latencies);
	replay_free(replay);
	return !is_outdated;
}

static int compare_threads(const void *left, const void *right)
{
	const struct thread_stats *a = left, *b = right;

	return COMPARE(b->times.ns[ACT_RUNNING], a->times.ns[ACT_RUNNING]) ?:
		       COMPARE(b->events, a->events)			   ?:
		       COMPARE(a->task, b->task);
}

static bool was_there(const struct thread_stats *thread)
{
	for (int activity = ACT_UNKNOWN; activity < ACT_COUNT; activity++)
		if (thread->times.ns[activity])
			return true;
	return thread->events;
}

/* A thread may give up its real-time priority before it exits, as cyclictest's do. */
static void choose_priority(struct thread_stats *thread,
			    const struct task *task)
{
	if (!prio_is_realtime(task->prio) &&
	    2 * thread->realtime_switches > thread->switches)
		return;
	thread->prio = task->prio;
	thread->policy = task->policy;
}

/* A normal thread's real-time priority is only a boost. */
bool stats_thread_leads(const struct stats *stats,
			const struct thread_stats *thread)
{
	return prio_is_realtime(thread->prio) &&
	       thread->policy != POLICY_OTHER &&
	       !model_task(stats->report->model, thread->task)->kernel;
}

static void rank_threads(struct stats *stats)
{
	size_t kept = 0;

	array_for_each(thread, &stats->threads) {
		const struct task *task =
			model_task(stats->report->model, thread->task);

		thread->times = stats->tracks.at[task->track];
		choose_priority(thread, task);
		if (task->idle_cpu == NO_CPU &&
		    report_has_task(stats->report, thread->task) &&
		    was_there(thread))
			stats->threads.at[kept++] = *thread;
	}
	stats->threads.count = kept;
	array_sort(&stats->threads, compare_threads);
}

const struct track_times *stats_of_cpu(const struct stats *stats, int cpu)
{
	return &stats->tracks.at[model_find_track(stats->report->model,
						  TRACK_CPU, cpu, 0)];
}

/* Two records that have one name get one count. */
static void merge_counts(struct stats *stats, u8 kept, u8 other)
{
	stats->by_event[kept] += stats->by_event[other];
	stats->by_event[other] = 0;
}

static void stats_init(struct stats *stats, struct report *report)
{
	s64 end_ns = model_end_ns(report->model);

	*stats = (struct stats){ .report = report,
				 .timings.report = report,
				 .frames.report = report };
	stats->from_ns = MIN(MAX(report->from_ns, 0), end_ns);
	stats->to_ns = MAX(MIN(report->to_ns, end_ns), stats->from_ns);
}

static void stats_free(struct stats *stats)
{
	timings_free(&stats->timings);
	frame_stats_free(&stats->frames);
	free(stats->tracks.at);
	free(stats->threads.at);
}

int report_stats(struct report *report, struct error *err)
{
	struct stats stats;

	if (report->to_ns < model_end_ns(report->model))
		model_review(report->model);
	for (stats_init(&stats, report); !gather(&stats);
	     stats_init(&stats, report))
		stats_free(&stats);
	merge_counts(&stats, EV_FOREIGN, EV_UNKNOWN);
	merge_counts(&stats, EV_INTRENTRY, EV_FRAME_INTRENTRY);
	merge_counts(&stats, EV_INTREXIT, EV_FRAME_INTREXIT);
	for (int id = 0; id < RECORD_IDS; id++)
		stats.events += stats.by_event[id];
	rank_threads(&stats);
	array_for_each(thread, &stats.threads)
		if (!report->request->json &&
		    stats_thread_leads(&stats, thread))
			timings_lead_with(&stats.timings, thread->task);
	timings_rank(&stats.timings);
	if (report->request->json)
		stats_put_json(&stats);
	else
		stats_put_text(&stats);
	stats_free(&stats);
	return 0;
}

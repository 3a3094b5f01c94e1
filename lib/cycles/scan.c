// SPDX-License-Identifier: MIT
#include "lib/cycles/scan.h"

#include <fnmatch.h>

#include "lib/base/sorted.h"
#include "lib/cycles/checkpoints.h"
#include "lib/cycles/cycle_store.h"

#define EVENTS_BETWEEN_CHECKS 4096

struct cycle_scan {
	struct model *model;
	struct cycle_options options;
	struct replay *replay;
	struct cycle_finder *finder;
	ARRAY(struct loop *) loops; /* by number; NULL for one without cycles */
	ARRAY(struct loop *) chosen; /* by task, once done */
	ARRAY(const struct loop *) counted; /* by number, once done; or NULL */
	struct cycle_store *store; /* NULL unless the options keep cycles */
	struct scan_losses losses;
	struct scan_checkpoints checkpoints;
	struct frequencies frequencies;
	struct record_set seen;
	struct scan_trigger trigger;
	u32 recorder_pid; /* or NO_TID */
	bool done;
	bool knows_doubts; /* so it needs no second pass */
};

static void drop_loop(struct loop **loop)
{
	if (*loop)
		loop_free(*loop);
	free(*loop);
	*loop = NULL;
}

static void take_cycle(void *arg, const struct loop_info *info,
		       const struct cycle *cycle)
{
	struct cycle_scan *scan = arg;
	struct loop **loop;

	while (unlikely(scan->loops.count <= info->number))
		*array_push(&scan->loops) = NULL;
	loop = &scan->loops.at[info->number];
	if (unlikely(!*loop || (*loop)->info.restarts != info->restarts)) {
		drop_loop(loop);
		*loop = new_zeroed(struct loop, 1);
		(*loop)->options = &scan->options;
	}
	(*loop)->info = *info;
	if (!loop_add_cycle(*loop, cycle) || !scan->store)
		return;
	if (scan->options.keeps(scan->options.keeps_arg, info))
		cycle_store_add(scan->store, info, cycle);
	else
		(*loop)->has_unkept = true;
}

static void begin(struct cycle_scan *scan, struct model *model,
		  struct cycle_options options)
{
	options.trigger_ns = model_trigger_ns(model);
	*scan = (struct cycle_scan){ model, options, replay_new(model),
				     .trigger = { NO_TIME, NO_TASK },
				     .recorder_pid = NO_TID };
	scan->finder = cycle_finder_new(model, scan->replay, &options.marks,
					take_cycle, scan);
	if (options.wants)
		cycle_finder_narrow(scan->finder, options.wants,
				    options.keeps_arg);
	if (options.keeps)
		scan->store = cycle_store_new();
	scan_checkpoints_init(&scan->checkpoints);
	frequencies_init(&scan->frequencies, model);
}

struct cycle_scan *cycle_scan_new(struct model *model,
				  const struct cycle_options *options)
{
	struct cycle_scan *scan = new_zeroed(struct cycle_scan, 1);

	begin(scan, model, *options);
	return scan;
}

static void free_results(struct cycle_scan *scan)
{
	array_for_each(loop, &scan->loops)
		drop_loop(loop);
	free(scan->loops.at);
	free(scan->chosen.at);
	free(scan->counted.at);
	cycle_store_free(scan->store);
	scan_checkpoints_free(&scan->checkpoints);
	frequencies_free(&scan->frequencies);
	cycle_finder_free(scan->finder);
	replay_free(scan->replay);
}

void cycle_scan_free(struct cycle_scan *scan)
{
	if (!scan)
		return;
	free_results(scan);
	anomalies_free(&scan->options.doubts);
	free(scan);
}

struct replay *cycle_scan_replay(const struct cycle_scan *scan, s64 ns)
{
	const struct scan_checkpoint *checkpoint =
		scan_checkpoints_before(&scan->checkpoints, ns);
	struct replay *replay = replay_new(scan->model);

	if (checkpoint)
		scan_checkpoint_restore(checkpoint, replay);
	return replay;
}

s64 cycle_scan_checkpoint_ns(const struct cycle_scan *scan, s64 ns)
{
	const struct scan_checkpoint *checkpoint =
		scan_checkpoints_before(&scan->checkpoints, ns);

	return checkpoint ? checkpoint->ns : -1;
}

void cycle_scan_frequencies(const struct cycle_scan *scan, s64 ns,
			    struct frequencies *frequencies)
{
	const struct scan_checkpoint *checkpoint =
		scan_checkpoints_before(&scan->checkpoints, ns);

	if (checkpoint)
		frequencies_copy(frequencies, &checkpoint->frequencies);
	else
		frequencies_init(frequencies, scan->model);
}

/* A snapshot may hold other triggers too, which were only counted. */
static void take_trigger(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_trigger *record = event->record.data;
	s64 ns = event->record.ns, own_ns = scan->options.trigger_ns;

	if (own_ns == NO_TIME ||
	    (scan->trigger.ns != NO_TIME &&
	     llabs(scan->trigger.ns - own_ns) <= llabs(ns - own_ns)))
		return;
	scan->trigger = (struct scan_trigger){
		ns, model_find_task(scan->model, record->target, ns),
		record->cause
	};
}

static void take_loss(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_dropped *dropped = event->record.data;
	const struct cycle_options *options = &scan->options;
	s64 from_ns = event->record.ns;
	s64 to_ns = MAX(log_clock_to_ns(model_log(scan->model), &event->record,
					dropped->to_ns),
			from_ns);

	if (from_ns > options->to_ns || to_ns < options->from_ns ||
	    (options->owned && (from_ns >= options->owned->to_ns ||
				to_ns < options->owned->from_ns)))
		return;
	scan->losses.count++;
	scan->losses.events += record_dropped_count(dropped);
}

static void take_event(struct cycle_scan *scan, const struct event *event)
{
	record_set_add(&scan->seen, event->record.id);
	if (unlikely(event->record.id == EV_TRIGGER))
		take_trigger(scan, event);
	if (unlikely(event->record.id == EV_DROPPED))
		take_loss(scan, event);
	if (unlikely(event->record.id == EV_FLUSH))
		scan->recorder_pid = event->record.pid;
	if (unlikely(frequencies_need(event)))
		frequencies_take(&scan->frequencies, event);
	cycle_finder_take(scan->finder, event);
	if (unlikely(scan_checkpoints_are_due(&scan->checkpoints, event)))
		scan_checkpoints_try(&scan->checkpoints, scan->replay,
				     &scan->frequencies, event);
}

/* A thread that polls may show its priority only at its last switch. */
static bool finish_loop(struct cycle_scan *scan, struct loop *loop)
{
	const struct loop_info *info =
		cycle_finder_loop(scan->finder, loop->info.number);
	const struct task *task = model_task(scan->model, info->task);

	if (info->restarts != loop->info.restarts)
		return false;
	loop->info = *info;
	if (info->kind == CYCLE_BY_GAP && !prio_is_realtime(info->prio)) {
		loop->info.prio = task->prio;
		loop->info.policy = task->policy;
	}
	loop->losses =
		cycle_finder_losses(scan->finder, info->task, info->kind);
	if (!loop_finish(loop))
		return false;
	if (loop->worst.count)
		lateness_judge(loop, scan->model);
	return true;
}

/*
 * A log may begin in a sleep that is inside a cycle.  That shows only later, when the
 * thread has long passed the sleep's end down its chain, as a release.
 */
static void pass_on_opening_doubts(struct cycle_scan *scan)
{
	const struct cycle **doubted =
		new_zeroed(const struct cycle *, model_task_count(scan->model));

	array_for_each(loop, &scan->loops)
		if (*loop && (*loop)->opening.is_possible &&
		    (*loop)->opening.release == RELEASE_UNSEEN)
			doubted[(*loop)->info.task] = &(*loop)->opening;
	array_for_each(loop, &scan->loops) {
		const struct cycle *own, *root;

		if (!*loop || (*loop)->opening.release != RELEASE_TIMER)
			continue;
		own = &(*loop)->opening;
		root = own->root == (*loop)->info.task ? NULL :
							 doubted[own->root];
		if (root && root->from_ns < own->from_ns &&
		    own->from_ns <= root->to_ns)
			loop_doubt_opening(*loop, root->from_ns);
	}
	free(doubted);
}

static int by_task(const void *left, const void *right)
{
	const struct loop *a = *(struct loop *const *)left;
	const struct loop *b = *(struct loop *const *)right;

	return COMPARE(a->info.task, b->info.task) ?:
		       COMPARE(a->info.number, b->info.number);
}

static void choose_loops(struct cycle_scan *scan)
{
	struct loop **loops = scan->loops.at;
	size_t count = 0, at = 0;

	array_for_each(loop, &scan->loops) {
		if (*loop && finish_loop(scan, *loop))
			loops[count++] = *loop;
		else
			drop_loop(loop);
	}
	scan->loops.count = count;
	array_sort(&scan->loops, by_task);
	for (u32 task = 0; task < model_task_count(scan->model); task++) {
		size_t first = at;

		while (at < count && loops[at]->info.task == task)
			at++;
		*array_push(&scan->chosen) =
			at > first ? loop_choose(loops + first, at - first) :
				     NULL;
	}
}

static void number_counted_loops(struct cycle_scan *scan)
{
	array_for_each(loop, &scan->loops) {
		struct loop *chosen = scan->chosen.at[(*loop)->info.task];

		if (!(*loop)->counts)
			continue;
		while (scan->counted.count <= (*loop)->info.number)
			*array_push(&scan->counted) = NULL;
		scan->counted.at[(*loop)->info.number] = *loop;
		chosen->has_unkept |= (*loop)->has_unkept;
	}
}

static void finish(struct cycle_scan *scan)
{
	cycle_finder_finish(scan->finder, model_end_ns(scan->model));
	pass_on_opening_doubts(scan);
	choose_loops(scan);
	number_counted_loops(scan);
	scan->done = true;
}

/* A doubt or a correction bears on cycles before it, so it takes a second pass. */
static bool begin_again(struct cycle_scan *scan)
{
	const struct anomalies *all = log_anomalies(model_log(scan->model));
	struct cycle_options options = scan->options;

	if (scan->knows_doubts ||
	    (!anomalies_worst(all) && !replay_is_outdated(scan->replay)))
		return false;
	array_for_each(anomaly, &all->list)
		if (anomaly_is_doubt(anomaly))
			*array_push(&options.doubts.list) = *anomaly;
	free_results(scan);
	begin(scan, scan->model, options);
	scan->knows_doubts = true;
	return true;
}

/* A scan that has dropped a thread which it needs begins again, and follows them all. */
static bool widen(struct cycle_scan *scan, bool is_at_end)
{
	struct cycle_options options = scan->options;
	bool knows_doubts = scan->knows_doubts;

	if (likely(!cycle_finder_has_missed(scan->finder, is_at_end)))
		return false;
	options.wants = NULL;
	free_results(scan);
	begin(scan, scan->model, options);
	scan->knows_doubts = knows_doubts;
	return true;
}

bool cycle_scan_work(struct cycle_scan *scan, u64 events)
{
	while (!scan->done && events--) {
		const struct event *event = replay_next(scan->replay);

		if (likely(event)) {
			take_event(scan, event);
			if (unlikely(event->seq % EVENTS_BETWEEN_CHECKS == 0))
				widen(scan, false);
		} else if (!widen(scan, true) && !begin_again(scan)) {
			finish(scan);
		}
	}
	return scan->done;
}

unsigned int cycle_scan_percent(const struct cycle_scan *scan)
{
	return replay_percent(scan->replay);
}

struct model *cycle_scan_model(const struct cycle_scan *scan)
{
	return scan->model;
}

const struct cycle_options *cycle_scan_options(const struct cycle_scan *scan)
{
	return &scan->options;
}

bool cycle_scan_saw(const struct cycle_scan *scan, u8 event_id)
{
	return record_set_has(&scan->seen, event_id);
}

const struct scan_trigger *cycle_scan_trigger(const struct cycle_scan *scan)
{
	return scan->trigger.ns == NO_TIME ? NULL : &scan->trigger;
}

bool cycle_scan_is_system_thread(const struct cycle_scan *scan, u32 task)
{
	const char *name = model_task_name(scan->model, task, END_OF_TIME);
	const struct task *known = model_task(scan->model, task);

	return known->kernel || !strcmp(name ?: "", "rtmond") ||
	       (known->pid != NO_TID && known->pid == scan->recorder_pid) ||
	       (cycle_scan_saw(scan, EV_DISPATCH) &&
		!fnmatch("frs/[0-9]*", name ?: "", 0));
}

const struct loop *cycle_scan_loop(const struct cycle_scan *scan, u32 task)
{
	return task < scan->chosen.count ? scan->chosen.at[task] : NULL;
}

struct scan_losses cycle_scan_losses(const struct cycle_scan *scan)
{
	return scan->losses;
}

u32 cycle_scan_loop_count(const struct cycle_scan *scan)
{
	return scan->counted.count;
}

const struct loop *cycle_scan_numbered_loop(const struct cycle_scan *scan,
					    u32 number)
{
	return number < scan->counted.count ? scan->counted.at[number] : NULL;
}

bool cycle_scan_has_kept(const struct cycle_scan *scan, u32 task)
{
	const struct loop *loop = cycle_scan_loop(scan, task);

	return !loop || !loop->has_unkept;
}

struct cycle_reading {
	const struct cycle_scan *scan;
	counted_cycle_fn *take;
	void *arg;
};

static void take_stored(void *arg, u32 number, u32 restarts,
			const struct cycle *cycle)
{
	const struct cycle_reading *reading = arg;
	const struct loop *loop =
		cycle_scan_numbered_loop(reading->scan, number);

	/* A cycle whose release is unseen counts only if it is late already. */
	if (loop && loop->info.restarts == restarts &&
	    (cycle->release != RELEASE_UNSEEN ||
	     lateness_is_in_tail(loop, cycle)))
		reading->take(reading->arg, loop, cycle);
}

int cycle_scan_read(const struct cycle_scan *scan, struct interval time,
		    counted_cycle_fn *take, void *arg, struct error *err)
{
	struct cycle_reading reading = { scan, take, arg };

	return cycle_store_read(scan->store, time, take_stored, &reading, err);
}

s64 cycle_scan_ran_ns(const struct cycle_scan *scan, u32 task)
{
	return cycle_finder_ran_ns(scan->finder, task,
				   model_end_ns(scan->model));
}

s64 cycle_scan_dropped_wait_ns(const struct cycle_scan *scan, u32 task)
{
	return cycle_finder_dropped_wait_ns(scan->finder, task);
}

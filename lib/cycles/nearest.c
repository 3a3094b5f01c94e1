// SPDX-License-Identifier: MIT
/* Finds a cycle that a scan has not kept, by going through that part of the log again. */
#include "lib/cycles/scan.h"

struct cycle_search {
	const struct loop *loop;
	s64 ns;
	struct cycle nearest;
};

static s64 distance(const struct cycle *cycle, s64 ns)
{
	return MAX(MAX(cycle->from_ns - ns, ns - cycle->to_ns), 0);
}

static void take_cycle(void *arg, const struct loop_info *info,
		       const struct cycle *cycle)
{
	struct cycle_search *search = arg;
	const struct loop_info *wanted = &search->loop->info;

	if (info->task == wanted->task && info->kind == wanted->kind &&
	    info->name == wanted->name && !cycle->is_possible &&
	    loop_measure_ns(search->loop, cycle) &&
	    (!cycle_ns(&search->nearest) ||
	     distance(cycle, search->ns) <
		     distance(&search->nearest, search->ns)))
		search->nearest = *cycle;
}

/* The part is long enough to learn the loop again, and its habits. */
bool cycle_scan_cycle_at(const struct cycle_scan *scan, u32 task, s64 ns,
			 struct cycle *cycle)
{
	const struct loop *loop = cycle_scan_loop(scan, task);
	const struct model *model = cycle_scan_model(scan);
	s64 end_ns = model_end_ns(model);
	s64 reach_ns =
		cycle_ns(&loop->longest) +
		MIN(loop->period_ns, end_ns / LEARNING_WAITS) * LEARNING_WAITS;
	struct replay *replay = cycle_scan_replay(scan, ns - reach_ns);
	struct cycle_search search = { loop, ns };
	struct cycle_finder *finder = cycle_finder_new(
		model, replay, &loop->options->marks, take_cycle, &search);
	const struct event *event;

	while ((event = replay_next(replay))) {
		cycle_finder_take(finder, event);
		if (event->record.ns - reach_ns > ns)
			break;
	}
	cycle_finder_finish(finder, event ? event->record.ns : end_ns);
	cycle_finder_free(finder);
	replay_free(replay);
	*cycle = search.nearest;
	return cycle_ns(cycle);
}

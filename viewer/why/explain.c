// SPDX-License-Identifier: MIT
/* Sets an interval beside the median cycle, and finds what casts doubt on it. */
#include "viewer/why/explain.h"

#include "lib/base/sorted.h"
#include "lib/cycles/doubts.h"
#include "viewer/why/causes.h"
#include "viewer/why/long_runs.h"
#include "viewer/why/stolen.h"

/* Few cycles have an absence, and the parts tell which may, so they are first made without. */
static void make_parts(struct state_history *history, u32 task,
		       struct interval time, struct parts *parts)
{
	struct cpu_absences absences = {};

	parts_attribute(history, task, time, parts);
	if (parts->has_late_timer ||
	    cycle_scan_saw(history->loader.scan, EV_STOLEN))
		absences_find(&absences, history, time);
	if (!absences.all.count)
		return;
	parts_clear(parts);
	history->absences = &absences;
	parts_attribute(history, task, time, parts);
	history->absences = NULL;
	free(absences.all.at);
}

/* An interval that holds the loop's sleep is more than a cycle. */
static bool is_comparable(const struct explanation *explanation)
{
	const struct parts *parts = &explanation->parts;

	if (!explanation->loop || !explanation_usual_ns(explanation) ||
	    explanation->cycle.end == ENDS_DROPPED ||
	    explanation->loop->info.kind == CYCLE_BY_STARVATION)
		return false;
	if (explanation->is_cycle)
		return true;
	return explanation->loop->info.kind != CYCLE_BY_GAP &&
	       interval_ns(explanation->time) >=
		       explanation_usual_ns(explanation) &&
	       part_own_sleep_ns(parts, parts->all.at) <
		       interval_ns(explanation->time) / NEGLIGIBLE_SHARE;
}

/* A clock that stepped back in one place may have jumped ahead in any other. */
static const struct anomaly *find_doubt(const struct explanation *explanation)
{
	const struct cycle_options *options =
		cycle_scan_options(explanation->scan);
	const struct loop *loop = explanation->loop;
	const struct anomaly *doubt = doubt_between(options, loop,
						    explanation->time.from_ns,
						    explanation->time.to_ns);

	if (doubt || !explanation->is_cycle)
		return doubt;
	if (explanation->unusual)
		return doubt_between(options, loop, 0, END_OF_TIME);
	return doubt_between(options, loop, options->from_ns, options->to_ns);
}

/* Where the median cycle is late too, one that is near it is late as they all are. */
static bool has_grown(const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	s64 usual_ns = explanation_usual_ns(explanation);
	bool is_late_anyway = explanation->unusual &&
			      (!explanation->is_cycle ||
			       lateness_of_cycle(loop, &loop->usual));

	return interval_ns(explanation->time) - usual_ns >=
	       usual_ns / (is_late_anyway ? EXCEPTION_SHARE : NOISE_WORK_SHARE);
}

void explain_median(struct state_history *history, const struct loop *loop,
		    struct parts *parts)
{
	if (!parts->all.count && loop_measure_ns(loop, &loop->usual))
		make_parts(history, loop->info.task,
			   loop_interval(loop, &loop->usual), parts);
}

static void find_usual(struct explanation *explanation,
		       const struct explain_sources *sources)
{
	explain_median(sources->usual_history, explanation->loop,
		       sources->usual);
	explanation->usual = *sources->usual;
	explanation->borrows_usual = sources->usual != &explanation->usual;
}

static void explain(struct explanation *explanation,
		    const struct explain_sources *sources, u32 task,
		    struct interval time)
{
	const struct chain *chain = &explanation->chains[0];
	struct state_history *history = sources->history;

	explanation->scan = history->loader.scan;
	explanation->model = history->model;
	explanation->task = task;
	explanation->time = time;
	/* What the thread did after it dropped an item is no cause of that. */
	if (explanation->cycle.end == ENDS_DROPPED)
		parts_attribute_whole(history, task, REASON_DROPPED_ITEM, time,
				      &explanation->parts);
	else
		make_parts(history, task, time, &explanation->parts);
	explanation->compared = is_comparable(explanation);
	if (explanation->compared)
		find_usual(explanation, sources);
	explanation->by_excess = explanation->compared &&
				 has_grown(explanation);
	long_runs_add_late_counts(explanation, history);
	long_runs_name(explanation);
	stolen_name(explanation, history);
	causes_choose(explanation);
	explanation->doubt = find_doubt(explanation);
	if (explanation->untrusted) {
		explanation->cause = CAUSE_UNKNOWN;
		explanation->culprit = NO_TASK;
	}
	explanation->idle_cpu = chain->links[chain->count - 1]->idle_cpu;
}

bool explain_passed_limit(const struct cycle_scan *scan, u32 task,
			  const struct cycle *cycle)
{
	const struct scan_trigger *trigger = cycle_scan_trigger(scan);
	const struct loop *loop = cycle_scan_loop(scan, task);

	return trigger && trigger->task == task &&
	       !loop->options->deadline_ns && loop_measure_ns(loop, cycle) &&
	       (trigger->cause == TRIGGER_LATENCY ||
		trigger->cause == TRIGGER_SPAN) &&
	       cycle->from_ns <= trigger->ns && trigger->ns <= cycle->to_ns;
}

void explain_cycle_from(struct explanation *explanation,
			const struct explain_sources *sources,
			const struct loop *loop, const struct cycle *cycle)
{
	const struct cycle_scan *scan = sources->history->loader.scan;
	u32 task = loop->info.task;

	explanation->loop = loop;
	explanation->is_cycle = true;
	explanation->cycle = *cycle;
	explanation->untrusted = doubt_of_cycle(loop->options, loop, cycle);
	explanation->triggered = explain_passed_limit(scan, task, cycle);
	explanation->unusual =
		!explanation->untrusted &&
		(explanation->triggered || lateness_of_cycle(loop, cycle));
	explain(explanation, sources, task, loop_interval(loop, cycle));
}

/* The sources of explanations that share nothing with others. */
struct own_sources {
	struct explain_sources sources;
	struct state_history history;
	struct state_history usual_history;
};

static void open_sources(struct own_sources *own, const struct cycle_scan *scan,
			 struct parts *usual)
{
	own->sources = (struct explain_sources){ &own->history,
						 &own->usual_history, usual };
	state_history_init(&own->history, scan);
	state_history_init(&own->usual_history, scan);
}

static void close_sources(struct own_sources *own)
{
	state_history_free(&own->history);
	state_history_free(&own->usual_history);
}

void explain_cycle_of(struct explanation *explanation,
		      const struct cycle_scan *scan, const struct loop *loop,
		      const struct cycle *cycle)
{
	struct own_sources own;

	open_sources(&own, scan, &explanation->usual);
	explain_cycle_from(explanation, &own.sources, loop, cycle);
	close_sources(&own);
}

void explain_cycle(struct explanation *explanation,
		   const struct cycle_scan *scan, u32 task,
		   const struct cycle *cycle)
{
	explain_cycle_of(explanation, scan, cycle_scan_loop(scan, task), cycle);
}

static int by_end(const void *left, const void *right)
{
	const struct explanation *a = *(struct explanation *const *)left;
	const struct explanation *b = *(struct explanation *const *)right;

	return COMPARE(a->cycle.to_ns, b->cycle.to_ns);
}

void explain_cycles(struct explanation *all, size_t count,
		    const struct cycle_scan *scan, u32 task)
{
	ARRAY(struct explanation *) order = {};
	struct own_sources own;

	for (size_t i = 0; i < count; i++)
		*array_push(&order) = &all[i];
	array_sort(&order, by_end);
	open_sources(&own, scan, &all->usual);
	array_for_each(next, &order)
		explain_cycle_from(*next, &own.sources,
				   cycle_scan_loop(scan, task),
				   &(*next)->cycle);
	close_sources(&own);
	free(order.at);
}

enum lateness explanation_lateness(const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;

	if (!explanation->unusual)
		return lateness_is_unknown(explanation->loop) ||
				       lateness_late_response(explanation->loop,
							      cycle) ?
			       CANNOT_TELL :
			       NOT_LATE;
	return cycle->is_possible || cycle->inferences & INFERS_WAKEUP ?
		       CANNOT_TELL :
		       LATE;
}

void explain_interval(struct explanation *explanation,
		      const struct cycle_scan *scan, u32 task,
		      struct interval time)
{
	struct own_sources own;

	explanation->loop = cycle_scan_loop(scan, task);
	explanation->unusual = true;
	open_sources(&own, scan, &explanation->usual);
	explain(explanation, &own.sources, task, time);
	close_sources(&own);
}

void explanation_free(struct explanation *explanation)
{
	parts_free(&explanation->parts);
	if (!explanation->borrows_usual)
		parts_free(&explanation->usual);
}

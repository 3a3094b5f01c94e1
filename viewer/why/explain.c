// SPDX-License-Identifier: MIT
/* Sets an interval beside the median cycle, and finds what casts doubt on it. */
#include "viewer/why/explain.h"

#include "lib/cycles/doubts.h"
#include "viewer/why/causes.h"
#include "viewer/why/long_runs.h"
#include "viewer/why/stolen.h"

static void attribute_interval(const struct cycle_scan *scan, u32 task,
			       struct interval time,
			       const struct cpu_absences *absences,
			       struct parts *parts)
{
	struct state_history history;

	state_history_init(&history, scan);
	history.absences = absences;
	parts_attribute(&history, task, time, parts);
	state_history_free(&history);
}

/*
 * Few cycles have an absence, and it takes a replay to find one, so @parts are first
 * made without.  Returns whether it has made them again, into @again.
 */
static bool attribute_absences(const struct explanation *explanation,
			       struct interval time, const struct parts *parts,
			       struct parts *again)
{
	const struct cycle_scan *scan = explanation->scan;
	struct cpu_absences absences = {};

	if (parts->has_late_timer ||
	    (explanation->unusual && cycle_scan_saw(scan, EV_STOLEN)))
		absences_find(&absences, scan, time);
	if (absences.all.count)
		attribute_interval(scan, explanation->task, time, &absences,
				   again);
	free(absences.all.at);
	return absences.all.count;
}

static void make_parts(struct explanation *explanation, struct interval time,
		       struct parts *parts, bool *borrows)
{
	struct parts again = {};

	if (!*borrows)
		attribute_interval(explanation->scan, explanation->task, time,
				   NULL, parts);
	if (!attribute_absences(explanation, time, parts, &again))
		return;
	if (!*borrows)
		parts_free(parts);
	*parts = again;
	*borrows = false;
}

/* What the thread did after it dropped an item is no cause of that. */
static void attribute_dropped(struct explanation *explanation)
{
	struct state_history history;

	state_history_init(&history, explanation->scan);
	parts_attribute_whole(&history, explanation->task, REASON_DROPPED_ITEM,
			      explanation->time, &explanation->parts);
	state_history_free(&history);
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

/* A late cycle that is near the median is late as they all are. */
static bool has_grown(const struct explanation *explanation)
{
	s64 usual_ns = explanation_usual_ns(explanation);

	return interval_ns(explanation->time) - usual_ns >=
	       usual_ns / (explanation->unusual ? EXCEPTION_SHARE :
						  NOISE_WORK_SHARE);
}

static void explain(struct explanation *explanation,
		    const struct cycle_scan *scan, u32 task,
		    struct interval time)
{
	const struct loop *loop = explanation->loop;
	const struct chain *chain = &explanation->chains[0];

	explanation->scan = scan;
	explanation->model = cycle_scan_model(scan);
	explanation->task = task;
	explanation->time = time;
	explanation->borrows_parts = explanation->cycle.detail;
	if (explanation->borrows_parts)
		explanation->parts = *(struct parts *)explanation->cycle.detail;
	if (explanation->cycle.end == ENDS_DROPPED)
		attribute_dropped(explanation);
	else
		make_parts(explanation, time, &explanation->parts,
			   &explanation->borrows_parts);
	explanation->compared = is_comparable(explanation);
	if (explanation->compared && !explanation->borrows_usual)
		make_parts(explanation, loop_interval(loop, &loop->usual),
			   &explanation->usual, &explanation->borrows_usual);
	explanation->by_excess = explanation->compared &&
				 has_grown(explanation);
	long_runs_add_late_counts(explanation);
	long_runs_name(explanation);
	stolen_name(explanation);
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

void explain_cycle_of(struct explanation *explanation,
		      const struct cycle_scan *scan, const struct loop *loop,
		      const struct cycle *cycle)
{
	u32 task = loop->info.task;

	explanation->loop = loop;
	explanation->is_cycle = true;
	explanation->cycle = *cycle;
	explanation->untrusted = doubt_of_cycle(loop->options, loop, cycle);
	explanation->triggered = explain_passed_limit(scan, task, cycle);
	explanation->unusual =
		!explanation->untrusted &&
		(explanation->triggered || lateness_of_cycle(loop, cycle));
	explain(explanation, scan, task, loop_interval(loop, cycle));
}

void explain_cycle(struct explanation *explanation,
		   const struct cycle_scan *scan, u32 task,
		   const struct cycle *cycle)
{
	explain_cycle_of(explanation, scan, cycle_scan_loop(scan, task), cycle);
}

void explain_next_cycle(struct explanation *explanation,
			const struct explanation *first,
			const struct cycle *cycle)
{
	explanation->usual = first->usual;
	explanation->borrows_usual = true;
	explain_cycle(explanation, first->scan, first->task, cycle);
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
	explanation->loop = cycle_scan_loop(scan, task);
	explanation->unusual = true;
	explain(explanation, scan, task, time);
}

void explanation_free(struct explanation *explanation)
{
	if (!explanation->borrows_parts)
		parts_free(&explanation->parts);
	if (!explanation->borrows_usual)
		parts_free(&explanation->usual);
}

// SPDX-License-Identifier: MIT
/* Sets an interval beside the median cycle, and picks what made the difference. */
#include "viewer/why/explain.h"

#include "lib/cycles/doubts.h"

/* A second cause is named if it made this share of the difference, or more. */
#define SECOND_CAUSE_SHARE 5
/* In an interval that is no cycle, the thread's own sleep counts for less. */
#define SLEEP_DISCOUNT 8
/* Running that is cut into pieces this short is the overhead of what cuts it. */
#define STORM_GAP_NS (100 * NSEC_PER_USEC)

struct culprit_share {
	const struct part *cause;
	s64 ns;
	u32 task;
};

static s64 own_sleep_ns(const struct parts *parts, const struct part *part)
{
	s64 ns = 0;

	if (!reason_has(part->finding.is.reason, TRAIT_GROUP))
		return part->finding.is.reason == REASON_SLEEP ? part->ns : 0;
	for (size_t i = 0; i < part->children.count; i++)
		ns += own_sleep_ns(parts, part_child(parts, part, i));
	return ns;
}

/* How much of the delay lies in @part; with @culprit, only that task's share. */
static s64 weigh(const struct explanation *explanation, const struct part *part,
		 const u32 *culprit)
{
	const struct parts *parts = &explanation->parts;
	s64 ns = 0;

	if (culprit && part->children.count) {
		for (size_t i = 0; i < part->children.count; i++)
			ns += weigh(explanation, part_child(parts, part, i),
				    culprit);
		return ns;
	}
	if (culprit && part->culprit != *culprit)
		return 0;
	ns = part->ns;
	if (explanation->by_excess)
		ns -= parts_like(&explanation->usual, part);
	else if (!explanation->is_cycle)
		ns -= own_sleep_ns(parts, part) / SLEEP_DISCOUNT *
		      (SLEEP_DISCOUNT - 1);
	return MAX(ns, 0);
}

/*
 * Returns the child of @parent that weighs most, or NULL if none is left.  On a
 * tie it keeps the earlier part: parts are sorted longest first.
 */
static const struct part *heaviest(const struct explanation *explanation,
				   const struct part *parent,
				   const u32 *culprit,
				   const struct part *except)
{
	const struct part *best = NULL;
	s64 best_ns = -1;

	for (size_t i = 0; parent && i < parent->children.count; i++) {
		const struct part *part =
			part_child(&explanation->parts, parent, i);
		s64 ns = part == except ? -1 :
					  weigh(explanation, part, culprit);

		if (ns > best_ns) {
			best = part;
			best_ns = ns;
		}
	}
	return best;
}

static void sum_blame(const struct explanation *explanation,
		      const struct part *part, s64 *blame)
{
	/* NO_TASK wraps round to the first place. */
	if (!part->children.count)
		blame[part->culprit + 1] += weigh(explanation, part, NULL) + 1;
	for (size_t i = 0; i < part->children.count; i++)
		sum_blame(explanation, part_child(&explanation->parts, part, i),
			  blame);
}

/* The task with most of the blame for @cause, but for @except if that is set. */
static struct culprit_share most_blamed(const struct explanation *explanation,
					const struct part *cause,
					const u32 *except)
{
	u32 count = model_task_count(explanation->model) + 1;
	s64 *blame = new_zeroed(s64, count);
	struct culprit_share worst = { cause };

	sum_blame(explanation, cause, blame);
	for (u32 i = 0; i < count; i++)
		if (blame[i] > worst.ns && (!except || i - 1 != *except))
			worst = (struct culprit_share){ cause, blame[i],
							i - 1 };
	free(blame);
	return worst;
}

static void follow_chain(const struct explanation *explanation,
			 const struct culprit_share *share, struct chain *chain)
{
	for (const struct part *part = share->cause;
	     (part = heaviest(explanation, part, &share->task, NULL));)
		chain->links[chain->count++] = part;
}

/* The way into and out of a fault or an interrupt is seen as running. */
static bool inflates_running(const struct explanation *explanation,
			     const struct part *running,
			     const struct part *cause)
{
	const struct part *chief = part_child(&explanation->parts, cause, 0);
	s64 running_ns = weigh(explanation, running, NULL);

	return running->finding.is.cause == CAUSE_RUNNING &&
	       reason_has(chief->finding.is.reason, TRAIT_INFLATES_RUNNING) &&
	       weigh(explanation, cause, NULL) > running_ns / 3 &&
	       running_ns / (s64)chief->count < STORM_GAP_NS;
}

static void choose_causes(struct explanation *explanation)
{
	const struct part *root = explanation->parts.all.at, *first, *second;
	struct culprit_share chief, next, other = {};

	first = heaviest(explanation, root, NULL, NULL);
	second = heaviest(explanation, root, NULL, first);
	if (second && explanation->by_excess &&
	    inflates_running(explanation, first, second)) {
		const struct part *running = first;

		first = second;
		second = running;
	}
	explanation->cause = first->finding.is.cause;
	chief = most_blamed(explanation, first, NULL);
	explanation->culprit = chief.task;
	follow_chain(explanation, &chief, &explanation->chains[0]);

	next = most_blamed(explanation, first, &chief.task);
	if (second)
		other = most_blamed(explanation, second, NULL);
	if (other.ns > next.ns)
		next = other;
	if (next.ns > 1 + weigh(explanation, root, NULL) / SECOND_CAUSE_SHARE)
		follow_chain(explanation, &next, &explanation->chains[1]);
}

static void attribute_interval(const struct cycle_scan *scan, u32 task,
			       struct interval time, struct parts *parts)
{
	struct state_history history;

	state_history_init(&history, scan);
	parts_attribute(&history, task, time, parts);
	state_history_free(&history);
}

/* An interval that holds the loop's sleep is more than a cycle. */
static bool is_comparable(const struct explanation *explanation)
{
	const struct parts *parts = &explanation->parts;

	if (!explanation->loop || explanation->is_cycle)
		return explanation->loop;
	return interval_ns(explanation->time) >=
		       cycle_ns(&explanation->loop->usual) &&
	       own_sleep_ns(parts, parts->all.at) <
		       interval_ns(explanation->time) / 10;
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

static void explain(struct explanation *explanation,
		    const struct cycle_scan *scan, u32 task,
		    struct interval time)
{
	const struct loop *loop = cycle_scan_loop(scan, task);
	const struct chain *chain = &explanation->chains[0];

	explanation->scan = scan;
	explanation->model = cycle_scan_model(scan);
	explanation->task = task;
	explanation->time = time;
	explanation->loop = loop;
	attribute_interval(scan, task, time, &explanation->parts);
	explanation->compared = is_comparable(explanation);
	if (explanation->compared)
		attribute_interval(scan, task,
				   (struct interval){ loop->usual.from_ns,
						      loop->usual.to_ns },
				   &explanation->usual);
	explanation->by_excess = explanation->compared &&
				 explanation->unusual &&
				 interval_ns(time) - cycle_ns(&loop->usual) >=
					 cycle_ns(&loop->usual) / 4;
	choose_causes(explanation);
	explanation->doubt = find_doubt(explanation);
	if (explanation->untrusted) {
		explanation->cause = CAUSE_UNKNOWN;
		explanation->culprit = NO_TASK;
	}
	explanation->idle_cpu = chain->links[chain->count - 1]->idle_cpu;
}

void explain_cycle(struct explanation *explanation,
		   const struct cycle_scan *scan, u32 task,
		   const struct cycle *cycle)
{
	explanation->is_cycle = true;
	explanation->cycle = *cycle;
	explanation->omits_cycles =
		cycle_scan_omits(scan, cycle_scan_loop(scan, task));
	explanation->untrusted = doubt_of_cycle(
		cycle_scan_options(scan), cycle_scan_loop(scan, task), cycle);
	explanation->unusual =
		!explanation->untrusted &&
		cycle_is_unusual(cycle_scan_loop(scan, task), cycle,
				 cycle_scan_options(scan)->deadline_ns);
	explain(explanation, scan, task,
		(struct interval){ cycle->from_ns, cycle->to_ns });
}

void explain_interval(struct explanation *explanation,
		      const struct cycle_scan *scan, u32 task,
		      struct interval time)
{
	explanation->unusual = true;
	explain(explanation, scan, task, time);
}

void explanation_free(struct explanation *explanation)
{
	parts_free(&explanation->parts);
	parts_free(&explanation->usual);
}

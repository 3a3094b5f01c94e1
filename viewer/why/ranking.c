// SPDX-License-Identifier: MIT
#include "viewer/why/ranking.h"

#include "lib/base/sorted.h"

/* Each thread that is explained costs two more passes over part of the log. */
#define THREADS_EXPLAINED 10

static bool is_realtime(const struct loop *loop)
{
	return loop_is_urgent(&loop->info);
}

/* A busy thread's ordinary gaps are of less interest than any loop. */
static bool has_only_gaps(const struct loop *loop)
{
	return loop->info.kind == CYCLE_BY_GAP && loop->lateness != LATE;
}

static int latest_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = COMPARE(b->is_urgent, a->is_urgent);

	order = order ?:
			COMPARE(lateness_for_ranking(b->loop),
				lateness_for_ranking(a->loop));
	order = order ?: COMPARE(a->is_blamed, b->is_blamed);
	order = order ?: COMPARE(is_realtime(b->loop), is_realtime(a->loop));
	order = order ?:
			COMPARE(has_only_gaps(a->loop), has_only_gaps(b->loop));
	order = order ?:
			COMPARE(loop_is_paced(b->loop), loop_is_paced(a->loop));
	order = order ?: lateness_compare(b->loop, a->loop);
	return order ?: COMPARE(a->task, b->task);
}

void ranking_take_cause(struct ranked *thread,
			const struct explanation *explanation)
{
	thread->explained = explanation->unusual &&
			    !explanation->cycle.is_possible;
	thread->cause = explanation->cause;
	thread->culprit = explanation->culprit;
}

static void explain_thread(struct ranked *thread, const struct cycle_scan *scan,
			   struct explanation *explanation)
{
	explain_cycle(explanation, scan, thread->task,
		      lateness_witness(thread->loop));
	ranking_take_cause(thread, explanation);
}

/* A wait for a whole period starves a thread, and so does any very long one. */
static bool is_starving(const struct loop *loop, s64 waited_ns)
{
	return waited_ns >= STARVED_NS ||
	       (loop->keeps_period && waited_ns > loop->period_ns);
}

static bool may_be_starved(const struct loop *loop)
{
	const struct cycle *worst = loop->worst.at;

	return loop->lateness == LATE &&
	       !cycle_kind_is_marked(loop->info.kind) &&
	       is_starving(loop, cycle_ns(worst) - worst->ran_ns);
}

/* Among many rivals a real-time one may be the longest, and still have little of the time. */
static bool was_kept_by_realtime(const struct explanation *explanation)
{
	s64 whole_ns = interval_ns(explanation->time), ns = 0;

	array_for_each(part, &explanation->parts.all) {
		const struct finding *finding = &part->finding;

		if (reason_has(finding->is.reason, TRAIT_OTHER_RAN_INSTEAD) &&
		    prio_is_realtime(finding->other_prio) &&
		    !cycle_scan_is_system_thread(explanation->scan,
						 finding->is.other))
			ns += part->ns;
	}
	return ns > whole_ns / 2 && is_starving(explanation->loop, whole_ns);
}

static void find_starved(struct ranking *ranking, const struct cycle_scan *scan)
{
	size_t tried = 0;

	array_for_each(thread, &ranking->threads) {
		struct explanation explanation = {};

		if (thread->is_urgent || !may_be_starved(thread->loop) ||
		    tried++ >= THREADS_EXPLAINED)
			continue;
		explain_thread(thread, scan, &explanation);
		thread->is_urgent = was_kept_by_realtime(&explanation);
		ranking->has_urgent |= thread->is_urgent;
		explanation_free(&explanation);
	}
}

static bool is_on_chain(const struct explanation *explanation, u32 task)
{
	const struct chain *chain = &explanation->chains[0];

	for (size_t i = 0; i < chain->count; i++)
		if (chain->links[i]->finding.is.task == task)
			return true;
	return explanation->culprit == task;
}

static bool waited_for(const struct explanation *explanation, u32 task)
{
	array_for_each(part, &explanation->parts.all)
		if (part->finding.is.reason == REASON_WAKER &&
		    part->finding.is.task == explanation->task &&
		    part->finding.is.other == task)
			return true;
	return false;
}

/* Such a thread begins its chain, and ends it too. */
static bool awaits_replies(const struct explanation *explanation)
{
	array_for_each(part, &explanation->usual.all)
		if (part->finding.is.reason == REASON_WAKER &&
		    part->finding.is.task == explanation->task)
			return explanation->cycle.root == explanation->task;
	return false;
}

/*
 * With one release, the later thread is the victim, unless the earlier awaits its
 * reply.  A thread that polls has a gap whenever a higher one is late.  A frame
 * scheduler gives its own blame.
 */
static bool has_part_in(const struct explanation *suspect,
			const struct explanation *victim)
{
	const struct cycle *own = &suspect->cycle, *other = &victim->cycle;
	bool polls = suspect->loop->info.kind == CYCLE_BY_GAP;

	if (polls && (victim->culprit == suspect->task ||
		      victim->loop->info.prio < suspect->loop->info.prio))
		return true;
	if (own->fault || own->from_ns >= other->to_ns ||
	    other->from_ns >= own->to_ns)
		return false;
	if (is_realtime(suspect->loop) && !is_realtime(victim->loop))
		return victim->culprit == suspect->task;
	if (own->root == other->root &&
	    (awaits_replies(suspect) || awaits_replies(victim)))
		return awaits_replies(victim);
	if (own->from_ns == other->from_ns && own->root == other->root)
		return own->started_ns < other->started_ns ?
			       !waited_for(suspect, victim->task) :
			       waited_for(victim, suspect->task);
	return is_on_chain(victim, suspect->task);
}

/* The victim comes before the culprit. */
static void find_blamed(struct ranking *ranking, const struct cycle_scan *scan)
{
	struct explanation *all =
		new_zeroed(struct explanation, THREADS_EXPLAINED);
	struct ranked *threads = ranking->threads.at;
	size_t count = MIN(ranking->threads.count, THREADS_EXPLAINED);

	for (size_t i = 0; i < count; i++)
		if (lateness_for_ranking(threads[i].loop) == LATE)
			explain_thread(&threads[i], scan, &all[i]);
	for (size_t victim = 0; victim < count; victim++)
		for (size_t i = 0; i < count; i++)
			threads[i].is_blamed |=
				i != victim && all[i].loop &&
				all[victim].loop &&
				threads[victim].is_urgent >=
					threads[i].is_urgent &&
				has_part_in(&all[i], &all[victim]);
	for (size_t i = 0; i < count; i++)
		explanation_free(&all[i]);
	free(all);
}

static void keep_urgent(struct ranking *ranking)
{
	while (!ranking->threads.at[ranking->threads.count - 1].is_urgent) {
		const struct loop *loop =
			ranking->threads.at[--ranking->threads.count].loop;

		if (loop->lateness == LATE && loop->keeps_period &&
		    cycle_ns(&loop->longest) > loop->period_ns)
			ranking->overran = loop->info.task;
	}
}

void ranking_make(struct ranking *ranking, const struct cycle_scan *scan,
		  const bool *tasks)
{
	const struct cycle_marks *marks = &cycle_scan_options(scan)->marks;

	*ranking = (struct ranking){ .overran = NO_TASK };
	for (u32 task = 0; task < model_task_count(cycle_scan_model(scan));
	     task++) {
		const struct loop *loop = cycle_scan_loop(scan, task);
		bool is_urgent;

		if (!loop || (tasks ? !tasks[task] :
				      cycle_scan_is_system_thread(scan, task)))
			continue;
		is_urgent = marks->span || marks->begin || is_realtime(loop);
		*array_push(&ranking->threads) =
			(struct ranked){ task, loop, is_urgent };
		ranking->has_urgent |= is_urgent;
	}
	array_sort(&ranking->threads, latest_first);
	if (!tasks && ranking->has_urgent) {
		find_starved(ranking, scan);
		array_sort(&ranking->threads, latest_first);
		keep_urgent(ranking);
	}
	if (ranking->threads.count > 1 || cycle_scan_trigger(scan))
		find_blamed(ranking, scan);
	array_sort(&ranking->threads, latest_first);
}

/* A program learns of a miss at the end of that cycle, or in the next. */
static const struct cycle *late_at_trigger(const struct cycle_scan *scan,
					   const struct loop *loop)
{
	const struct cycle *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(loop->before_trigger); i++) {
		const struct cycle *cycle = &loop->before_trigger[i];

		if (explain_passed_limit(scan, loop->info.task, cycle))
			return cycle;
		if (!found && loop_measure_ns(loop, cycle) &&
		    lateness_of_cycle(loop, cycle))
			found = cycle;
	}
	return found;
}

void ranking_begin_at_trigger(struct ranking *ranking,
			      const struct cycle_scan *scan)
{
	const struct scan_trigger *trigger = cycle_scan_trigger(scan);
	struct ranked *all = ranking->threads.at, *chosen = NULL, first;

	if (!trigger || trigger->task == NO_TASK)
		return;
	array_for_each(thread, &ranking->threads)
		if ((!chosen || thread->task == trigger->task) &&
		    late_at_trigger(scan, thread->loop))
			chosen = thread;
	if (!chosen)
		return;
	first = *chosen;
	memmove(all + 1, all, (chosen - all) * sizeof(*all));
	*all = first;
	ranking->triggered = late_at_trigger(scan, first.loop);
}

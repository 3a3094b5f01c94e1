// SPDX-License-Identifier: MIT
/* Picks the parts that made the difference, and follows them to a culprit. */
#include "viewer/why/causes.h"

#include "lib/base/sorted.h"

struct culprit_share {
	const struct part *cause;
	s64 ns;
	u32 task;
};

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
		ns -= part_own_sleep_ns(parts, part) / NEGLIGIBLE_SHARE *
		      (NEGLIGIBLE_SHARE - 1);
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

struct blamed_leaves {
	ARRAY(struct culprit_share) all;
};

static void list_blame(const struct explanation *explanation,
		       const struct part *part, struct blamed_leaves *blame)
{
	if (!part->children.count)
		*array_push(&blame->all) = (struct culprit_share){
			.ns = weigh(explanation, part, NULL) + 1,
			.task = part->culprit
		};
	for (size_t i = 0; i < part->children.count; i++)
		list_blame(explanation,
			   part_child(&explanation->parts, part, i), blame);
}

/* NO_TASK wraps round to the first place. */
static int by_task(const void *left, const void *right)
{
	const struct culprit_share *a = left, *b = right;

	return COMPARE(a->task + 1, b->task + 1);
}

/* The task with most of the blame for @cause, but for @except if that is set. */
static struct culprit_share most_blamed(const struct explanation *explanation,
					const struct part *cause,
					const u32 *except)
{
	struct culprit_share worst = { cause }, sum = { cause };
	struct blamed_leaves blame = {};

	list_blame(explanation, cause, &blame);
	array_sort(&blame.all, by_task);
	array_for_each(leaf, &blame.all) {
		sum.ns = leaf->ns + (leaf->task == sum.task ? sum.ns : 0);
		sum.task = leaf->task;
		if (sum.ns > worst.ns && (!except || sum.task != *except))
			worst = sum;
	}
	free(blame.all.at);
	return worst;
}

/* Extends @chain from its last link, along the time that is @culprit's. */
static void follow_chain(const struct explanation *explanation, u32 culprit,
			 struct chain *chain)
{
	for (const struct part *part = chain_parent(chain, chain->count);
	     (part = heaviest(explanation, part, &culprit, NULL));)
		chain->links[chain->count++] = part;
}

/* The child of @parent that weighs most among those of @cause, and their weight. */
static struct culprit_share weigh_cause(const struct explanation *explanation,
					const struct part *parent,
					enum cause cause)
{
	struct culprit_share sum = {};
	s64 most_ns = 0;

	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part =
			part_child(&explanation->parts, parent, i);
		s64 ns;

		if (part->finding.is.cause != cause)
			continue;
		ns = weigh(explanation, part, NULL);
		sum.ns += ns;
		if (ns > most_ns) {
			sum.cause = part;
			most_ns = ns;
		}
	}
	return sum;
}

/*
 * A second cause may be shared among so many tasks that none stands out.  This
 * follows the heaviest that branches off the main chain, if it is over @least_ns.
 */
static void follow_shared_cause(struct explanation *explanation, s64 least_ns)
{
	const struct chain *first = &explanation->chains[0];
	struct chain *second = &explanation->chains[1];

	for (size_t i = 0; i <= first->count; i++) {
		const struct part *parent = i ? chain_parent(first, i - 1) :
						explanation->parts.all.at;
		enum cause told = chain_parent(first, i)->finding.is.cause;

		for (enum cause cause = 0; cause <= CAUSE_UNKNOWN; cause++) {
			struct culprit_share sum =
				weigh_cause(explanation, parent, cause);

			if (cause == told || sum.ns <= least_ns)
				continue;
			least_ns = sum.ns;
			*second = *first;
			second->count = i;
			*(i ? &second->links[i - 1] : &second->cause) =
				sum.cause;
		}
	}
	if (second->cause)
		follow_chain(explanation,
			     most_blamed(explanation,
					 chain_parent(second, second->count),
					 NULL)
				     .task,
			     second);
}

/* Whether @running is a run, and @part is large enough to take its place as the cause. */
static bool may_replace_run(const struct explanation *explanation,
			    const struct part *running, const struct part *part)
{
	s64 ns = weigh(explanation, part, NULL);

	return running->finding.is.cause == CAUSE_RUNNING &&
	       ns > (ns + weigh(explanation, running, NULL)) / EXCEPTION_SHARE;
}

/* The way into and out of a fault or an interrupt is seen as running. */
static bool inflates_running(const struct explanation *explanation,
			     const struct part *running,
			     const struct part *cause)
{
	const struct part *chief = part_child(&explanation->parts, cause, 0);
	s64 running_ns = weigh(explanation, running, NULL);

	return reason_has(chief->finding.is.reason, TRAIT_INFLATES_RUNNING) &&
	       may_replace_run(explanation, running, cause) &&
	       running_ns / (s64)chief->count < KERNEL_PATH_NS;
}

/* A timer shows an absence only from its due time on, and the rest is seen as running. */
static bool accounts_for_run(const struct explanation *explanation,
			     const struct part *running,
			     const struct part *cause)
{
	const struct part *chief = part_child(&explanation->parts, cause, 0);
	s64 running_ns = weigh(explanation, running, NULL);
	s64 both_ns = weigh(explanation, chief, NULL) + running_ns;

	return part_is_absence(chief) &&
	       may_replace_run(explanation, running, chief) &&
	       running_ns - chief->finding.lead_ns < both_ns / NEGLIGIBLE_SHARE;
}

void causes_choose(struct explanation *explanation)
{
	const struct part *root = explanation->parts.all.at, *first, *second;
	struct culprit_share chief, next, other = {};
	bool compares;
	s64 least_ns = 1 + weigh(explanation, root, NULL) / SECOND_CAUSE_SHARE;

	first = heaviest(explanation, root, NULL, NULL);
	second = heaviest(explanation, root, NULL, first);
	compares = second && explanation->by_excess;
	if (compares && (inflates_running(explanation, first, second) ||
			 accounts_for_run(explanation, first, second))) {
		const struct part *running = first;

		first = second;
		second = running;
	}
	explanation->cause = first->finding.is.cause;
	chief = most_blamed(explanation, first, NULL);
	explanation->culprit = chief.task;
	explanation->chains[0].cause = first;
	follow_chain(explanation, chief.task, &explanation->chains[0]);
	/* The long run is part of the absence, and so is no second cause. */
	if (compares && accounts_for_run(explanation, second, first))
		return;

	next = most_blamed(explanation, first, &chief.task);
	if (second)
		other = most_blamed(explanation, second, NULL);
	if (other.ns > next.ns)
		next = other;
	if (next.ns <= least_ns) {
		follow_shared_cause(explanation, least_ns);
		return;
	}
	explanation->chains[1].cause = next.cause;
	follow_chain(explanation, next.task, &explanation->chains[1]);
}

/* A number for the interrupt or the other task that @part names, else 0. */
static u64 source_of(const struct part *part)
{
	if (part->finding.is.reason == REASON_INTERRUPT)
		return 1ULL << 32 | part->finding.is.id;
	return (u32)(part->finding.is.other + 1);
}

/* Adds up the parts by their source, since one task can hold several locks. */
static void count_sources(const struct parts *parts, const struct part *parent,
			  const struct part *link, struct cause_sum *sum)
{
	s64 *times = new_zeroed(s64, parent->children.count), longest_ns = 0;
	struct map numbers = {};

	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part = part_child(parts, parent, i);
		u64 source = source_of(part);
		u32 number;

		if (!source || part->finding.is.cause != link->finding.is.cause)
			continue;
		number = map_get(&numbers, source);
		if (number == MAP_NONE) {
			number = sum->sources++;
			map_put(&numbers, source, number);
		}
		times[number] += part->ns;
		longest_ns = MAX(longest_ns, times[number]);
		if (source == source_of(link))
			sum->source_ns = times[number];
	}
	sum->is_longest = sum->source_ns == longest_ns;
	map_free(&numbers);
	free(times);
}

struct cause_sum causes_sum(const struct explanation *explanation,
			    const struct chain *chain, size_t at,
			    const struct part *also_told)
{
	const struct part *parent = chain_parent(chain, at);
	const struct part *link = chain->links[at];
	s64 weight_ns = 0, untold_ns = 0;
	struct cause_sum sum = {};

	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part =
			part_child(&explanation->parts, parent, i);
		s64 ns = weigh(explanation, part, NULL);

		if (part->finding.is.cause != link->finding.is.cause)
			continue;
		sum.ns += part->ns;
		weight_ns += ns;
		untold_ns += part == link || part == also_told ? 0 : ns;
	}
	sum.matters = untold_ns > weight_ns / SECOND_CAUSE_SHARE;
	if (sum.matters)
		count_sources(&explanation->parts, parent, link, &sum);
	return sum;
}

/*
 * Whether @link says more than @last did.  That a task ran in its handler does
 * not, and nor does a disk's own thread.
 */
static bool adds_to(const struct finding *link, const struct finding *last)
{
	if (link->is.reason == REASON_CALL ||
	    (last->is.reason == REASON_DISK && link->is.cause == CAUSE_IO))
		return false;
	return link->is.reason != REASON_RUNNING ||
	       link->is.task != last->is.task;
}

size_t chain_length(const struct chain *chain)
{
	size_t length = MIN(chain->count, 1);

	while (length < chain->count &&
	       adds_to(&chain->links[length]->finding,
		       &chain->links[length - 1]->finding))
		length++;
	return length;
}

size_t chain_tasks_between(const struct chain *chain, size_t from, size_t to)
{
	size_t changes = 0;

	for (size_t i = from; i < to; i++)
		changes += chain->links[i]->finding.is.task !=
			   chain->links[i + 1]->finding.is.task;
	return changes ? changes - 1 : 0;
}

// SPDX-License-Identifier: MIT
/*
 * The cycles that begin late because of one are an incident with it, and share the
 * cause of its worst cycle.  Threads' cycles are found out of step with each other, so
 * incidents are gathered, and then explained in the order of time.
 */
#include "viewer/run/tail_groups.h"

#include "lib/base/sorted.h"

#define MOST_HELD 65536
#define NO_INCIDENT UINT32_MAX

struct incident {
	struct tail *tail;
	struct cycle_place worst;
	s64 began_ns;
	u64 cycles;
	struct tail_group *group; /* once it is explained */
	/* It goes on from an earlier batch, where it had this group; or NULL. */
	struct tail_group *earlier_group;
	s64 earlier_worst_ns;
};

struct held_cycle {
	struct judged_cycle judged;
	u32 incident; /* or NO_INCIDENT */
};

/* The incident that a loop's next cycle may belong to. */
struct loop_overrun {
	bool is_open;
	u32 incident; /* NO_INCIDENT if it was in an earlier batch */
	s64 from_ns; /* of its last cycle */
	s64 worst_ns;
	struct tail_group *group; /* in that earlier batch */
};

struct tail_sorter {
	struct tail_sorter_options options;
	struct explainer *explainer;
	ARRAY(struct incident) incidents;
	ARRAY(struct held_cycle) held;
	ARRAY(struct incident *) order; /* in which the incidents are explained */
	size_t explained; /* of @order */
	size_t taken; /* in this batch, held or not */
	struct loop_overrun *overruns; /* by the loop's number */
};

struct tail_sorter *tail_sorter_new(const struct tail_sorter_options *options)
{
	struct tail_sorter *sorter = new_zeroed(struct tail_sorter, 1);

	sorter->options = *options;
	sorter->explainer = explainer_new(options->scan);
	sorter->overruns = new_zeroed(struct loop_overrun,
				      cycle_scan_loop_count(options->scan) + 1);
	return sorter;
}

static int by_release(const void *left, const void *right)
{
	const struct incident *a = *(struct incident *const *)left;
	const struct incident *b = *(struct incident *const *)right;

	return COMPARE(a->worst.cycle.from_ns, b->worst.cycle.from_ns) ?:
		       COMPARE(a, b);
}

static struct tail_group *explain_incident(struct tail_sorter *sorter,
					   const struct incident *incident)
{
	const struct tail_sorter_options *options = &sorter->options;
	const struct cycle_place *worst = &incident->worst;
	struct answer answer = { .symbols = options->symbols,
				 .ascii = options->ascii };

	if (incident->earlier_group &&
	    cycle_place_length_ns(worst) <= incident->earlier_worst_ns)
		return incident->earlier_group;
	answer.explanation = explainer_explain(
		sorter->explainer,
		cycle_scan_numbered_loop(options->scan, worst->loop),
		&worst->cycle, worst->measure);
	return tail_group_of(incident->tail, &answer, worst);
}

static void count_incident(struct tail_sorter *sorter,
			   struct incident *incident)
{
	struct loop_overrun *overrun = &sorter->overruns[incident->worst.loop];
	struct tail_group *group = explain_incident(sorter, incident);

	incident->group = group;
	group->cycles += incident->cycles;
	if (group != incident->earlier_group) {
		group->incidents++;
		recurrence_add(&group->recurrence, sorter->options.boot,
			       sorter->options.start_ns + incident->began_ns);
	}
	if (overrun->incident == incident - sorter->incidents.at) {
		overrun->incident = NO_INCIDENT;
		overrun->group = group;
	}
}

static void end_batch(struct tail_sorter *sorter)
{
	array_for_each(held, &sorter->held) {
		if (held->incident != NO_INCIDENT)
			held->judged.group =
				sorter->incidents.at[held->incident].group;
		sorter->options.take(sorter->options.arg, &held->judged);
	}
	sorter->incidents.count = sorter->held.count = 0;
	sorter->order.count = sorter->explained = sorter->taken = 0;
}

bool tail_sorter_work(struct tail_sorter *sorter)
{
	if (!sorter->explained) {
		array_for_each(incident, &sorter->incidents)
			*array_push(&sorter->order) = incident;
		array_sort(&sorter->order, by_release);
	}
	if (sorter->explained == sorter->order.count) {
		end_batch(sorter);
		return false;
	}
	count_incident(sorter, sorter->order.at[sorter->explained++]);
	return true;
}

static void flush(struct tail_sorter *sorter)
{
	while (tail_sorter_work(sorter))
		;
}

/* Batches end at the same cycles with a taker or without, and so give the same groups. */
bool tail_sorter_is_full(const struct tail_sorter *sorter)
{
	return sorter->taken == MOST_HELD;
}

static struct incident *incident_of(struct tail_sorter *sorter,
				    struct loop_overrun *overrun,
				    struct tail *tail,
				    const struct cycle_place *place)
{
	if (!overrun->is_open)
		*overrun = (struct loop_overrun){ true, NO_INCIDENT };
	if (overrun->incident == NO_INCIDENT) {
		overrun->incident = sorter->incidents.count;
		*array_push(&sorter->incidents) = (struct incident){
			tail,
			*place,
			place->cycle.from_ns,
			.earlier_group = overrun->group,
			.earlier_worst_ns = overrun->worst_ns,
		};
	}
	return &sorter->incidents.at[overrun->incident];
}

static u32 add_late(struct tail_sorter *sorter, struct tail *tail,
		    const struct loop *loop, const struct cycle *cycle)
{
	struct cycle_place place = { sorter->options.part, loop->info.task,
				     loop->info.number,
				     lateness_measure(loop, cycle), *cycle };
	struct loop_overrun *overrun = &sorter->overruns[loop->info.number];
	struct incident *incident = incident_of(sorter, overrun, tail, &place);
	s64 ns = cycle_place_length_ns(&place);

	place.cycle.followers = incident->cycles++;
	if (ns > cycle_place_length_ns(&incident->worst))
		incident->worst = place;
	incident->worst.cycle.followers = place.cycle.followers;
	overrun->worst_ns = MAX(overrun->worst_ns, ns);
	overrun->from_ns = cycle->from_ns;
	return overrun->incident;
}

void tail_sorter_add(struct tail_sorter *sorter, struct tail *tail,
		     void *thread, const struct loop *loop,
		     const struct cycle *cycle)
{
	struct loop_overrun *overrun = &sorter->overruns[loop->info.number];
	struct held_cycle held = { { thread, loop, *cycle }, NO_INCIDENT };

	if (tail_sorter_is_full(sorter))
		flush(sorter);
	if (!cycle->behind && cycle->from_ns > overrun->from_ns)
		overrun->is_open = false;
	if (lateness_is_in_tail(loop, cycle))
		held.incident = add_late(sorter, tail, loop, cycle);
	if (sorter->options.take)
		*array_push(&sorter->held) = held;
	sorter->taken++;
}

void tail_sorter_finish(struct tail_sorter *sorter)
{
	flush(sorter);
	tail_sorter_free(sorter);
}

void tail_sorter_free(struct tail_sorter *sorter)
{
	explainer_free(sorter->explainer);
	free(sorter->incidents.at);
	free(sorter->held.at);
	free(sorter->order.at);
	free(sorter->overruns);
	free(sorter);
}

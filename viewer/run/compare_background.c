// SPDX-License-Identifier: MIT
/*
 * A load does now and then what it seldom does, so one of two like runs may have a few
 * long delays.  Their lengths cannot tell those from a new fault, but their causes can.
 */
#include <stdio.h>

#include "lib/base/sorted.h"
#include "viewer/run/compare.h"

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct task_load *)a)->comm,
		      ((const struct task_load *)b)->comm);
}

void compare_add_loads(struct compared_run *run, const struct run_part *part)
{
	size_t kept = 0;

	run->recorded_ns += model_end_ns(part->model);
	for (u32 task = 0; task < model_task_count(part->model); task++) {
		const char *name =
			model_task_name(part->model, task, END_OF_TIME);
		struct task_load load = { "",
					  cycle_scan_ran_ns(part->scan, task) };

		if (!name || !load.ran_ns ||
		    prio_is_realtime(model_task(part->model, task)->prio))
			continue;
		snprintf(load.comm, sizeof(load.comm), "%s", name);
		*array_push(&run->loads) = load;
	}
	array_sort(&run->loads, by_name);
	array_for_each(load, &run->loads) {
		if (kept && !by_name(load, &run->loads.at[kept - 1]))
			run->loads.at[kept - 1].ran_ns += load->ran_ns;
		else
			run->loads.at[kept++] = *load;
	}
	run->loads.count = kept;
}

static bool is_busy(const struct compared_run *run, const char *comm)
{
	array_for_each(load, &run->loads)
		if (!strcmp(load->comm, comm))
			return load->ran_ns > run->recorded_ns / RARE_SHARE;
	return false;
}

/* Whether @tail has delays of that reason often, and from more than one place. */
static bool is_common(const struct tail *tail, const struct tail_group *like)
{
	u64 incidents = 0, groups = 0;

	array_for_each(group, &tail->groups) {
		if (strcmp((*group)->reason ?: "", like->reason ?: "") != 0)
			continue;
		incidents += (*group)->incidents;
		groups++;
	}
	return incidents > RARE_CYCLES && groups > 1;
}

static bool is_background(const struct run_comparison *comparison,
			  const struct thread_pair *pair, enum run_side side,
			  const struct tail_group *group)
{
	if (is_common(&pair_thread(pair, other_side(side))->tail, group))
		return true;
	return group->culprit &&
	       !compare_names_match(group->culprit,
				    pair_thread(pair, side)->comm) &&
	       is_busy(&comparison->runs[OLD_RUN], group->culprit) &&
	       is_busy(&comparison->runs[NEW_RUN], group->culprit);
}

/* Under other settings, the other run was not exposed in the same way. */
bool compare_has_background(const struct run_comparison *comparison,
			    const struct thread_pair *pair, enum run_side side)
{
	const struct run_sample *other = &pair->sides[other_side(side)]->sample;
	s64 balance_ns = 0;

	if (comparison->machine.all.count || pair->settings.all.count)
		return false;
	array_for_each(entry, &pair_thread(pair, side)->tail.groups) {
		const struct tail_group *group = *entry;
		s64 excess_ns =
			MAX(group->worst_ns -
				    other->figures_ns[group->worst.measure]
						     [FIGURE_MAX],
			    0);

		balance_ns += is_background(comparison, pair, side, group) ?
				      excess_ns :
				      -excess_ns;
	}
	return balance_ns > 0;
}

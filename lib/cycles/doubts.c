// SPDX-License-Identifier: MIT
#include "lib/cycles/doubts.h"

const struct anomaly *doubt_between(const struct cycle_options *options,
				    const struct loop *loop, s64 from_ns,
				    s64 to_ns)
{
	const struct anomaly *worst = NULL;

	array_for_each(doubt, &options->doubts.list)
		if (anomaly_meets(doubt, from_ns, to_ns) &&
		    (doubt->pid == NO_TID ||
		     (loop && cycle_kind_is_marked(loop->info.kind))) &&
		    (!worst || doubt->size_ns > worst->size_ns))
			worst = doubt;
	return worst;
}

/*
 * A frame scheduler judges its overruns without the log's clock.  A step back seems
 * smaller than it is by the time between the events around it.
 */
const struct anomaly *doubt_of_cycle(const struct cycle_options *options,
				     const struct loop *loop,
				     const struct cycle *cycle)
{
	const struct anomaly *doubt =
		doubt_between(options, loop, cycle->from_ns, cycle->to_ns);

	if (!doubt || cycle->fault)
		return NULL;
	return (cycle_ns(cycle) - LONGEST_TICK_NS) / 2 > doubt->size_ns ? NULL :
									  doubt;
}

// SPDX-License-Identifier: MIT
/* Finds the next late cycle, and reads only the buckets that have one. */
#include "lib/base/sorted.h"
#include "viewer/ui/responses.h"

struct late_reading {
	const struct responses *responses;
	loop_cycles *late;
};

static void take_if_late(void *arg, const struct loop *loop,
			 const struct cycle *cycle)
{
	const struct late_reading *reading = arg;
	const struct thread_responses *thread =
		responses_of(reading->responses, loop->info.task);

	if (thread && thread->is_judged &&
	    responses_cycle_is_late(reading->responses, loop, cycle))
		*array_push(reading->late) =
			(struct loop_cycle){ loop, *cycle };
}

static int compare_place(const struct loop_cycle *late, s64 ns, s64 task)
{
	return COMPARE(late->cycle.from_ns, ns) ?:
		       COMPARE((s64)late->loop->info.task, task);
}

static bool is_nearer(const struct loop_cycle *late,
		      const struct loop_cycle *found, int direction)
{
	return !found->loop ||
	       compare_place(late, found->cycle.from_ns,
			     found->loop->info.task) == -direction;
}

bool late_cycles_step(struct responses *responses, s64 ns, s64 task,
		      int direction, struct loop_cycle *found)
{
	s64 end = responses->grid.columns;
	s64 bucket = MIN(MAX(ns, 0) / responses->grid.cell_ns, end - 1);
	loop_cycles in_bucket = {};
	struct late_reading reading = { responses, &in_bucket };

	found->loop = NULL;
	for (; !found->loop && bucket >= 0 && bucket < end;
	     bucket += direction) {
		in_bucket.count = 0;
		if (responses->late_releases[bucket])
			responses_read_buckets(responses, bucket, 1,
					       take_if_late, &reading);
		array_for_each(late, &in_bucket)
			if (compare_place(late, ns, task) == direction &&
			    is_nearer(late, found, direction))
				*found = *late;
	}
	free(in_bucket.at);
	return found->loop;
}

// SPDX-License-Identifier: MIT
/* An activity's cycles, which are its minor frames. */
#include "lib/cycles/finder.h"

/* A frame that began this share of its period late counts from when it was due. */
#define LATE_SHARE 4

static struct cycle cycle_of(const struct loop *loop,
			     const struct minor_frame *frame, s16 cpu)
{
	struct cycle cycle = { frame->from_ns, .ran_ns = NO_TIME,
			       .frame = frame->number, .minor = frame->minor,
			       .cpu = cpu };

	if (frame->period_ns != NO_TIME &&
	    frame->late_ns > frame->period_ns / LATE_SHARE) {
		cycle.from_ns =
			MAX(frame->from_ns - frame->late_ns, loop->last_to_ns);
		cycle.timed = true;
	}
	return cycle;
}

static struct loop *frame_loop(struct cycle_finder *finder)
{
	return cycle_finder_candidate(finder, CYCLE_BY_FRAME, 0);
}

bool cycle_finder_enter_frame(struct cycle_finder *finder,
			      const struct minor_frame *frame, s16 cpu, u8 prio,
			      u8 policy)
{
	struct loop *loop;

	if (finder->finished)
		return false;
	loop = frame_loop(finder);
	/* One that is held has lost its real-time priority for the while. */
	if (!loop->wakes || prio_is_realtime(prio)) {
		loop->prio = prio;
		loop->policy = policy;
	}
	if (loop->is_open && loop->open.frame == frame->number)
		return false;
	cycle_finder_open(finder, loop, cycle_of(loop, frame, cpu));
	loop->wakes++;
	loop->realtime_wakes++;
	return true;
}

void cycle_finder_fail_frame(struct cycle_finder *finder,
			     enum cycle_fault fault)
{
	if (!finder->finished)
		frame_loop(finder)->open.fault =
			MAX(frame_loop(finder)->open.fault, fault);
}

void cycle_finder_leave_frame(struct cycle_finder *finder, s64 ns)
{
	struct loop *loop;

	if (finder->finished)
		return;
	loop = frame_loop(finder);
	loop->lost += loop->is_open && ns == NO_TIME;
	cycle_finder_close(finder, loop, ns, ENDS_ASLEEP);
}

// SPDX-License-Identifier: MIT
/* An activity's cycles, which are its minor frames. */
#include "lib/cycles/finder.h"

/* A frame that began this share of its period late counts from when it was due. */
#define LATE_SHARE 4

static struct cycle cycle_of(const struct rhythm *rhythm,
			     const struct minor_frame *frame, s16 cpu)
{
	struct cycle cycle = { frame->from_ns, .ran_ns = NO_TIME,
			       .frame = frame->number, .minor = frame->minor,
			       .cpu = cpu };

	if (frame->period_ns != NO_TIME &&
	    frame->late_ns > frame->period_ns / LATE_SHARE) {
		cycle.from_ns = MAX(frame->from_ns - frame->late_ns,
				    rhythm->last_to_ns);
		cycle.timed = true;
	}
	return cycle;
}

static struct rhythm *frame_rhythm(struct cycler *cycler)
{
	return cycler_rhythm(cycler, BEAT_FRAME, 0);
}

bool cycler_enter_frame(struct cycler *cycler, const struct minor_frame *frame,
			s16 cpu, u8 prio, u8 policy)
{
	struct rhythm *rhythm;

	if (cycler->settled)
		return false;
	rhythm = frame_rhythm(cycler);
	/* One that is held has lost its real-time priority for the while. */
	if (!rhythm->wakes || prio_is_realtime(prio)) {
		rhythm->prio = prio;
		rhythm->policy = policy;
	}
	if (rhythm->is_open && rhythm->open.frame == frame->number)
		return false;
	cycler_open(cycler, rhythm, cycle_of(rhythm, frame, cpu));
	rhythm->wakes++;
	rhythm->realtime_wakes++;
	return true;
}

void cycler_fail_frame(struct cycler *cycler, enum cycle_fault fault)
{
	if (!cycler->settled)
		frame_rhythm(cycler)->open.fault =
			MAX(frame_rhythm(cycler)->open.fault, fault);
}

void cycler_leave_frame(struct cycler *cycler, s64 ns)
{
	struct rhythm *rhythm;

	if (cycler->settled)
		return;
	rhythm = frame_rhythm(cycler);
	rhythm->lost += rhythm->is_open && ns == NO_TIME;
	cycler_close(cycler, rhythm, ns, ENDS_ASLEEP);
}

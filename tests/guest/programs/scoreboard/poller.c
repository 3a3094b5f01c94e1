// SPDX-License-Identifier: MIT
/* A real-time thread that polls.  Its cycles are the gaps that its clock shows. */
#include "scoreboard.h"

/* A pass takes a third of this, and the shortest interrupt takes more. */
#define GAP 900

void poller_run(void)
{
	/* It begins and ends between two ticks, so that no gap is at an edge. */
	long long from = first_release - MILLISECOND / 2,
		  to = from + CYCLES * period, last;

	/* A log cannot show when a running thread's priority changed, so it waits asleep. */
	sleep_until(from);
	fifo(LOOP_PRIORITY);
	for (last = now(); last < to;) {
		long long time;

		PASS_TIME();
		time = now();
		if (time - last > GAP)
			record_cycle(last, time, time);
		last = time;
	}
}

// SPDX-License-Identifier: MIT
/* Sleeps 50 times on CPU 1, and logs the time that it asks for before each. */
#include "workload.h"

int main(void)
{
	pin(1);
	fifo(80);
	fact("main", getpid());
	rtmon_mark("cycles", 0);
	for (int i = 0; i < 50; i++) {
		long long due = now() + 10 * MILLISECOND;
		struct timespec until = { due / SECOND, due % SECOND };

		rtmon_counter("due", due);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	}
	rtmon_mark("end", 0);
	return 0;
}

// SPDX-License-Identifier: MIT
/* Makes CLOCK_MONOTONIC run 8% fast for a moment, as chrony does at its fastest. */
#include <sys/timex.h>

#include "workload.h"

static int run_at(long tick_us, long duration_us)
{
	struct timex setting = { .modes = ADJ_TICK, .tick = tick_us };

	return adjtimex(&setting) < 0 || usleep(duration_us);
}

int main(void)
{
	return run_at(10000, 500000) || run_at(10800, 50000) ||
	       run_at(10000, 500000);
}

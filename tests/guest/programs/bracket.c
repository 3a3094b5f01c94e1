// SPDX-License-Identifier: MIT
/*
 * Makes a user event and then a kernel event between two readings of
 * CLOCK_MONOTONIC, and logs the readings.
 */
#include "workload.h"

int main(void)
{
	signal(SIGWINCH, SIG_IGN);
	for (int i = 0; i < 10; i++) {
		long long before = now();

		rtmon_counter("before", before);
		raise(SIGWINCH);
		rtmon_counter("after", now());
	}
	return 0;
}

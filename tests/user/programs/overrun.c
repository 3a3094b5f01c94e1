// SPDX-License-Identifier: MIT
/* Logs an overrun as libfrs does, and then more frames than a small pool holds. */
#include <rtmon/record.h>
#include <unistd.h>

#include "libtstamp/frames.h"

int main(void)
{
	struct rec_overrun overrun = { .frame = 7, .target = getpid() };
	struct rec_yield yield = {};

	rtmon_frames_log(EV_OVERRUN, &overrun, sizeof(overrun));
	for (int i = 0; i < 50000; i++)
		rtmon_frames_log(EV_YIELD, &yield, sizeof(yield));
	return 0;
}

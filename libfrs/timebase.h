/* SPDX-License-Identifier: MIT */
/* The ticks of frs_userintr or a device, as the master's dispatcher takes them. */
#ifndef LIBFRS_TIMEBASE_H
#define LIBFRS_TIMEBASE_H

#include "libfrs/scheduler.h"

#pragma GCC visibility push(hidden)

struct timebase {
	struct frs_group *group;
	int fd; /* of FRS_INTRSOURCE_FD */
	size_t read_size; /* of one of its ticks */
	u32 user_ticks_taken;
};

enum timebase_event { TIMEBASE_NONE, TIMEBASE_TICK, TIMEBASE_FAILED };

/* Gives a descriptor of the library's own for the program's @fd. */
int timebase_open_fd(int fd);
void timebase_init(struct timebase *base, struct frs_group *group, int fd);

bool timebase_has_user_tick(const struct timebase *base);
/*
 * Waits for a device's tick, for the time @until, or for the scheduler's count
 * of wake-ups to differ from @wakeups.
 */
enum timebase_event timebase_wait(struct timebase *base, u32 wakeups,
				  u64 until);

#pragma GCC visibility pop

#endif

/* SPDX-License-Identifier: MIT */
/* Says when a minor frame ends.  It belongs to the master's dispatcher. */
#ifndef LIBFRS_TIMEBASE_H
#define LIBFRS_TIMEBASE_H

#include "libfrs/scheduler.h"

#pragma GCC visibility push(hidden)

struct timebase {
	struct group *group;
	int fd; /* of FRS_INTRSOURCE_FD */
	size_t read_size; /* of one of its ticks */
	u32 user_ticks_taken;
	u64 now; /* when the last wait ended */
	u64 deadline; /* at which the clock ends this frame, or FOREVER */
	u64 beat; /* the last that a timer's periods are counted from, or 0 */
};

enum cue { CUE_NONE, CUE_TICK, CUE_FAILED };

/* Gives a descriptor of the library's own for the program's @fd. */
int timebase_open_fd(int fd);
void timebase_init(struct timebase *base, struct group *group, int fd);

bool timebase_has_user_tick(const struct timebase *base);
enum cue timebase_take_user_tick(struct timebase *base);
/* Waits for another kind of tick, for @limit, or for the bell to leave @bell. */
enum cue timebase_wait(struct timebase *base, u32 bell, u64 limit);
/* Sets the deadline that @ruling calls for, and notes in it any lateness. */
void timebase_follow(struct timebase *base, struct ruling *ruling);

#pragma GCC visibility pop

#endif

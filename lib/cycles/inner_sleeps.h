/* SPDX-License-Identifier: MIT */
/*
 * A loop that sleeps between its cycles may also sleep inside one, in the same call.
 * A sleep that is unlike the loop's is held back, until a later one shows what it was.
 */
#ifndef CYCLES_INNER_SLEEPS_H
#define CYCLES_INNER_SLEEPS_H

#include "lib/cycles/wait_loop.h"

/* One that is all zeros holds nothing. */
struct inner_sleeps {
	ARRAY(struct wait)
	held; /* the odd sleeps, and any other waits among them */
};

/*
 * Returns whether @wait is held back.  If not, the caller takes the waits that are
 * held, which are then marked, and empties the array, before it takes @wait.
 */
bool inner_sleeps_hold(struct inner_sleeps *sleeps,
		       const struct wait_loop *loop, const struct wait *wait);

#endif

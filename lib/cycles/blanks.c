// SPDX-License-Identifier: MIT
/*
 * What each sleep, wait and cycle begins as.  Where GCC sees these values it clears the
 * structure with a string instruction, which takes several times as long as a copy.
 */
#include "lib/cycles/wait_pattern.h"

const struct sleep sleep_unseen = {
	.from_ns = NO_TIME,
	.woken_ns = NO_TIME,
	.due_ns = NO_TIME,
	.call.number = UNKNOWN_32,
	.disk.done_ns = NO_TIME,
	.task = NO_TASK,
	.boosted = NO_TASK,
	.freezer = NO_TASK,
	.label = NO_LABEL,
	.raised_by = NO_LABEL,
	.cpu = NO_CPU,
	.state = STATE_SLEEPING,
};

const struct wait blank_wait = { .started_ns = NO_TIME };

const struct cycle blank_cycle;

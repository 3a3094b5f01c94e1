/* SPDX-License-Identifier: MIT */
/*
 * The rule: each state of each task and CPU is the true one, unknown, or marked
 * as inferred.  What a trace does show must also be known, so that a model
 * cannot pass by knowing nothing.
 */
#ifndef TESTS_STATES_JUDGE_H
#define TESTS_STATES_JUDGE_H

#include "tests/unit/states/playback.h"

/* Returns false, with the first fault and the lines around it in @report. */
bool judge_trace(const struct degraded *trace, struct playback *playback,
		 struct text *report);

#endif

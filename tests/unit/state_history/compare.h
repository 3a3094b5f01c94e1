/* SPDX-License-Identifier: MIT */
/* The check that a history's answer does not depend on what it was asked before. */
#ifndef TESTS_STATE_HISTORY_COMPARE_H
#define TESTS_STATE_HISTORY_COMPARE_H

#include "tests/unit/scene.h"
#include "viewer/why/parts.h"

/* So small that the window is trimmed every few hundred events. */
#define SMALL_WINDOW 40000
#define AT "%" PRId64

struct question {
	u32 task;
	struct interval time;
};

struct cycle_scan *scan_whole(struct model *model);
/* Returns the name of a member that differs, or NULL. */
const char *compare_trees(const struct parts *a, const struct parts *b);
/* Fails unless @history gives the same parts as a new one. */
void check_against_new(struct state_history *history, struct question question,
		       u64 seed);

#endif

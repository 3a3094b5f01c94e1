/* SPDX-License-Identifier: MIT */
/* The reasons that show only when a run is set beside the usual one. */
#ifndef WHY_LONG_RUNS_H
#define WHY_LONG_RUNS_H

#include "viewer/why/explain.h"

/*
 * Gives a finer reason to each part that faults, a fork or a lower frequency made
 * long.  It reads no events.  A part keeps its key and its time, so it can still
 * be compared with the median cycle's.  Call it before causes_choose().
 */
void long_runs_name(struct explanation *explanation);

/*
 * Faults are counted when a thread leaves its CPU, which after an overrun is later
 * than its cycle's end.  This adds such counts, from the history of the cycle.
 */
void long_runs_add_late_counts(struct explanation *explanation,
			       struct state_history *history);

#endif

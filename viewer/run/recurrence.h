/* SPDX-License-Identifier: MIT */
/* Whether something comes back at a fixed period, in bounded memory. */
#ifndef RUN_RECURRENCE_H
#define RUN_RECURRENCE_H

#include "lib/base/alloc.h"

/* All zeros is one that has not yet occurred. */
struct recurrence {
	ARRAY(s64) gaps; /* an even sample of the times between occurrences */
	u64 gap_count;
	s64 gaps_ns; /* their sum */
	s64 last_ns;
	size_t last_boot;
	bool has_occurred;
};

/* Times of different boots are not compared. */
void recurrence_add(struct recurrence *recurrence, size_t boot, s64 ns);
/*
 * The period, or 0 if chance could give as much order.  An occurrence is seen only at
 * a release, so its time is no finer than @grid_ns, the loop's own period.
 */
s64 recurrence_period_ns(const struct recurrence *recurrence, s64 grid_ns);
void recurrence_free(struct recurrence *recurrence);

#endif

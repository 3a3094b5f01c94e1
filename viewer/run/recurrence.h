/* SPDX-License-Identifier: MIT */
/* Whether something comes back at a fixed period, in bounded memory. */
#ifndef RUN_RECURRENCE_H
#define RUN_RECURRENCE_H

#include "lib/base/alloc.h"

/* All zeros is one that has not yet occurred. */
struct recurrence {
	ARRAY(s64) gaps; /* an even sample of the times between occurrences */
	u64 gap_count;
	s64 last_ns;
	size_t last_part;
	bool has_occurred;
};

/* Times in different @parts of a run are not compared. */
void recurrence_add(struct recurrence *recurrence, size_t part, s64 ns);
/*
 * The period, or 0 if chance could give as much order.  An occurrence is seen only at
 * a release, so its time is no finer than @grid_ns, the loop's own period.
 */
s64 recurrence_period_ns(const struct recurrence *recurrence, s64 grid_ns);
void recurrence_free(struct recurrence *recurrence);

#endif

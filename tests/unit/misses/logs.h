/* SPDX-License-Identifier: MIT */
/* Writes a simulated run as rtmond would have: whole, with a loss, or cut. */
#ifndef TESTS_MISSES_LOGS_H
#define TESTS_MISSES_LOGS_H

#include "tests/unit/misses/simulation.h"

#define ALL_CPUS (-1)

/* Times are the simulation's.  The log's own count from @from_ns. */
struct coverage {
	s64 from_ns;
	s64 to_ns;
	bool is_snapshot; /* its first notes give the tasks' names, but no states */
	bool lacks_end_mark;

	s64 lost_from_ns;
	s64 lost_to_ns; /* 0 without a loss */
	int lost_cpu; /* or ALL_CPUS */
	bool notes_follow_loss; /* rtmond has looked at the tasks again */
};

static inline bool coverage_loses_cpu(const struct coverage *coverage, int cpu)
{
	return coverage->lost_to_ns &&
	       (coverage->lost_cpu == ALL_CPUS || coverage->lost_cpu == cpu);
}

void logs_write(const char *path, const struct simulation *sim,
		const struct coverage *coverage);

#endif

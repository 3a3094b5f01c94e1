/* SPDX-License-Identifier: MIT */
/* Random records of every kind, in bursts and lulls, sensible or not. */
#ifndef TESTS_CHAOS_H
#define TESTS_CHAOS_H

#include "tests/unit/script.h"

struct chaos {
	u64 seed;
	s64 ns;
	s64 pace_ns;
};

u64 chaos_below(struct chaos *chaos, u64 limit);
void chaos_begin(struct chaos *chaos, struct script *script,
		 const char *classes);
void chaos_add(struct chaos *chaos, struct script *script, int records);

#endif

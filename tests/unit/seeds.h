/* SPDX-License-Identifier: MIT */
/* The seeds that a property test tries, which the environment may choose. */
#ifndef TESTS_SEEDS_H
#define TESTS_SEEDS_H

#include <criterion/criterion.h>
#include <stdlib.h>

#include "lib/base/base.h"

struct seeds {
	u64 first;
	u64 end;
	u64 failed;
};

/* The two variables give the first seed, and how many to try. */
static inline struct seeds seeds_to_try(const char *seed_variable,
					const char *count_variable,
					u64 usual_count)
{
	const char *seed = getenv(seed_variable),
		   *count = getenv(count_variable);
	u64 first = seed ? strtoull(seed, NULL, 10) : 0;

	return (struct seeds){ first,
			       first + (count ? strtoull(count, NULL, 10) :
					seed  ? 1 :
						usual_count) };
}

static inline void seeds_check_none_failed(const struct seeds *seeds)
{
	cr_assert(!seeds->failed, "%" PRIu64 " of %" PRIu64 " seeds failed",
		  seeds->failed, seeds->end - seeds->first);
}

#endif

/* SPDX-License-Identifier: MIT */
/* Times as people type them and as rtmon prints them. */
#ifndef BASE_TIMES_H
#define BASE_TIMES_H

#include "lib/base/error.h"

struct interval {
	s64 from_ns;
	s64 to_ns;
};

static inline s64 interval_ns(struct interval interval)
{
	return interval.to_ns - interval.from_ns;
}

/*
 * Reads seconds, or a number with a unit: "1.388722S", "59.3 ms", "500µs", "2h".
 * Returns 0, -ERANGE if it is too long, -EDOM if its unit is ambiguous, or -EINVAL.
 */
int time_parse(const char *text, s64 *ns, struct error *err);
/* Whether @word alone is a unit of time. */
bool time_is_unit(const char *word);

/* For the text form, whose grammar has only digits and a point. */
bool time_parse_seconds(const char *text, s64 *ns);

#endif

/* SPDX-License-Identifier: MIT */
/* For limits that are met too deep down to return an error. */
#ifndef BASE_LIMIT_H
#define BASE_LIMIT_H

#include "lib/base/base.h"

/* Ends the program with status 1, and says why once the screen is given back. */
void limit_exit(const char *format, ...) __printf(1, 2)
	__attribute__((noreturn));

/* Call this before adding one to the @count @things.  See doc/reference/limits.md. */
static inline void limit_enforce(size_t count, size_t limit, const char *things)
{
	if (unlikely(count >= limit))
		limit_exit("the log is past the limit of %zu %s", limit,
			   things);
}

#endif

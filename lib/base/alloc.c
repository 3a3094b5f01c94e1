// SPDX-License-Identifier: MIT
#include "lib/base/alloc.h"

#include <err.h>

void *must(void *allocation)
{
	if (!allocation)
		errx(EXIT_FAILURE, "out of memory");
	return allocation;
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = MAX(wanted, *capacity + *capacity / 2 + 4);
	return must(reallocarray(items, *capacity, size));
}

// SPDX-License-Identifier: MIT
#include "lib/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/base/limit.h"

void *must(void *allocation)
{
	if (!allocation)
		limit_exit("out of memory");
	return allocation;
}

char *new_string(const char *format, ...)
{
	va_list args;
	char *string;
	int size;

	va_start(args, format);
	size = vasprintf(&string, format, args);
	va_end(args);
	return must(size < 0 ? NULL : string);
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = MAX(wanted, *capacity + *capacity / 2 + 4);
	return must(reallocarray(items, *capacity, size));
}

// SPDX-License-Identifier: MIT
#include "lib/base/limit.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char reason[128];

/* Destructors run after atexit()'s handlers, one of which restores the terminal. */
static __attribute__((destructor)) void say_reason(void)
{
	if (*reason)
		warnx("%s", reason);
}

void limit_exit(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

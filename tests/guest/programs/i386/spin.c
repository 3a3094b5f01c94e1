// SPDX-License-Identifier: MIT
/* A 32-bit program, with no C library, that spins two calls deep until killed. */

void _start(void); /* NOLINT */

static __attribute__((noipa)) void inner(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

static __attribute__((noipa)) void outer(void)
{
	inner();
	inner();
}

void _start(void) /* NOLINT */
{
	for (;;)
		outer();
}

// SPDX-License-Identifier: MIT
/* Usage: crowd COUNT.  Starts so many threads, says so, and sleeps with them. */
#include <limits.h>
#include "workload.h"

static void *sleep_on(void *argument)
{
	for (;;)
		pause();
	return NULL;
}

int main(int argc, char **argv)
{
	long count = strtol(argv[1], NULL, 10);
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_setattr_default_np(&small);
	for (long i = 0; i < count; i++)
		spawn(sleep_on, NULL);
	fact("crowd", getpid());
	sleep_on(NULL);
}

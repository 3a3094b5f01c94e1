// SPDX-License-Identifier: MIT
/*
 * Usage: bursts fifo|deadline WIDTH AT...
 * Takes the CPU from another program for WIDTH microseconds at each of these times, which
 * count from a whole millisecond.  On SIGTERM it prints when each burst began and ended.
 */
#include <string.h>
#include <sys/mman.h>

#include "cpu_time.h"

#define MAX_BURSTS 8

int main(int argc, char **argv)
{
	long long origin, width, from[MAX_BURSTS], to[MAX_BURSTS];
	int count = argc - 3;
	sigset_t stop;

	if (count < 1 || count > MAX_BURSTS)
		errx(2, "usage: bursts fifo|deadline WIDTH AT...");
	width = atoi(argv[2]) * MICROSECOND;
	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	MUST(mlockall(MCL_CURRENT));
	/* With this deadline a burst delays the start of a 1 kHz task, and never preempts it. */
	if (!strcmp(argv[1], "deadline"))
		reserve(width + 50 * MICROSECOND, MILLISECOND,
			10 * MILLISECOND);
	else
		fifo(99);

	origin = now() / MILLISECOND * MILLISECOND;
	for (int i = 0; i < count; i++) {
		sleep_until(origin + atoi(argv[3 + i]) * MICROSECOND);
		from[i] = now();
		spin_until(from[i] + width);
		to[i] = now();
	}
	MUST(sigwaitinfo(&stop, NULL));
	printf("{\"bursts\": [");
	for (int i = 0; i < count; i++)
		printf("%s[%lld, %lld]", i ? ", " : "", from[i], to[i]);
	printf("]}\n");
	return 0;
}

// SPDX-License-Identifier: MIT
/* fork-storm COUNT: child n calls getppid and exits with n, a few at a time. */
#include "tests/guest/programs/workload.h"

#define AT_ONCE 8

int main(int argc, char **argv)
{
	int count = atoi(argv[1]);

	fact("main", getpid());
	for (int child = 0; child < count; child++) {
		if (!MUST(fork())) {
			getppid();
			_exit(child);
		}
		if (child >= AT_ONCE)
			reap(-1);
	}
	while (wait(NULL) > 0)
		;
	return 0;
}

// SPDX-License-Identifier: MIT
/* flood COUNT: makes exactly COUNT events of the signal class, and fast. */
#include "workload.h"

int main(int argc, char **argv)
{
	pid_t self = getpid();

	signal(SIGWINCH, SIG_IGN);
	for (long count = atol(argv[1]); count; count--)
		kill(self, SIGWINCH);
	return 0;
}

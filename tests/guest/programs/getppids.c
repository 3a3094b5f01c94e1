// SPDX-License-Identifier: MIT
/* getppids COUNT: makes the cheapest system call COUNT times. */
#include "workload.h"

int main(int argc, char **argv)
{
	for (long count = atol(argv[1]); count; count--)
		getppid();
	return 0;
}

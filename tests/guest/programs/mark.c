// SPDX-License-Identifier: MIT
/* mark NAME: starts a phase from a script. */
#include "workload.h"

int main(int argc, char **argv)
{
	rtmon_mark(argv[1], 0);
	return 0;
}

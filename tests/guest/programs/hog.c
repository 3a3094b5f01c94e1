// SPDX-License-Identifier: MIT
/* Usage: hog CPU.  Takes that CPU at FIFO 50, says so, and never gives it up. */
#include "workload.h"

int main(int argc, char **argv)
{
	fifo(50);
	pin((int)strtol(argv[1], NULL, 10));
	fact("hog", getpid());
	/* With relax(), each turn would leave QEMU's loop, and time would crawl. */
	for (;;)
		PASS_TIME();
}

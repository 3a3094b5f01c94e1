// SPDX-License-Identifier: MIT
/* hoard MIB: takes that much memory, says so, and keeps it until it is killed. */
#include <sys/mman.h>

#include "workload.h"

int main(int argc, char **argv)
{
	size_t size = atol(argv[1]) << 20;

	if (mmap(NULL, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		return 1;
	puts("taken");
	fflush(stdout);
	return pause();
}

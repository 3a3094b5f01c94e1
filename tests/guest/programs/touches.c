// SPDX-License-Identifier: MIT
/* Takes as many page faults in one function as its argument says. */
#include <sys/mman.h>

#include "workload.h"

static __attribute__((noipa)) void touch(char *page)
{
	*page = 1;
}

int main(int argc, char **argv)
{
	long size = getpagesize();
	char *page = (char *)MUST(mmap(NULL, size, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	for (long left = strtol(argv[1], NULL, 10); left; left--) {
		touch(page);
		MUST(madvise(page, size, MADV_DONTNEED));
	}
	return 0;
}

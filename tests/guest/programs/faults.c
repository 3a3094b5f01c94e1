// SPDX-License-Identifier: MIT
/* faults DISK: takes 200 minor faults, then 10 major ones on DISK. */
#include <fcntl.h>
#include <sys/mman.h>
#include "workload.h"

#define PAGE 4096
#define LENGTH (200 * PAGE)

__attribute__((noinline, used)) static void touch_pages(volatile char *pages,
							int count)
{
	for (int i = 0; i < count; i++)
		(void)pages[i * PAGE];
}

static void fault(const char *phase, int flags, int fd, int count)
{
	char *pages = mmap(NULL, LENGTH, PROT_READ, MAP_PRIVATE | flags, fd, 0);

	MUST(pages);
	/* No read-ahead, so that each page is a fault of its own. */
	MUST(madvise(pages, LENGTH, MADV_RANDOM));
	fact(phase, (long)pages);
	rtmon_mark(phase, 0);
	touch_pages(pages, count);
}

int main(int argc, char **argv)
{
	int disk = MUST(open(argv[1], O_RDONLY));

	posix_fadvise(disk, 0, 0, POSIX_FADV_DONTNEED);
	fact("main", getpid());
	fault("minor", MAP_ANONYMOUS, -1, 200);
	fault("major", 0, disk, 10);
	rtmon_mark("end", 0);
	return 0;
}

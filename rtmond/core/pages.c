// SPDX-License-Identifier: MIT
#include "rtmond/core/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/alloc.h"

void pages_limit_refill(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (page != MAP_FAILED)
		munmap(page, 1);
}

void pages_touch(void *memory, size_t size)
{
	size_t page = getpagesize();

	for (size_t at = 0; at < size; at += page) {
		if (at % PAGES_STEP == 0)
			pages_limit_refill();
		((u8 *)memory)[at] = 0;
	}
}

void pages_drop(void *memory, size_t size)
{
	size_t page = getpagesize();

	for (size_t at = -(uintptr_t)memory % page; at + page <= size;
	     at += PAGES_STEP)
		madvise(memory + at, MIN(PAGES_STEP, (size - at) / page * page),
			MADV_DONTNEED);
}

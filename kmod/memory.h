/* SPDX-License-Identifier: MIT */
/*
 * Zeroed memory that is taken and given back a little at a time.  vzalloc() clears
 * a hundred pages and maps all of them without a reschedule, which a real-time
 * task would feel on a kernel that is not preemptible.  A shortage makes these
 * calls fail, and only a block's page tables can wake the out-of-memory killer.
 */
#ifndef RTMON_MEMORY_H
#define RTMON_MEMORY_H

#include <linux/types.h>

/*
 * Since Linux 6.7, a CPU's list of free pages is refilled in batches that double, up
 * to 2,016 pages, with interrupts off.  This frees a page, which makes them small
 * again.  Call it between the pages that others allocate for us.
 */
void memory_limit_refill(void);

/* A block is mapped in one go, so it should be a few megabytes at most. */
void *memory_alloc_block(size_t size);
void memory_free_block(void *block, size_t size);

/* Takes any number of pages, and returns the address of each. */
u8 **memory_alloc_pages(size_t count, int node);
void memory_free_pages(u8 **pages, size_t count);

#endif

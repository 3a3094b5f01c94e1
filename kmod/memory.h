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
void limit_refill(void);

/* Contiguous, and so for a few megabytes at most: it is mapped in one go. */
void *block_alloc(size_t size);
void block_free(void *block, size_t size);

/* For any size.  Returns the address of each page. */
u8 **pages_alloc(size_t count, int node);
void pages_free(u8 **pages, size_t count);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * Takes and frees pages in steps of some tens of microseconds.  A kernel that is
 * not preemptible holds the CPU, or its interrupts, for the whole of a step.
 */
#ifndef RTMOND_CORE_PAGES_H
#define RTMOND_CORE_PAGES_H

#include <stddef.h>

/* Whoever fills new memory calls pages_limit_refill() this often. */
#define PAGES_STEP (128 * 1024UL)

/*
 * Since Linux 6.7, a CPU's list of free pages is refilled in batches that double,
 * up to 2,016 pages, with interrupts off.  Freeing a page makes them small again.
 */
void pages_limit_refill(void);

/* Makes new, zeroed memory resident. */
void pages_touch(void *memory, size_t size);

/* Frees the whole pages in a range, whose contents are then lost. */
void pages_drop(void *memory, size_t size);

#endif

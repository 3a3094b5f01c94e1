/* SPDX-License-Identifier: MIT */
/*
 * Cycles, packed, in the order in which they were found.  Which of a thread's loops
 * count, and what is unusual for them, is known only at the log's end.  To read the
 * cycles back then costs far less than a second pass over the events.  All but the
 * first few megabytes go to a scratch file.
 */
#ifndef CYCLES_CYCLE_STORE_H
#define CYCLES_CYCLE_STORE_H

#include "lib/base/error.h"
#include "lib/cycles/cycle.h"

struct cycle_store;

/* @restarts is that of struct loop_info.  The cycle lasts for the call. */
typedef void stored_cycle_fn(void *arg, u32 loop, u32 restarts,
			     const struct cycle *cycle);

struct cycle_store *cycle_store_new(void);
void cycle_store_free(struct cycle_store *store);

/* A failure to write is kept, for cycle_store_read() to return. */
void cycle_store_add(struct cycle_store *store, const struct loop_info *loop,
		     const struct cycle *cycle);
/* Calls @take for each cycle that meets @time.  It reads only the blocks that may. */
int cycle_store_read(struct cycle_store *store, struct interval time,
		     stored_cycle_fn *take, void *arg, struct error *err);

#endif

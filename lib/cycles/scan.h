/* SPDX-License-Identifier: MIT */
/*
 * A scan sums up every thread's cycles in one pass over a log, or in two if the
 * clock is in doubt or a state was corrected.  It leaves checkpoints from which a
 * part can be replayed.  Its memory grows with the threads, not with the events.
 */
#ifndef CYCLES_SCAN_H
#define CYCLES_SCAN_H

#include "lib/cycles/frequencies.h"
#include "lib/cycles/loop.h"

struct cycle_scan;

/* What a snapshot was taken for. */
struct scan_trigger {
	s64 ns;
	u32 task; /* that called, or was late; or NO_TASK */
	u8 cause; /* TRIGGER_* */
};

/* The losses that meet the options' time. */
struct scan_losses {
	u64 count;
	u64 events; /* as far as they were counted */
};

struct cycle_scan *cycle_scan_new(struct model *model,
				  const struct cycle_options *options);
void cycle_scan_free(struct cycle_scan *scan);

/* Takes up to @events more.  Returns true once done, as the queries below need. */
bool cycle_scan_work(struct cycle_scan *scan, u64 events);
unsigned int cycle_scan_percent(const struct cycle_scan *scan);

struct model *cycle_scan_model(const struct cycle_scan *scan);
const struct cycle_options *cycle_scan_options(const struct cycle_scan *scan);
bool cycle_scan_saw(const struct cycle_scan *scan, u8 event_id);
struct scan_losses cycle_scan_losses(const struct cycle_scan *scan);
/* NULL unless the log is a snapshot. */
const struct scan_trigger *cycle_scan_trigger(const struct cycle_scan *scan);

/* The kernel's threads, the recorder's and libfrs's are not the user's to fix. */
bool cycle_scan_is_system_thread(const struct cycle_scan *scan, u32 task);
/* Its time on a CPU in the whole log. */
s64 cycle_scan_ran_ns(const struct cycle_scan *scan, u32 task);
/* The thread's loop, with at least one worst cycle; NULL if it has none. */
const struct loop *cycle_scan_loop(const struct cycle_scan *scan, u32 task);
/* nearest.c.  The cycle of that loop that is nearest to @ns; false if none is near. */
bool cycle_scan_cycle_at(const struct cycle_scan *scan, u32 task, s64 ns,
			 struct cycle *cycle);

/* As cycle_finder_dropped_wait_ns().  A thread that was dropped has no loop. */
s64 cycle_scan_dropped_wait_ns(const struct cycle_scan *scan, u32 task);

/* Every loop that counts for its thread has a number below this. */
u32 cycle_scan_loop_count(const struct cycle_scan *scan);
/* Such a loop, or NULL. */
const struct loop *cycle_scan_numbered_loop(const struct cycle_scan *scan,
					    u32 number);

/* The pointer to @cycle lasts for the call. */
typedef void counted_cycle_fn(void *arg, const struct loop *loop,
			      const struct cycle *cycle);

/* Whether the options' filter let the scan keep all of @task's cycles that count. */
bool cycle_scan_has_kept(const struct cycle_scan *scan, u32 task);
/*
 * Calls @take for each kept cycle that meets @time and counts for its thread.  One
 * loop's cycles come in their order.  lateness_is_in_tail() tells the late ones.
 */
int cycle_scan_read(const struct cycle_scan *scan, struct interval time,
		    counted_cycle_fn *take, void *arg, struct error *err);

/* A new replay that has not yet passed @ns. */
struct replay *cycle_scan_replay(const struct cycle_scan *scan, s64 ns);
/* Where that replay begins, or -1 for the log's start. */
s64 cycle_scan_checkpoint_ns(const struct cycle_scan *scan, s64 ns);
/* Sets @frequencies as they are where that replay begins. */
void cycle_scan_frequencies(const struct cycle_scan *scan, s64 ns,
			    struct frequencies *frequencies);

#endif

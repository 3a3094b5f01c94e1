/* SPDX-License-Identifier: MIT */
/*
 * Why events were lost, and so what to change.  A buffer overflows between two
 * reads of it, so the cause is whatever took the most of that time.
 */
#ifndef RTMOND_RECORDER_LOSSES_H
#define RTMOND_RECORDER_LOSSES_H

#include "rtmond/core/recording.h"
#include "rtmond/recorder/hog_search.h"
#include "rtmond/sinks/log_output.h"

enum loss_cause {
	LOST_TO_BURST, /* rtmond slept no longer than it meant to */
	LOST_TO_WORK, /* it was running */
	LOST_TO_OUTPUT, /* it waited for the disk, or for its reader */
	LOST_TO_STARVATION, /* it did not get a CPU */
	LOST_TO_SIGSTOP,
	LOSS_CAUSES
};

enum loss_place { IN_BUFFERS, IN_POOLS, LOSS_PLACES };

/* rtmond's own clocks, at a poll. */
struct poll_mark {
	u64 monotonic;
	u64 clock; /* that of the kernel's events */
	u64 cpu_ns;
	u64 output_ns;
	int cpu;
};

/* A time in which buffers were not read, and what took the most of it. */
struct drain_gap {
	struct poll_mark from, to;
	enum loss_cause cause;
	s64 cause_ns;
};

/* All zeros is a new account of losses. */
struct losses {
	struct poll_mark last;
	s64 slept_ns; /* on purpose, since the last poll */
	s64 held_up_ns; /* the same, for a client that is behind */
	bool was_stopped; /* by a signal, since the last poll */
	struct drain_gap gap; /* to blame for a loss that is found now */

	u64 seen[LOSS_PLACES];
	struct loss_total {
		u64 count[LOSS_PLACES];
		s64 longest_ns;
	} totals[LOSS_CAUSES];

	struct hog_search search;
	bool is_searching;
	bool found_longest; /* a loss has made the search's wait the longest */
	char *hog; /* what had the CPU in rtmond's longest wait for it, or NULL */
};

static inline void losses_note_sleep(struct losses *losses, s64 ns,
				     bool held_up)
{
	*(held_up ? &losses->held_up_ns : &losses->slept_ns) += ns;
}

/* Call this before each poll. */
void losses_note_poll(struct losses *losses, const struct recording *recording,
		      const struct log_output *output);
/* Call this after a poll or a flush, with the totals of all losses so far. */
void losses_count(struct losses *losses, const struct recording *recording,
		  const struct log_output *output,
		  const u64 dropped[LOSS_PLACES]);

/* Call this before a flush.  Returns whether losses->search needs its runs. */
bool losses_begin_search(struct losses *losses,
			 const struct recording *recording,
			 const struct log_output *output);
/* Call this after the flush and its losses_count(). */
void losses_end_search(struct losses *losses,
		       const struct recording *recording);

void losses_advise(const struct losses *losses,
		   const struct recording_config *config);
void losses_free(struct losses *losses);

#endif

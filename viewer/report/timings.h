/* SPDX-License-Identifier: MIT */
/* How often things happened and how long they took, by kind and by name. */
#ifndef REPORT_TIMINGS_H
#define REPORT_TIMINGS_H

#include "lib/base/histogram.h"
#include "lib/base/map.h"
#include "viewer/report/report.h"

/* The JSON has the groups in this order. */
enum timing_group {
	/* Group		   subject */
	TIMING_ACTIVITY, /*	   a task */
	TIMING_WAKE_UP, /*	   a task */
	TIMING_TIMER, /*	   a task */
	TIMING_INTERRUPT, /*	   a label */
	TIMING_SYSCALL, /*	   a CALL() */
	TIMING_DELIVERY, /*	   a signal */
	TIMING_HANDLER, /*	   a signal */
	TIMING_SPAN, /*		   a string */
	TIMING_KERNEL, /*	   a stall: fault, reclaim, compaction or lock */
	TIMING_DISK, /*		   a label and a direction */
	TIMING_GROUPS
};

enum timed_stall { MINOR_FAULT, MAJOR_FAULT, RECLAIM, COMPACTION, LOCK };

struct timing {
	enum timing_group group;
	u32 subject;
	u64 count; /* that ended in the selection */
	struct histogram timed; /* those of them whose start is known */
	u64 errors;
	s64 total_ns;
	s64 max_ns;
	s64 max_at_ns; /* when the longest began */
	bool leads; /* it comes first in its table, and is never folded */
};

struct timings {
	struct report *report;
	ARRAY(struct timing) all;
	struct map numbers;
};

/* Takes any event, and counts those that end something. */
void timings_add(struct timings *timings, const struct event *event);
/* Counts an occurrence that ended at @ns, and took @duration_ns or NO_TIME. */
struct timing *timings_count(struct timings *timings, enum timing_group group,
			     u32 subject, s64 ns, s64 duration_ns);
/* Puts the latencies of @task first.  Call it before timings_rank(). */
void timings_lead_with(struct timings *timings, u32 task);
/* Sorts the timings.  Nothing may be added afterwards. */
void timings_rank(struct timings *timings);
void timings_put_json(struct timings *timings);
/*
 * Prints the group's leading rows, and its first @rows.  Unless that is 0, it adds the
 * row with the longest time.  Returns how many rows it has left out.
 */
size_t timings_put_table(struct timings *timings, enum timing_group group,
			 size_t rows);
void timings_put_histograms(struct timings *timings, enum timing_group group);
void timings_free(struct timings *timings);

#endif

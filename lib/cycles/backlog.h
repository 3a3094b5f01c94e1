/* SPDX-License-Identifier: MIT */
/*
 * The releases that came while a thread was busy.  It serves them without a sleep,
 * so no event marks their cycles: its CPU time shows how many it served, and when.
 */
#ifndef CYCLES_BACKLOG_H
#define CYCLES_BACKLOG_H

#include "lib/cycles/habits.h"
#include "lib/cycles/releases.h"

enum backlog_evidence {
	BY_NUMBERS, /* the source's next releases never came as wake-ups */
	BY_FIRINGS, /* its interval timer fired, and had nobody to wake */
	BY_PERIODS, /* they were due */
};

struct release_backlog {
	/* The caller sets these. */
	struct releases *releases;
	const struct loop_habits *habits;
	const struct release *last; /* the last that the thread was woken for */
	const struct release *next; /* the one that it is woken for now */
	struct interval busy;
	u16 timer; /* the function of its interval timer, or NO_LABEL */
	bool sees_past_sleeps; /* so a loop that made up a period did so with no call */
	bool is_in_break; /* the thread was busy, but in none of the loop's cycles */

	enum backlog_evidence evidence;
	u64 first; /* its place after @last, or its number among the timer's firings */
	s64 step_ns;
	u64 count;
	u64 served;
	u64 skipped; /* releases and periods that got no cycle */
};

/* Counts the releases.  @extra_ns is the CPU time that can have gone to them. */
void release_backlog_find(struct release_backlog *backlog, s64 extra_ns);
/* Each call returns the next, up to backlog->served. */
struct release release_backlog_take(struct release_backlog *backlog);

#endif

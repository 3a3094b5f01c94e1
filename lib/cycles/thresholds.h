/* SPDX-License-Identifier: MIT */
/*
 * Every number by which cycles are found, judged and explained.  A share of N
 * means one part in N.  `make test-thresholds` changes each number tenfold, and
 * checks that a test then fails.  Halves, which mean "most" or "nearest", and limits
 * on memory, work and the screen stand where they are used.
 */
#ifndef CYCLES_THRESHOLDS_H
#define CYCLES_THRESHOLDS_H

#include "lib/base/times.h"

/*
 * Finding a thread's loop.
 */

/* One wake-up is no loop. */
#define FEWEST_CYCLES 2
/* These are enough to tell a loop's wait from a dozen others in each cycle. */
#define LEARNING_WAITS 64
/*
 * A kind of wait counts this many times more than one of the next lower rank.  To
 * take a timer for the loop's wait hides no delay, and to take a lock hides many.
 */
#define RANK_WEIGHT 4
/* What has less than this share is an exception, and does not make the rule. */
#define EXCEPTION_SHARE 4
/* No more cycles than these may be a thread's start-up, or one long delay. */
#define BRIEF_CYCLES 16
/* A value is a loop's habit once it has come this much more often than all others. */
#define HABIT_VOTES 3
/* A real-time thread that sleeps for less than this share of its time polls. */
#define POLLING_SLEEP_SHARE 16

/*
 * Finding releases.
 */

/* Slack and jitter move a release by less than this share of its period. */
#define ON_PERIOD_SHARE 16
/* What is further from its time than this share of a period is not jitter. */
#define OFF_PERIOD_SHARE 4
/*
 * The kernel's way into or out of an interrupt, a fault or a switch takes less than
 * this, even on a slow machine.
 */
#define KERNEL_PATH_NS (100 * NSEC_PER_USEC)

/*
 * Judging cycles.
 */

/* What fewer than this share of the cycles do is rare: every tenth is not. */
#define RARE_SHARE 25
/* So is what no more cycles than these do, however short the log is. */
#define RARE_CYCLES 4
/* A healthy loop's jitter passes its limit in one of this many logs. */
#define FALSE_ALARM_ODDS 100
/*
 * A tick or a cold cache costs a few times what a wake-up does, on any machine.  An
 * excess under this many wake-ups is noise, unless it is more than jitter is of the period.
 */
#define NOISE_WAKEUPS 10
/* Caches make the same work take this share longer, from time to time. */
#define NOISE_WORK_SHARE 16
/* The fair scheduler keeps no thread waiting so long, but real-time ones can. */
#define STARVED_NS (100 * NSEC_PER_MSEC)
/* A busy CPU has an event at least this often. */
#define LONGEST_TICK_NS (10 * NSEC_PER_MSEC)

/*
 * Explaining a cycle.
 */

/* A verdict has room for two causes.  The second must make more than this share. */
#define SECOND_CAUSE_SHARE 5
/* To mend less than this share of a time would hardly change it. */
#define NEGLIGIBLE_SHARE 10
/* Inner parts under this share of the whole are joined, so that a table fits a screen. */
#define DETAIL_SHARE 25
/* A minor fault costs about this at most.  It stands in where no event ends one. */
#define ASSUMED_FAULT_NS (50 * NSEC_PER_USEC)
/*
 * No idle state takes so long to leave.  A CPU that idles for so long with a task
 * ready, and again after an interrupt, is being kept idle.
 */
#define KEPT_IDLE_NS NSEC_PER_MSEC
/* One throttling is shorter than this, with the kernel's default settings. */
#define LOOK_BACK_NS (100 * NSEC_PER_MSEC)
/* NTP changes a clock's rate by half of this share at most. */
#define CLOCK_DRIFT_SHARE 1000

#endif

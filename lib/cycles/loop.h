/* SPDX-License-Identifier: MIT */
/*
 * A loop is one way of cutting a thread's life into cycles: at the sleeps that
 * it makes in one call, or that one waker ends.  A thread has several candidates,
 * and its real loop is known only at the end.  So each candidate keeps its own
 * worst cycles, and a sample of the rest.
 */
#ifndef CYCLES_LOOP_H
#define CYCLES_LOOP_H

#include "lib/cycles/sleeps.h"

enum cycle_end {
	ENDS_ASLEEP,
	ENDS_AT_FIRST_RUN, /* the rest is the thread's start-up or its exit */
	ENDS_WITH_LOG,
};

/* A frame scheduler's judgement of a cycle.  The values are severities. */
enum cycle_fault { NO_FAULT = 0, FRAME_UNDERRUN = 1, FRAME_OVERRUN = 2 };
#define CYCLE_FAULTS 3

struct cycle {
	s64 from_ns;
	s64 to_ns; /* NO_TIME while it is open */
	s64 ran_ns; /* when it first had a CPU, or NO_TIME */
	s64 gap_ns; /* since the last one began; 0 if unknown */
	s64 idle_ns; /* the sleep before it */
	u64 frame; /* with @minor, for CYCLE_BY_FRAME */
	u32 followers; /* cycles that began late because of it */
	u16 minor;
	s16 cpu;
	u8 end; /* enum cycle_end */
	u8 fault; /* enum cycle_fault */
	bool timed; /* it starts at a timer's programmed time */
	bool inferred; /* its start is one period after the last */
	bool woken_late; /* so its start is inferred */
	bool timerless; /* its sleep was for a time past, so its start is inferred */
	bool unwoken; /* no wake-up was seen, so it starts as early as it can have */
	bool behind; /* the last one had overrun when it was due */
};

struct cycle_options {
	s64 from_ns; /* cycles outside these count only for the median */
	s64 to_ns;
	const cpu_set_t *cpus; /* or NULL for all */
	s64 deadline_ns; /* or 0 */
	unsigned int worst; /* how many to keep */
	const char *span; /* the name of the spans that are cycles, or NULL */
	const char *begin; /* or of the user events that bound them */
	const char *end;
	struct anomalies doubts; /* the scan sets these, from the log */
	/* To scan a part of the log again, for this loop's cycle nearest to a time. */
	const struct loop *only;
	s64 near_ns;
};

/* What divides one of a loop's cycles from the next. */
enum cycle_kind {
	CYCLE_BY_CALL, /* any sleep in one call */
	/* Where the log has no call, a sleep is known by what ends it. */
	CYCLE_BY_TIMER,
	CYCLE_BY_INTERRUPT,
	CYCLE_BY_TASK,
	CYCLE_BY_REMOTE, /* a sleep that may_be_remote */
	CYCLE_BY_SIGNAL,
	CYCLE_BY_KERNEL_SLEEP, /* any uninterruptible sleep */
	CYCLE_BY_ANY_SLEEP,
	CYCLE_BY_SPAN,
	CYCLE_BY_EVENTS, /* a pair of user events */
	CYCLE_BY_FRAME, /* a frame scheduler's minor frames */
};

/* Whether the program's own events mark the cycles, and not its sleeps. */
static inline bool cycle_kind_is_marked(enum cycle_kind kind)
{
	return kind == CYCLE_BY_SPAN || kind == CYCLE_BY_EVENTS ||
	       kind == CYCLE_BY_FRAME;
}

struct loop {
	enum cycle_kind kind;
	bool has_slept; /* in the open cycle, and not on a lock */
	u64 key; /* a call's signature, a label, a task or a string */
	/* These three describe the last sleep that began a cycle. */
	struct call call;
	enum waker by;
	u32 waker; /* a task or a label */

	u64 wakes;
	u64 timed_wakes;
	u64 unseen_wakes;
	u64 flagless_wakes; /* by a task, or by an interrupt on it */
	u64 doubtful_wakes; /* those of them that may have split a cycle */
	u64 realtime_wakes;
	u64 all_cycles;
	u64 cycles; /* those that the options choose */
	u64 missed; /* those that took longer than the deadline */
	u64 faults[CYCLE_FAULTS]; /* by enum cycle_fault */
	u64 lost; /* cycles left out, since events were lost in them */
	u64 doubted; /* of the @cycles, those that a wrong clock may have made */
	u8 prio;
	u8 policy;

	ARRAY(struct cycle) worst; /* longest first; one for each overrun */
	ARRAY(struct cycle) sample; /* a uniform sample of the punctual cycles */
	u64 sampled;
	struct cycle first; /* if it was left out as start-up */
	struct cycle nearest; /* to the option near_ns */
	struct cycle longest_gap;
	struct cycle longest_doubted;
	/* Set by loop_finish(). */
	struct cycle usual; /* the median */
	s64 period_ns;

	struct cycle open;
	struct cycle overrun; /* the longest cycle of the present overrun */
	s64 last_from_ns;
	s64 last_to_ns;
	s64 recent_period_ns; /* the shorter of the last two gaps */
	s64 added_to_ns;
	s64 backlog_ns; /* the last cycle's length, during start-up */
	s64 signalled_ns; /* when a signal broke into the loop's sleep */
	bool is_open;
	bool starting;
};

static inline s64 cycle_ns(const struct cycle *cycle)
{
	return cycle->to_ns - cycle->from_ns;
}

void loop_add_cycle(struct loop *loop, const struct cycle_options *options,
		    struct cycle cycle);
/* Call it after the last cycle.  Returns the candidate's score; 0 rules it out. */
double loop_finish(struct loop *loop, const struct cycle_options *options);
void loop_free(struct loop *loop);

/* Returns more than 0 if the worst cycle of @a is later than that of @b. */
int loop_compare_lateness(const struct loop *a, const struct loop *b);
bool loop_is_realtime(const struct loop *loop);
/* Whether @cycle is late enough to report, by the rules that the manual gives. */
bool cycle_is_unusual(const struct loop *loop, const struct cycle *cycle,
		      s64 deadline_ns);

/* Only then is a doubted cycle listed as the loop's worst. */
static inline bool loop_is_all_doubted(const struct loop *loop)
{
	return loop->doubted == loop->cycles;
}

static inline bool loop_is_timed(const struct loop *loop)
{
	return 10 * loop->timed_wakes > 9 * loop->wakes;
}

#endif

/* SPDX-License-Identifier: MIT */
/*
 * One way of cutting a thread's life into cycles: at the sleeps that it makes
 * in one call, or that one waker ends.  Which of a thread's rhythms is its loop
 * is known only at the end, so each keeps its own worst cycles and a sample.
 */
#ifndef CYCLES_LOOP_H
#define CYCLES_LOOP_H

#include "lib/cycles/sleeps.h"

enum cycle_end {
	ENDS_ASLEEP,
	ENDS_AT_FIRST_RUN, /* the rest is the thread's start-up or its exit */
	ENDS_WITH_LOG,
};

/* A frame scheduler's own judgement, which outranks any length. */
enum cycle_fault { NO_FAULT, FRAME_UNDERRUN, FRAME_OVERRUN };

struct cycle {
	s64 from_ns;
	s64 to_ns; /* NO_TIME while it is open */
	s64 ran_ns; /* when it first had a CPU, or NO_TIME */
	s64 gap_ns; /* since the last one began; 0 if unknown */
	s64 idle_ns; /* the sleep before it */
	u64 frame; /* with @minor, for BEAT_FRAME */
	u32 followers; /* cycles that began late because of it */
	u16 minor;
	s16 cpu;
	u8 end; /* enum cycle_end */
	u8 fault; /* enum cycle_fault */
	bool timed; /* it starts at a timer's programmed time */
	bool inferred; /* its start is one period after the last */
	bool woken_late; /* so its start is inferred */
	bool timerless; /* its sleep was for a time past, so its start is inferred */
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
	struct anomalies doubts; /* the survey sets these, from the log */
	/* For a second look at a part of the log. */
	const struct rhythm *only;
	s64 near_ns;
};

enum beat {
	BEAT_CALL, /* any sleep in one call */
	BEAT_TIMER,
	BEAT_INTERRUPT,
	BEAT_TASK,
	BEAT_SIGNAL,
	BEAT_KERNEL, /* uninterruptible sleeps */
	BEAT_ANY,
	BEAT_SPAN,
	BEAT_EVENTS,
	BEAT_FRAME,
};

struct rhythm {
	enum beat beat;
	bool has_slept; /* in the open cycle, and not on a lock */
	u64 key; /* a call's signature, a label, a task or a string */
	/* Of the last sleep that began a cycle. */
	struct call call;
	enum waker by;
	u32 waker; /* a task or a label */

	u64 wakes;
	u64 timed_wakes;
	u64 realtime_wakes;
	u64 all_cycles;
	u64 cycles; /* that the options choose */
	u64 missed; /* the deadline */
	u64 faults[FRAME_OVERRUN + 1]; /* by enum cycle_fault */
	u64 lost; /* cycles left out, since events were lost in them */
	u64 doubted; /* of the @cycles, those that a wrong clock may have made */
	u8 prio;
	u8 policy;

	ARRAY(struct cycle) worst; /* longest first; one for each overrun */
	ARRAY(struct cycle) sample; /* an even one, of those that were on time */
	u64 sampled;
	struct cycle first; /* if it was left out as start-up */
	struct cycle nearest; /* to the option near_ns */
	struct cycle longest_gap;
	struct cycle longest_doubted;
	/* Set by rhythm_settle(). */
	struct cycle usual;
	s64 period_ns;

	struct cycle open;
	struct cycle episode; /* the longest of the present run of overruns */
	s64 last_from_ns;
	s64 last_to_ns;
	s64 pace_ns; /* the shorter of the last two gaps */
	s64 added_to_ns;
	s64 backlog_ns; /* the last length, while it is starting */
	s64 signalled_ns; /* when a signal broke into the loop's sleep */
	bool is_open;
	bool starting;
};

static inline s64 cycle_ns(const struct cycle *cycle)
{
	return cycle->to_ns - cycle->from_ns;
}

void rhythm_add(struct rhythm *rhythm, const struct cycle_options *options,
		struct cycle cycle);
/* Ends the adding.  Returns how likely it is to be the loop; 0 if it is not. */
double rhythm_settle(struct rhythm *rhythm,
		     const struct cycle_options *options);
void rhythm_free(struct rhythm *rhythm);

/* Above 0 if the worst cycle of @a is the greater news. */
int loop_compare_lateness(const struct rhythm *a, const struct rhythm *b);
bool loop_is_realtime(const struct rhythm *loop);
/* Whether it is worth anyone's attention. */
bool cycle_is_unusual(const struct rhythm *loop, const struct cycle *cycle,
		      s64 deadline_ns);

/* If so, its worst cycle is one of those. */
static inline bool loop_is_all_doubted(const struct rhythm *loop)
{
	return loop->doubted == loop->cycles;
}

static inline bool rhythm_is_timed(const struct rhythm *rhythm)
{
	return 10 * rhythm->timed_wakes > 9 * rhythm->wakes;
}

#endif

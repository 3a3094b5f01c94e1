/* SPDX-License-Identifier: MIT */
/*
 *	release ......... wake-up ...... start ............ end
 *	|<---------- latency ----------->|
 *	|<--------------------- response ------------------>|
 *
 * The release is the root of a chain of wake-ups, and the end is the thread's next
 * wait for a release.
 */
#ifndef CYCLES_CYCLE_H
#define CYCLES_CYCLE_H

#include "lib/cycles/rivals.h"
#include "lib/cycles/sleeps.h"

enum release_kind {
	RELEASE_UNSEEN, /* the cycle was under way where the log begins or resumes */
	RELEASE_TIMER, /* a timer's programmed expiry */
	RELEASE_INTERRUPT, /* the entry of a hard interrupt */
	RELEASE_WAKEUP, /* by a task that has no release to pass on */
	RELEASE_OTHER, /* a gap, a frame, or a program's own event */
};

enum cycle_end {
	ENDS_ASLEEP,
	ENDS_IN_LOSS,
	ENDS_WITH_LOG,
	ENDS_WITH_LOOP, /* its last work cannot be told from what follows the loop */
	ENDS_DROPPED, /* no user event ends it, though later items have ended */
};

/* A frame scheduler's judgement of a cycle.  The values are severities. */
enum cycle_fault { NO_FAULT = 0, FRAME_UNDERRUN = 1, FRAME_OVERRUN = 2 };
#define CYCLE_FAULTS 3

/* Why a cycle's release or end is worked out, and was not recorded. */
enum cycle_inference {
	INFERS_QUEUE = 1 << 0, /* one run served several releases */
	INFERS_PERIOD = 1 << 1, /* it was due one period after the last */
	INFERS_SIGNAL =
		1 << 2, /* a handler put off the loop's relative sleep */
	INFERS_WAKEUP =
		1 << 3, /* it begins as early as its wake-up can have been */
	INFERS_FREEZE = 1 << 4, /* it is one if the thread was frozen unseen */
	INFERS_PAIR = 1 << 5, /* no qualifier tells its item from another */
};

#define MAX_HANDOFFS 8

/* A thread of a chain is woken.  A float is exact up to 16 ms, and keeps this to a word. */
struct handoff {
	float after_ns; /* since the release */
	u32 task;
};

struct cycle {
	s64 from_ns; /* its release */
	s64 started_ns;
	s64 to_ns; /* the earliest that it can have ended */
	s64 latest_ns; /* the latest, with ENDS_WITH_LOOP */
	s64 ran_ns; /* its time on a CPU */
	s64 exit_ran_ns; /* the same from @to_ns to @latest_ns, if it then exited */
	s64 gap_ns; /* since the last release; 0 if unknown */
	s64 wakeup_ns; /* what it took to wake the first thread of its chain */
	struct rival_time rivals; /* of its whole chain */
	struct handoff handoffs[MAX_HANDOFFS]; /* from @root to its own thread */
	u64 frame; /* with @minor, for CYCLE_BY_FRAME */
	u32 root; /* the first thread of its chain */
	u32 skipped; /* releases that passed in it, and got no cycle */
	u32 followers; /* cycles that began late because of it; a scan counts them */
	u16 label; /* the interrupt that released it, or NO_LABEL */
	u16 minor;
	s16 cpu;
	u8 release; /* enum release_kind */
	u8 end; /* enum cycle_end */
	u8 fault; /* enum cycle_fault */
	u8 inferences; /* enum cycle_inference */
	/* 0 if unknown.  Past MAX_HANDOFFS, those before the last are missing. */
	u8 handoff_count;
	bool behind; /* it was released while an earlier one was unfinished */
	bool is_first; /* of a new thread, which runs cold */
	bool is_start_up; /* it comes before the loop gets going, and does not count */
	bool is_possible; /* the log cannot tell if the thread was in a cycle at all */
	bool is_flagless; /* a wait for a lock may have passed for its release */
};

extern const struct cycle blank_cycle; /* all zeros */

/* What divides one of a loop's cycles from the next. */
enum cycle_kind {
	CYCLE_BY_WAIT,
	CYCLE_BY_GAP, /* each time that a thread which polls is kept from it */
	CYCLE_BY_STARVATION, /* each wait for a CPU of STARVED_NS or more */
	CYCLE_BY_SPAN,
	CYCLE_BY_EVENTS, /* a pair of user events */
	CYCLE_BY_FRAME, /* a frame scheduler's minor frames */
};

/* Which of a CYCLE_BY_EVENTS loop's events belong together. */
enum event_pairing { PAIRED_BY_ORDER, PAIRED_BY_QUALIFIER };

/* How likely a kind of wait is to be the one between a loop's cycles. */
enum wait_rank {
	RANK_INNER = 0, /* for a lock, a disk, or the reply to a request */
	RANK_EVENT = 2, /* for a task or an interrupt */
	RANK_DELAY = 3, /* a sleep that is relative, or may be */
	RANK_SCHEDULE =
		4, /* an absolute sleep, an interval timer or a timeout */
};

/* One way in which a thread runs in cycles.  It may have several in its life. */
struct loop_info {
	u32 number; /* among the loops of all threads, from 0 */
	u32 restarts; /* when this changes, the cycles so far were not a loop's */
	u32 task;
	enum cycle_kind kind;
	enum wait_rank rank;
	u32 name; /* of its spans, as a model_string(); or enum event_pairing */
	struct call call; /* that it waits in */
	struct reservation reservation;
	s64 main_period_ns; /* with @is_side, of the loop whose wait it shares */
	u64 prio_votes; /* by how many waits @prio leads */
	u8 prio;
	u8 policy;
	bool is_steady; /* its releases keep a period */
	bool is_relative; /* it sleeps for a fixed time, and so cannot overrun */
	bool is_side; /* it has the other kind of wake-ups in an event loop */
	bool is_outermost; /* the thread's first since its start, or last before exit */
	bool is_superseded; /* later events showed that it is no loop */
};

/* Whether the program's own events mark the cycles, and not the kernel's. */
static inline bool cycle_kind_is_marked(enum cycle_kind kind)
{
	return kind == CYCLE_BY_SPAN || kind == CYCLE_BY_EVENTS ||
	       kind == CYCLE_BY_FRAME;
}

/* The response, or as much of it as is known. */
static inline s64 cycle_ns(const struct cycle *cycle)
{
	return cycle->to_ns - cycle->from_ns;
}

static inline s64 cycle_latency_ns(const struct cycle *cycle)
{
	return cycle->started_ns - cycle->from_ns;
}

enum cycle_measure { BY_RESPONSE, BY_LATENCY, CYCLE_MEASURES };

static inline s64 cycle_measure_ns(const struct cycle *cycle,
				   enum cycle_measure measure)
{
	return measure == BY_LATENCY ? cycle_latency_ns(cycle) :
				       cycle_ns(cycle);
}

/* Whether the log has both of its ends. */
static inline bool cycle_is_whole(const struct cycle *cycle)
{
	return cycle->end == ENDS_ASLEEP && cycle->release != RELEASE_UNSEEN &&
	       !cycle->is_possible;
}

#endif

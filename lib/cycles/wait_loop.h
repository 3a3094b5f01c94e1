/* SPDX-License-Identifier: MIT */
/* Cuts a thread's life into cycles, at the waits that one pattern takes. */
#ifndef CYCLES_WAIT_LOOP_H
#define CYCLES_WAIT_LOOP_H

#include "lib/cycles/habits.h"
#include "lib/cycles/wait_pattern.h"

#define NO_LOOP UINT32_MAX

struct cycle_thread;

/* The signs so far of a freeze that no event shows. */
struct unseen_freeze {
	struct release last; /* the loop's, before an outsider woke the thread */
	struct interval
		overslept; /* from a due release to such a wake-up; or zeros */
	struct habit outsider; /* the task that wakes it so */
	bool follows_outsider; /* its last wake-up was such a one */
};

/* How far a loop has come.  Its habits outlast a return to the start. */
struct loop_position {
	struct release release; /* of the last cycle to begin, or no_release */
	struct wait opener; /* the wait before that cycle, or a later break */
	struct cycle cycle;
	s64 started_ran_ns; /* the thread's CPU time at that cycle's start */
	bool is_open;
	bool is_odd; /* it began in an unusual way, as at a request to stop */
	unsigned int inner_waits; /* in it */
	unsigned int other_waits; /* those of them that could be a loop's */
	s64 other_ran_ns; /* the thread's CPU time at the last of those */
	bool has_started; /* it has waited in the cycle, and not for a kernel lock */
	bool has_woken; /* a thread, before the first of those */
	bool has_passed_on; /* it has woken one since then */
	unsigned int wakeups; /* by the present run of its waker */
	s64 left_ns; /* when it first waited as cycles do not, or NO_TIME */
	s64 last_from_ns; /* of the last cycle to end, or NO_TIME */

	/* When something other than a release last ended the loop's wait, or NO_TIME. */
	s64 broken_ns;
	s64 handlers_ns; /* the time of the earlier handlers in that wait */

	struct unseen_freeze freeze;

	bool is_starting; /* no cycle has counted yet */
	s64 backlog_ns; /* the length of the last that did not, or 0 */
};

struct wait_loop {
	struct cycle_thread *thread;
	struct wait_pattern pattern;
	bool has_pattern; /* until then it takes any wait that could be a loop's */
	bool is_replaying; /* its releases have been passed on already */
	bool has_side; /* the pattern's two kinds of wake-ups are two loops' */
	bool is_side; /* it takes the other kind */
	u32 number; /* NO_LOOP while its cycles go to nobody */
	s64 taken_over_ns; /* when it began to serve releases that came in a break */
	struct loop_habits habits;
	struct loop_position at;
};

void wait_loop_init(struct wait_loop *loop, struct cycle_thread *thread,
		    bool is_starting);
void wait_loop_rewind(struct wait_loop *loop, bool is_starting);
/* Returns whether @wait is the loop's own. */
bool wait_loop_take(struct wait_loop *loop, const struct wait *wait);

/* Numbers its release, if the thread is the first of its chain. */
void wait_loop_open_cycle(struct wait_loop *loop, const struct wait *wait,
			  const struct release *release);
/* The release of the open cycle, or no_release. */
struct release wait_loop_release(const struct wait_loop *loop);
/* The thread wakes another now.  Sets the @release that it passes on. */
void wait_loop_pass_on(struct wait_loop *loop, struct release *release);

/* chains.c.  Returns false if @wait is inside the open cycle after all. */
bool chains_find_release(struct wait_loop *loop, const struct wait *wait,
			 struct release *release);
/* Finds the release after the loop's last, if there has been one by @ns. */
bool chains_find_pending(const struct wait_loop *loop, s64 ns,
			 struct release *release);
/* Ends a run in the midst of a backlog, and finds the release that is next. */
void chains_catch_up(struct wait_loop *loop, const struct wait *wait,
		     struct release *release);
/* Whether the loop's releases are those of another thread or of a device. */
bool chains_is_shared(const struct wait_loop *loop);

/* wait_breaks.c.  @wait is the loop's, but no release of the loop ended it. */
void wait_breaks_begin(struct wait_loop *loop, const struct wait *wait);
/* Releases after this time may have come in the present break. */
s64 wait_breaks_busy_since(const struct wait_loop *loop);
/* @wait is the first after a break to end with a release. */
void wait_breaks_end(struct wait_loop *loop, const struct wait *wait,
		     struct release *release);

/* frozen_waits.c.  Whether a freeze may have put @wait before its cycle's work. */
bool frozen_waits_precedes_work(const struct wait_loop *loop,
				const struct wait *wait);
/* Takes a wait that a thaw ended.  Returns whether it is outside the loop's cycles. */
bool frozen_waits_take(struct wait_loop *loop, const struct wait *wait);

/* unseen_freezes.c.  It sees each wait before the loop takes it. */
void unseen_freezes_take(struct wait_loop *loop, const struct wait *wait);

/* cycle_ends.c */
void cycle_ends_begin(struct cycle *cycle, const struct release *release,
		      s64 started_ns, s16 cpu);
/* The thread has served all that it had, and @wait is its wait for @next. */
void cycle_ends_finish_run(struct wait_loop *loop, const struct wait *wait,
			   const struct release *next);
void cycle_ends_close(struct wait_loop *loop, s64 ns, enum cycle_end end);

/* cycle_stops.c */
void cycle_stops_take(struct wait_loop *loop, const struct wait *stop);
/* Once all threads have stopped at the log's end, adds a cycle that is on its way. */
void cycle_stops_add_pending(struct wait_loop *loop, s64 ns);

#endif

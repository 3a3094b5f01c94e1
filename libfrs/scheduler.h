/* SPDX-License-Identifier: MIT */
/*
 * The library's insides.  A master and its slaves are a group, in one shared
 * mapping that forked processes see at the same address:
 *
 *	+-------+--------+-------+- - -+--------------------------+
 *	| group | master | slave |     | each one's queues        |
 *	+-------+--------+-------+- - -+--------------------------+
 *
 * Each scheduler has a dispatcher: a thread on its CPU, one priority above the
 * activities.  Those all share a SCHED_FIFO priority and are woken in the queue's
 * order, so the kernel's own run list passes over one that blocks, and returns
 * to it.  Functions that give an int give a negative errno if they fail.
 */
#ifndef LIBFRS_SCHEDULER_H
#define LIBFRS_SCHEDULER_H

#include <errno.h>
#include <rtmon/record.h>
#include <sys/frs.h>

#include "libfrs/blocked_call.h"
#include "libfrs/signals.h"
#include "libfrs/sync.h"
#include "libfrs/task.h"
#include "libtstamp/frames.h"

#pragma GCC visibility push(hidden)

/* How soon a death is seen where nothing else would show it. */
#define DEATH_CHECK_NS (100 * NSEC_PER_MSEC)

#define UNKNOWN_NS UINT64_MAX

enum activity_state {
	ACTIVITY_FREE,
	ACTIVITY_ENQUEUED, /* and yet to join */
	ACTIVITY_DISMISSED, /* its slot is free once it lets its life lock go */
	/*
	 * The states of an activity that has joined are numbered from 4, since
	 * rtview why would take a futex that waits on 2 or 3 for a lock.
	 */
	ACTIVITY_WAITING = 4, /* it has yielded, or its frame has ended */
	ACTIVITY_PROXY = 5, /* the same, and it is to begin the next frame */
	ACTIVITY_RELEASED = 6, /* it may run, and has not yet */
	ACTIVITY_RUNNING = 7, /* its own code, in which it may be blocked */
};

struct frs_progress {
	bool ran;
	bool yielded;
};

struct frs_activity {
	_Atomic u32 state; /* it sleeps on this */
	struct frs_task task;
	u32 queues; /* how many it is in */
	int priority; /* now; 0 is SCHED_OTHER */
	bool is_background; /* in this frame */
	bool is_between_jobs; /* so it waits in frs_join or frs_yield */
	bool is_restored;

	struct frs_progress progress; /* in this frame */
	/* This is carried into the frame whose step is @carried_to. */
	struct frs_progress carried;
	u64 carried_to;
	u32 carries; /* in a row */

	struct life_lock life;
	struct blocked_call call;
	struct scheduling before;
};

enum frs_fault { FAULT_NONE, FAULT_UNDERRUN, FAULT_OVERRUN };

struct frs_entry {
	u8 activity;
	u8 discipline;
	bool is_due; /* it was here, and had joined, when this frame began */
	u8 fault;
	frs_overrun_info_t counts;
};

struct queue {
	u32 length;
	struct frs_entry entries[FRS_MAX_ACTIVITIES];
};

struct position {
	u64 frame; /* counts every minor frame */
	u64 step; /* counts all but repeats */
	u64 major;
	u64 due_ns;
	u32 minor;
	bool is_repeat;
};

struct frs {
	u32 magic;
	struct frs_group *group;
	struct queue *queues;
	int cpu;
	struct frs_task controller;
	struct frs_task dispatcher;
	struct life_lock controller_life;
	struct life_lock dispatcher_life;
	_Atomic bool is_claimed, is_created, is_started, is_destroyed;
	_Atomic u32 unjoined;
	_Atomic u32 wakeups; /* its dispatcher sleeps on this */

	/*
	 * To change what follows takes both, in this order; but an activity takes
	 * only @turn to start or yield, and a reader only @setup, so that a
	 * controller that polls cannot upset the order of a frame.
	 */
	struct lock setup, turn;
	frs_signal_info_t signals;
	struct position position;
	struct frs_activity *proxy; /* or NULL */
	_Atomic bool is_in_frame;
	bool is_background_released;
	u64 underruns, overruns;
	u32 activities_used; /* no later slot has ever been */
	struct frs_activity activities[FRS_MAX_ACTIVITIES];
};

enum outcome { OUTCOME_BEGIN, OUTCOME_EXTEND, OUTCOME_STOP, OUTCOME_END };

/* What the master decides, for all, at a frame's boundary. */
struct frs_decision {
	enum outcome outcome;
	u8 recovery; /* RECOVERY_* */
	u32 errors; /* in a row */
	u32 error_limit;
	u64 extra_ns;
	struct position next;
	u64 late_ns;
	u32 skipped;
};

struct frs_group {
	int source;
	u64 period_ns; /* or UNKNOWN_NS */
	u32 minors;
	u32 count; /* of schedulers */
	int priority; /* of activities */

	pid_t maker; /* the master's process, which alone uses the next two */
	struct frs_group *next_made;
	_Atomic u32 makers_watchers; /* its frs-watch threads */

	/* Under the master's locks. */
	frs_recv_info_t recovery;
	_Atomic u64
		deadline; /* at which the clock ends this frame, or FOREVER */
	u64 period_origin; /* the latest that a timer's periods count from, or 0 */

	_Atomic u32 end_cause; /* HALT_*, which is not 0, once it has ended */
	_Atomic bool is_stopped;
	_Atomic u32 user_ticks;
	_Atomic u32 requests, answered; /* see group_ask() */

	/*
	 * At a boundary the master asks for reports, each slave reports, the
	 * master decides, and each slave applies the decision.
	 */
	_Atomic u32 report_requests, decisions;
	_Atomic u32 unreported, unapplied;
	_Atomic bool has_fault;
	struct frs_decision decision;

	struct frs schedulers[];
};

#define for_each_scheduler(each, group)              \
	for (struct frs *each = (group)->schedulers; \
	     each < (group)->schedulers + (group)->count; each++)

#define for_each_activity(each, frs)                        \
	for (struct frs_activity *each = (frs)->activities; \
	     each < (frs)->activities + (frs)->activities_used; each++)

#define for_each_entry(each, queue)                     \
	for (struct frs_entry *each = (queue)->entries; \
	     each < (queue)->entries + (queue)->length; each++)

#define log_event(TAG, tag, ...)                                       \
	rtmon_frames_log(EV_##TAG, &(struct rec_##tag){ __VA_ARGS__ }, \
			 sizeof(struct rec_##tag))

#define IN_FRAME(frs) \
	.frame = (frs)->position.frame, .minor = (frs)->position.minor

static inline void log_interrupt(u8 id, u8 level)
{
	struct rec_frame_intrentry record = { .level = level,
					      .irq = UNKNOWN_8,
					      .name = level };

	rtmon_frames_log(id, &record, sizeof(record));
}

static inline struct frs *master_of(struct frs_group *group)
{
	return group->schedulers;
}

static inline bool has_joined(const struct frs_activity *activity)
{
	return activity->state >= ACTIVITY_WAITING;
}

static inline void take_locks(struct frs *frs, pid_t self)
{
	lock_take(&frs->setup, self);
	lock_take(&frs->turn, self);
}

static inline void drop_locks(struct frs *frs, pid_t self)
{
	lock_drop(&frs->turn, self);
	lock_drop(&frs->setup, self);
}

/* Turns a negative errno into what the program gets. */
static inline int result_of(int ret)
{
	if (ret >= 0)
		return ret;
	errno = -ret;
	return -1;
}

/* memory.c: a group is unmapped only if no pointer to it was ever given out. */
struct frs_group *group_map(u32 count, u32 minors);
void group_unmap(struct frs_group *group);
/* Lets a later group_map() release @group's memory, once that is unused. */
void group_remember(struct frs_group *group);

extern _Atomic u32 group_calls_in_progress;

static inline void end_call(const u32 *unused)
{
	group_calls_in_progress--;
}

/* Keeps every group's memory in place until the end of the enclosing block. */
#define KEEP_GROUPS                                                  \
	const u32 call_ __attribute__((cleanup(end_call), unused)) = \
		group_calls_in_progress++

/* group.c */
#define SCHEDULER_MAGIC 0x66727331
/* The first accepts a scheduler that has ended, until it is destroyed. */
int group_check_scheduler(const struct frs *frs);
int group_check_running(const struct frs *frs);
void group_wake_dispatcher(struct frs *frs);
/* Returns once the master has acted on all that was done before the call. */
void group_ask(struct frs_group *group);
void group_answer(struct frs_group *group, u32 requests);
bool group_has_lost_a_controller(struct frs_group *group);
/* Marks the end, which a dispatcher carries out once it has dropped its locks. */
void group_mark_ended(struct frs_group *group, u32 cause);
/* The caller must hold no lock.  Both may be called more than once. */
void group_end(struct frs_group *group, u32 cause);
void group_await_dispatchers(struct frs_group *group);

/* A call that holds a scheduler's locks, during which no signal handler can run. */
struct locked_call {
	struct frs *frs;
	bool is_writer;
	pid_t tid;
	sigset_t blocked;
	int cancel_state;
};

void locked_call_begin(struct locked_call *call, struct frs *frs,
		       bool is_writer);
void locked_call_end(struct locked_call *call);

/* membership.c: with both locks, or only @setup to find. */
struct frs_activity *membership_find(struct frs *frs, pid_t tid);
struct frs_entry *membership_find_entry(struct frs *frs, int minor, pid_t tid);
int membership_insert(struct frs *frs, int minor, u32 place, pid_t tid,
		      u8 discipline);
void membership_remove(struct frs *frs, int minor, struct frs_entry *entry);
void membership_drop_dead(struct frs *frs);
void membership_dismiss_all(struct frs *frs);

/* frame.c: one scheduler's minor frame, with @turn. */
void frame_open(struct frs *frs, const struct frs_decision *decision);
/* Wakes the activities that frame_open() released; this needs only @setup. */
void frame_dispatch(struct frs *frs, pid_t self);
bool frame_is_done(struct frs *frs);
void frame_set_priority(struct frs_activity *activity, int priority);
void frame_offer_background(struct frs *frs);
void frame_hold(struct frs_activity *activity);
void frame_close(struct frs *frs, bool will_repeat);

/* faults.c: with both locks.  The first returns whether it found any. */
bool faults_find(struct frs *frs);
void faults_report(struct frs *frs, const struct frs_decision *decision);

/* boundary.c: with both locks, which the second drops. */
void boundary_decide(struct frs_group *group, u64 now);
void boundary_apply(struct frs *frs, pid_t self, bool has_fault);

/* proxy.c: with @turn, the activity that could be the proxy now, or NULL. */
struct frs_activity *proxy_candidate(struct frs *frs);
void proxy_revoke(struct frs *frs);
/* With no lock.  The first gives the time for the dispatcher to wake, or FOREVER. */
u64 proxy_plan(struct frs *frs);
void proxy_serve(struct frs *frs, struct frs_activity *self);

/* activity.c: readies the process for HOLD_SIGNAL. */
void activity_install_handler(void);
/* The calling thread's task if it has joined a scheduler, or NULL. */
struct frs_task *activity_own_task(void);

/* cpu_lock.c: gives a descriptor, or CPU_LOCK_NONE if sysfs is not there to say. */
#define CPU_LOCK_NONE INT32_MAX
int cpu_lock_take(int cpu);
void cpu_lock_release(int cpu_lock);

/* dispatcher.c: both return when the group has ended. */
void dispatcher_run_master(struct frs *frs, int fd);
void dispatcher_run_slave(struct frs *frs);

#pragma GCC visibility pop

#endif

/* SPDX-License-Identifier: MIT */
/* The finder and what it keeps of each thread, private to the finder's files. */
#ifndef CYCLES_THREADS_H
#define CYCLES_THREADS_H

#include "lib/cycles/cpu_time.h"
#include "lib/cycles/event_pairs.h"
#include "lib/cycles/finder.h"
#include "lib/cycles/gap_cycles.h"
#include "lib/cycles/handoffs.h"
#include "lib/cycles/learning.h"
#include "lib/cycles/marked_cycles.h"
#include "lib/cycles/narrowing.h"

/* A thread's further loops of a kind are taken for its last of that kind. */
#define MAX_LOOPS 8

/* The values are the order in which a thread rises at its start-up. */
enum thread_class {
	THREAD_UNSEEN,
	THREAD_NORMAL,
	THREAD_REALTIME,
	THREAD_DEADLINE,
};

/* A living thread. */
struct cycle_thread {
	struct cycle_finder *finder;
	u32 task;
	ARRAY(u32) loops; /* by their numbers */
	struct cpu_time cpu_time;
	struct loop_learning learning;
	struct thread_gaps gaps;
	struct thread_marks marks;
	struct thread_rivals rivals;
	struct thread_handoffs handoffs;
	struct thread_narrowing narrowing;

	struct release offered; /* by its last wake-up */
	struct release last_offered; /* by a task, before that */
	u32 last_waker; /* that task */
	u32 timer_thread; /* that ran its last timer, or NO_TASK */
	s64 last_due_ns; /* of that timer, or NO_TIME */
	s64 seen_ns; /* since when its state is known, or NO_TIME */
	s64 found_ns; /* since when it has been awake with no wake-up, or NO_TIME */
	s64 handled_ran_ns; /* as in struct wait */
	s64 demoted_ns; /* likewise */
	bool is_in_wait; /* its last sleep's call has not yet returned */
	u8 unboosted_prio; /* while it is boosted; else UNKNOWN_8 */
	u8 class; /* enum thread_class */
	bool is_new; /* the log has its start, and it has not yet waited */
};

struct finder_task {
	struct cycle_thread
		*thread; /* NULL before it is seen, and after its exit */
	s64 ran_ns; /* in all, once it has exited or is dropped */
	struct dropped_thread dropped;
	u32 losses;
	u32 program_losses;
	bool has_exited;
	bool is_dropped;
};

struct cycle_finder {
	const struct model *model;
	const struct replay *replay;
	struct cycle_marks marks;
	cycle_fn *take_cycle;
	void *arg;

	struct sleeps sleeps;
	struct releases releases;
	struct event_pairs pairs;
	struct narrowing narrowing;
	ARRAY(struct finder_task) tasks;
	ARRAY(struct loop_info) loops;
	ARRAY(struct frame_member) frame_members;
	ARRAY(u32)
	track_tasks; /* by track; NO_TASK unless it is a thread's own */
	s64 first_loss_ns; /* or END_OF_TIME */
	s64 last_loss_ns; /* when the latest began, or 0 */
	bool is_imported;
	bool sees_past_sleeps;
	bool sees_freezes; /* one would have a FREEZE event */
};

/* threads.c.  Returns NULL for NO_TASK, an idle task and one that has exited. */
struct cycle_thread *cycle_thread_find(struct cycle_finder *finder, u32 task);
void cycle_thread_free(struct cycle_thread *thread);
/* Returns the number of a new loop.  Pointers to loops are good until then. */
u32 cycle_thread_add_loop(struct cycle_thread *thread, enum cycle_kind kind);
/* Notes the thread's present priority in its loop. */
void cycle_thread_take_priority(const struct cycle_thread *thread, u32 loop);
void cycle_finder_put(const struct cycle_finder *finder, u32 loop,
		      struct cycle *cycle);

static inline void cycle_thread_put(const struct cycle_thread *thread, u32 loop,
				    struct cycle *cycle)
{
	cycle_finder_put(thread->finder, loop, cycle);
}

static inline bool cycle_task_is_dropped(const struct cycle_finder *finder,
					 u32 task)
{
	return task < finder->tasks.count && finder->tasks.at[task].is_dropped;
}

static inline struct cycle_thread *cycle_thread_of(struct cycle_finder *finder,
						   u32 task)
{
	if (likely(task < finder->tasks.count && finder->tasks.at[task].thread))
		return finder->tasks.at[task].thread;
	return cycle_task_is_dropped(finder, task) ?
		       NULL :
		       cycle_thread_find(finder, task);
}

static inline struct loop_info *
cycle_thread_loop(const struct cycle_thread *thread, u32 loop)
{
	return &thread->finder->loops.at[loop];
}

/* side_loop.c.  Gives @wait to the thread's learned loops, and says if it is their own. */
bool side_loop_take(struct cycle_thread *thread, const struct wait *wait);

/* thread_waits.c, which makes waits of a thread's sleeps. */
void thread_waits_wake(struct cycle_thread *thread);
void thread_waits_see_prio(struct cycle_thread *thread, u8 prio, s64 ns);
/* The thread has a CPU at @ns, or never had one if that is NO_TIME. */
void thread_waits_resume(struct cycle_thread *thread, s64 ns, s16 cpu);
void thread_waits_find(struct cycle_thread *thread, s64 ns, s16 cpu);
void thread_waits_return(struct cycle_thread *thread,
			 const struct event *event);
void thread_waits_stop(struct cycle_thread *thread, enum wait_type type,
		       s64 ns);

#endif

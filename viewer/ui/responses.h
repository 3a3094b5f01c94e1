/* SPDX-License-Identifier: MIT */
/*
 * The responses of the real-time threads' cycles, for any window.  One scan keeps
 * every cycle in its store.  Each thread then gets a fixed number of buckets over the
 * whole log, so that a window with millions of cycles need not read them.
 */
#ifndef UI_RESPONSES_H
#define UI_RESPONSES_H

#include "lib/cycles/scan.h"
#include "viewer/index/index.h"

enum response_flag {
	RESPONSE_ON_TIME = 1 << 0,
	RESPONSE_LATE = 1 << 1,
	RESPONSE_UNKNOWN = 1 << 2, /* a late cycle may hide here */
	RESPONSE_CUT = 1 << 3, /* by an edge of the log, and not yet long */
};

/* The cycles of one column, or of one bucket.  All zeros stands for none. */
struct response_cell {
	u64 worst_ns : 56;
	u64 flags : 8;
};

struct loop_cycle {
	const struct loop *loop;
	struct cycle cycle;
};

/* Where one thread's cycles are being plotted. */
struct response_plot {
	struct response_cell *cells; /* or NULL, to leave the thread out */
	const struct loop *last_loop;
	s64 last_to_ns;
};

struct thread_responses {
	const struct loop *loop; /* the one that stands for the thread */
	bool is_judged; /* it is the user's, so it counts for the verdict */
	bool is_in_doubt;
	s64 last_to_ns; /* of all its loops */
	bool is_silent; /* its timer stopped there, and it lived on */
	u64 cycles;
	u64 late;
	s64 late_from_ns; /* its limit, or a shorter response that was late */
	s64 longest_on_time_ns;
	struct loop_cycle worst_late;
	struct response_plot buckets;
};

struct responses {
	struct cycle_scan *scan;
	unsigned int users;
	bool *is_named; /* by task, for --thread */
	u32 named_count;
	u32 first_cycles; /* that were kept whoever had them */

	/* The rest is set once the scan is done. */
	s64 end_ns; /* later cycles of a live log are not known */
	bool judges_normal; /* there is no real-time thread, and none was named */
	ARRAY(struct thread_responses) threads;
	ARRAY(u32) numbers; /* by task: its place in @threads plus one, or 0 */
	struct window grid; /* a column for each bucket */
	u64 *late_releases; /* of the judged threads, in each bucket */
	unsigned int slice; /* how many buckets take a few milliseconds to read */
	unsigned int filled; /* buckets */
	bool is_large; /* only a window on @grid is quick */
	struct error failure; /* why the cycles cannot be read; or empty */
};

typedef ARRAY(struct loop_cycle) loop_cycles;

/* @thread is as the user typed it, or NULL.  The caller is the first user. */
struct responses *responses_new(struct model *model, const char *thread,
				s64 deadline_ns);
struct responses *responses_hold(struct responses *responses);
/* The last user frees it.  It may be NULL. */
void responses_release(struct responses *responses);

/* Works for a few milliseconds.  Returns true once done, as the queries need. */
bool responses_work(struct responses *responses);
unsigned int responses_percent(const struct responses *responses);

/* Whether --thread means @task.  Real-time loops exclude their normal namesakes. */
bool responses_is_named(const struct responses *responses, u32 task);
/* Returns NULL if @task has no lane, or if @responses is NULL. */
struct thread_responses *responses_of(const struct responses *responses,
				      u32 task);
bool responses_cycle_is_late(const struct responses *responses,
			     const struct loop *loop,
			     const struct cycle *cycle);
/* Calls @take for each cycle that is released in these buckets. */
void responses_read_buckets(struct responses *responses, unsigned int first,
			    unsigned int count, counted_cycle_fn *take,
			    void *arg);

/* The response that a lane's tallest block stands for. */
static inline s64 thread_responses_top_ns(const struct thread_responses *thread)
{
	return MAX(MAX(thread->late_from_ns, thread->longest_on_time_ns), 1);
}

static inline enum lateness
thread_responses_lateness(const struct thread_responses *thread)
{
	if (thread->late)
		return LATE;
	return thread->is_in_doubt ? CANNOT_TELL : NOT_LATE;
}

/* response_plot.c */
void response_plot_add(struct response_plot *plot, const struct window *window,
		       const struct loop *loop, const struct cycle *cycle,
		       bool is_late);
/* Adds to the cells of @plots, which has an item for each thread.  They may share cells. */
void responses_plot(struct responses *responses, const struct window *window,
		    struct response_plot *plots);
/* As index_snap(), for the buckets. */
void responses_snap(const struct responses *responses, struct window *window);

/*
 * late_cycles.c.  Finds the judged threads' late cycle that is released next after @ns,
 * or last before it.  Those at @ns come in the order of their tasks, counted from @task.
 */
bool late_cycles_step(struct responses *responses, s64 ns, s64 task,
		      int direction, struct loop_cycle *found);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * Random access to a log of any size, for the screen.  The caller lends the
 * index its idle time through index_work(); all else answers within a frame,
 * for the part that is indexed so far.  For one thread only.
 */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include <time.h>

#include "lib/model/row.h"

struct index;

struct index_status {
	bool done; /* no work is left, until a followed log grows */
	bool failed; /* it has stopped for good, short of the log's end */
	bool cached; /* an earlier run's work was reused */
	unsigned int percent;
	s64 indexed_ns; /* cells are empty from here on */
	u64 events; /* so far: each seq below this exists */
	u64 dropped;
	bool dropped_uncounted;
	unsigned int damaged_chunks;
	bool clock_in_doubt;
};

/* Columns of equal length.  It may reach outside the log. */
struct window {
	s64 from_ns;
	s64 cell_ns; /* at least 1 */
	unsigned int columns;
};

/* One row in one column.  All is exact at any zoom, except as noted. */
struct cell {
	s64 ns[ACT_COUNT]; /* ACT_NONE is not counted */
	/*
	 * Who had most of the time that was not idle, or NO_WHO.  Among more than
	 * four, it is within a fifth of that time of the one who had most.  For
	 * a counter, its last value, if ns[ACT_RUNNING] or events is not 0.
	 */
	s64 who;
	s64 who_ns; /* it had at least this much */
	s64 low; /* a counter's least value */
	s64 high; /* its greatest; else the longest interrupt, job, call or span */
	u64 events;
	struct kinds kinds; /* of those events */
};

struct search {
	u64 seq; /* the first to try; then the match, or where to go on */
	bool backward;
	const struct row *row; /* or NULL for any */
	const struct kinds *kinds; /* or NULL for any */
	/* Or NULL.  It must not call the index.  The two above are far faster. */
	bool (*accept)(const struct event *event, void *arg);
	void *arg;
};

enum search_result { SEARCH_FOUND, SEARCH_NONE, SEARCH_UNFINISHED };

/* The clock by which budgets are spent. */
static inline s64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Each trusts the cache's disk less than the one before. */
enum index_source { INDEX_CACHED, INDEX_REBUILT, INDEX_IN_MEMORY };

/* Returns at once.  A large log's index is kept under $XDG_CACHE_HOME. */
struct index *index_open(struct model *model, enum index_source source);
void index_close(struct index *index);

/* Removes the kept indexes, and so the task names, of logs that have gone. */
void index_sweep_cache(void);

/*
 * Whether the index has turned out to be damaged, or the log to have changed.
 * Answers are then safe to use but wrong: ask this before any is shown, and
 * start again with a new model.
 */
bool index_is_spoilt(const struct index *index);

/*
 * Indexes for about @budget_ns, and looks for growth in a followed log.
 * Returns 1 if it got further, 0 if there was nothing to do, or a negative
 * errno, after which the index stays usable as far as it got.  The reason follows
 * the log's name.
 */
int index_work(struct index *index, s64 budget_ns, struct error *err);
/* A followed log's writer has gone: what it left is the last work. */
void index_stop_following(struct index *index);
struct index_status index_status(const struct index *index);

/*
 * Any window gives right answers, but one with millions of events is fast only
 * on the index's grid.  This rounds cell_ns up, to less than twice its value,
 * and from_ns down by less than a cell; it leaves a small window alone.  Call
 * it after a zoom, and pan by whole cells.  Doubling cell_ns keeps to the grid.
 */
void index_snap(struct index *index, struct window *window);

/*
 * Fills cells[row * columns + column].  Ask for all of a frame's rows at once.
 * One column gives totals over an interval, and is fast for thousands of rows.
 */
void index_cells(struct index *index, const struct window *window,
		 const struct row *rows, size_t row_count, struct cell *cells);

/* What @row was doing at @ns, from when and until when. */
struct stretch index_stretch(struct index *index, struct row row, s64 ns);

/* NULL if there is none.  Good until the next call into the index. */
const struct event *index_event(struct index *index, u64 seq);
/* The first event at or after @ns; index_status().events if there is none. */
u64 index_seq_at(struct index *index, s64 ns);

/* Searches for about @budget_ns.  Call again while it is unfinished. */
enum search_result index_search(struct index *index, struct search *search,
				s64 budget_ns);

/*
 * Sets up a search for the cause of event @seq, or with @effect for what it led
 * to: a wake-up and the switch to its target, a signal's sending and receipt, a
 * fork and the child's first run, the start and end of an interrupt, call or
 * span.  False if it has no such link.  One such search can run at a time.
 */
bool index_link(struct index *index, u64 seq, bool effect,
		struct search *search);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * The index gives the screen random access to a log of any size.  The caller
 * builds it in its idle time, through index_work().  Every other call returns
 * within the time of one redraw, and answers for the part that is indexed so
 * far.  Only one thread may use an index.
 */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include <time.h>

#include "lib/model/row.h"

struct index;

struct index_status {
	bool done; /* no work is left, until a followed log grows */
	bool failed; /* indexing has stopped for good, short of the log's end */
	bool revised; /* its states were corrected once it was whole */
	bool cached; /* an earlier run's work was reused */
	unsigned int percent;
	s64 indexed_ns; /* cells are empty from here on */
	u64 events; /* indexed so far: each seq below this exists */
	u64 dropped;
	bool dropped_uncounted;
	unsigned int damaged_chunks;
	bool clock_in_doubt;
};

/* A window is a run of columns of equal length.  It may reach outside the log. */
struct window {
	s64 from_ns;
	s64 cell_ns; /* at least 1 */
	unsigned int columns;
};

/* A cell sums up one row in one column.  Only @who and @who_ns are ever inexact. */
struct index_cell {
	s64 ns[ACT_COUNT]; /* ACT_NONE is not counted */
	/*
	 * @who had most of the time that was not idle, or is NO_WHO.  If more
	 * than four shared that time, the share of @who is within a fifth of
	 * that time of the largest share.  In a counter's row, @who is the last
	 * value, provided that ns[ACT_RUNNING] or @events is not 0.
	 */
	s64 who;
	s64 who_ns; /* @who had at least this much time */
	s64 low; /* a counter's least value */
	/* A counter's greatest value; else the longest interrupt, job, call or span. */
	s64 high;
	u64 events;
	struct record_set kinds; /* of those events */
};

/* A row was in this one state from @from_ns to @to_ns. */
struct row_state {
	s64 from_ns;
	s64 to_ns;
	s64 who; /* or NO_WHO */
	enum activity activity;
};

struct event_search {
	/*
	 * The first event to try.  The search leaves here its match, or where to
	 * go on.
	 */
	u64 seq;
	bool backward;
	const struct row *row; /* or NULL for any */
	const struct record_set *kinds; /* or NULL for any */
	/*
	 * This filter may be NULL, and must not call the index.  Filtering by
	 * @row and @kinds is far faster.
	 */
	bool (*accept)(const struct event *event, void *arg);
	void *arg;
};

enum search_result { SEARCH_FOUND, SEARCH_NONE, SEARCH_UNFINISHED };

/* Budgets of time are measured on this clock. */
static inline s64 index_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Each of these trusts the cache's disk less than the one before it. */
enum index_source { INDEX_CACHED, INDEX_REBUILT, INDEX_IN_MEMORY };

/* This returns at once.  A large log's index is cached under $XDG_CACHE_HOME. */
struct index *index_open(struct model *model, enum index_source source);
void index_close(struct index *index);

/* Removes the cached indexes, which hold task names, of logs that have gone. */
void index_sweep_cache(void);

/*
 * Returns true if the index has turned out to be damaged, or the log to have
 * changed.  Answers are then safe to use but wrong, so ask this before showing
 * any, and start again with a new model.
 */
bool index_is_invalid(const struct index *index);

/*
 * Indexes for about @budget_ns, and looks for growth in a followed log.  Returns
 * 1 if it got further, 0 if there was nothing to do, or a negative errno, after
 * which the index stays usable as far as it got.  The text in @err is worded to
 * follow the log's name.
 */
int index_work(struct index *index, s64 budget_ns, struct error *err);
/* Call this when a followed log's writer has gone.  Indexing ends with what it left. */
void index_stop_following(struct index *index);
struct index_status index_status(const struct index *index);

/*
 * Fits @window to the index's grid.  Any window gives right answers, but one
 * with millions of events is fast only on that grid.  This rounds cell_ns up, to
 * less than twice its value, and from_ns down by less than a cell; it leaves a
 * small window alone.  Call it after a zoom, and pan by whole cells.  Doubling
 * cell_ns keeps to the grid.
 */
void index_snap(struct index *index, struct window *window);

/*
 * Fills cells[row * columns + column]. Ask for all of the screen's rows at once.
 * A window of one column gives totals over an interval, and is fast even for
 * thousands of rows.
 */
void index_cells(struct index *index, const struct window *window,
		 const struct row *rows, size_t row_count,
		 struct index_cell *cells);

/* Returns what @row was doing at @ns, and from when until when. */
struct row_state index_state_at(struct index *index, struct row row, s64 ns);

/* Returns event @seq, or NULL.  The event lasts until the next call into the index. */
const struct event *index_event(struct index *index, u64 seq);
/* Returns the first event at or after @ns, or index_status().events if none is. */
u64 index_seq_at(struct index *index, s64 ns);

/* Searches for about @budget_ns.  Call again while it is unfinished. */
enum search_result index_search(struct index *index,
				struct event_search *search, s64 budget_ns);

/*
 * Sets up a search for the cause of event @seq, or with @effect for what it led
 * to: a wake-up and the switch to its target, a signal's sending and receipt, a
 * fork and the child's first run, the start and end of an interrupt, call or
 * span.  Returns false if the event has no such link.  Only one such search can
 * run at a time.
 */
bool index_link(struct index *index, u64 seq, bool effect,
		struct event_search *search);

#endif

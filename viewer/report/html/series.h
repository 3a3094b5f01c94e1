/* SPDX-License-Identifier: MIT */
/* What the plots show of any number of cycles, in bounded memory. */
#ifndef HTML_SERIES_H
#define HTML_SERIES_H

#include "lib/base/alloc.h"
#include "lib/base/times.h"
#include "lib/cycles/cycle.h"

/* Things that came close together in time.  It keeps their count and their extremes. */
struct html_cell {
	struct interval time;
	u64 count;
	struct html_extremes {
		s64 least_ns;
		s64 most_ns;
		s64 most_at_ns;
	} lengths[CYCLE_MEASURES];
};

/*
 * A cell has all that began in one step of time.  The step doubles whenever there are
 * too many cells, so nothing is dropped.  All zeros is an empty series.
 */
struct html_series {
	ARRAY(struct html_cell) cells; /* in the order of time */
	unsigned int step_bits;
};

/* @cell begins at no time below 0. */
void html_series_add(struct html_series *series, const struct html_cell *cell,
		     size_t most_cells);

/* The plots show anything shorter at this length. */
#define HTML_SHORTEST_NS 100
#define HTML_BINS_PER_DECADE 25

struct html_bin {
	u64 count;
	u64 late; /* of those */
};

/* A histogram with bins of equal width on a log scale.  All zeros is an empty one. */
struct html_bins {
	ARRAY(struct html_bin) all; /* the first and the last are not empty */
	unsigned int first; /* the number of all.at[0] */
};

void html_bins_add(struct html_bins *bins, s64 ns, bool is_late);
/* Where the bin with that number begins. */
double html_bin_ns(unsigned int number);

/* Each kind has its own series, so that no other cycle can hide a late one. */
enum html_cycle_kind { HTML_ON_TIME, HTML_UNFINISHED, HTML_LATE, HTML_KINDS };

/* One thread's cycles.  All zeros is none. */
struct html_cycles {
	struct html_series series[HTML_KINDS];
	struct html_bins bins[CYCLE_MEASURES];
};

/* Whether a loss or an edge of the log hides some of it. */
static inline bool html_cycle_is_cut(const struct cycle *cycle)
{
	return cycle->end == ENDS_IN_LOSS || cycle->end == ENDS_WITH_LOG ||
	       cycle->release == RELEASE_UNSEEN;
}

/* @at_ns is the release, on the run's time. */
void html_cycles_add(struct html_cycles *cycles, const struct cycle *cycle,
		     s64 at_ns, bool is_late);
void html_cycles_free(struct html_cycles *cycles);

#endif

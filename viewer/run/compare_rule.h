/* SPDX-License-Identifier: MIT */
/*
 * Whether two runs of a loop differ.  A difference counts only if chance would seldom
 * give it, and if it is large beside the loop's noise.  To swap the runs swaps better
 * and worse.  doc/reference/diff.md gives the rule.
 */
#ifndef RUN_COMPARE_RULE_H
#define RUN_COMPARE_RULE_H

#include "lib/base/histogram.h"
#include "lib/cycles/spread.h"

/* Between half of these and all are in use. */
#define SAMPLE_SEGMENTS (2 * SPREAD_SEGMENTS)

enum run_side { OLD_RUN, NEW_RUN, RUN_SIDES };

/* Of the new run.  The values are the sign of the change in its times. */
enum run_change { GOT_BETTER = -1, STAYED_SAME = 0, GOT_WORSE = 1 };

/* In the order in which they decide. */
enum run_figure { FIGURE_MAX, FIGURE_P999, FIGURE_P99, FIGURE_MEDIAN, FIGURES };

struct figure_id {
	enum cycle_measure measure;
	enum run_figure figure;
};

/* Consecutive cycles.  How much the segments of one run differ shows what chance does. */
struct sample_segment {
	struct histogram times[CYCLE_MEASURES];
	u64 missed;
};

/* What the rule needs of a thread's cycles.  All zeros is an empty one. */
struct run_sample {
	struct sample_segment segments[SAMPLE_SEGMENTS];
	unsigned int shift; /* a full segment has 2^@shift cycles */
	u64 cycles;
	u64 missed;
	u64 behind; /* released before the last one ended */
	/* One delay makes several cycles late, so only a block's longest stands for it. */
	struct histogram peaks[CYCLE_MEASURES];
	s64 block_ns[CYCLE_MEASURES];
	u64 block_cycles;
	s64 noise_ns[CYCLE_MEASURES]; /* the caller sets it, as in struct spread_limit */
	s64 figures_ns[CYCLE_MEASURES][FIGURES]; /* run_sample_finish() sets it */
};

struct sample_pair {
	const struct run_sample *sides[RUN_SIDES];
	enum cycle_measure first; /* it decides where the two measures disagree */
	bool has_limit; /* in both, so that misses count */
	/* That run's longest delays are of a kind to which the other was just as exposed. */
	bool has_background[RUN_SIDES];
};

enum figure_proof {
	WITHIN_NOISE,
	WITHIN_CHANCE,
	RARE_DELAY, /* it stands out, but the other run may lack it by chance */
	PROVEN_BY_OUTLIER,
	PROVEN_BY_RATE,
};

struct figure_change {
	enum run_change direction;
	enum figure_proof proof;
};

struct sample_changes {
	struct figure_change figures[CYCLE_MEASURES][FIGURES];
	enum run_change misses;
	/* The misses went this way, though a rare delay or a burst may be all of that. */
	enum run_change unproven_misses;
	enum run_change whole;
	bool is_contested; /* outliers of no greater size go against @whole */
	bool is_mixed; /* something changed against @whole */
	bool rests_on_outliers; /* alone */
	bool has_rare_delay;
	enum cycle_measure rare_measure; /* whose maximum that is */
	/* The first figures that changed with @whole and against it; else the first of all. */
	struct figure_id decider;
	struct figure_id dissenter;
};

static inline enum run_side other_side(enum run_side side)
{
	return side == OLD_RUN ? NEW_RUN : OLD_RUN;
}

static inline enum run_change figure_change_proven(struct figure_change change)
{
	return change.proof >= PROVEN_BY_OUTLIER ? change.direction :
						   STAYED_SAME;
}

/* The run that has the rare delay. */
static inline enum run_side
rare_delay_side(const struct sample_changes *changes)
{
	return changes->figures[changes->rare_measure][FIGURE_MAX].direction ==
			       GOT_WORSE ?
		       NEW_RUN :
		       OLD_RUN;
}

/* @is_behind says that it was released before the last one ended. */
void run_sample_add(struct run_sample *sample, const s64 ns[CYCLE_MEASURES],
		    bool is_behind, bool is_missed);
/* Call it once for each measure, with @all its times, after the last cycle. */
void run_sample_finish(struct run_sample *sample, enum cycle_measure measure,
		       struct histogram *all);
void run_sample_free(struct run_sample *sample);

struct sample_changes compare_samples(const struct sample_pair *pair);

/* Whether chance would seldom put @incidents in one run, and none in the @other. */
bool compare_absence_is_telling(u64 incidents, const struct run_sample *sample,
				const struct run_sample *other);

#endif

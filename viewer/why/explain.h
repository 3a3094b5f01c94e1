/* SPDX-License-Identifier: MIT */
/*
 * Why a thread was late, in one cycle or in any interval.  This is data alone:
 * viewer/text/why/ puts it into words.
 */
#ifndef WHY_EXPLAIN_H
#define WHY_EXPLAIN_H

#include "viewer/why/parts.h"

struct explanation {
	const struct cycle_scan *scan;
	const struct model *model;
	u32 task;
	struct interval time;
	const struct loop *loop; /* or NULL */
	struct cycle cycle;
	bool is_cycle;
	bool compared; /* @usual has the parts of the median cycle */
	bool unusual;
	bool untrusted; /* a wrong clock may have made the whole cycle */
	bool triggered; /* the cycle passed the limit that took the snapshot */
	bool by_excess; /* causes are weighed by their excess over the median */

	/* A doubt of the clock: in the explained time if one is, else elsewhere. */
	const struct anomaly *doubt;

	struct parts parts;
	struct parts usual;
	bool borrows_usual;
	enum cause cause;
	u32 culprit; /* or NO_TASK */
	/* From the thread to the main cause, and to a second if one matters. */
	struct chain {
		const struct part *cause; /* the parent of the first link */
		const struct part *links[MAX_PATH];
		size_t count;
	} chains[2];
	s16 idle_cpu; /* another CPU that the thread could have used, or NO_CPU */
};

/* @explanation must be all zeros. */
void explain_cycle(struct explanation *explanation,
		   const struct cycle_scan *scan, u32 task,
		   const struct cycle *cycle);
/* The same, where @loop need not be the one that stands for its thread. */
void explain_cycle_of(struct explanation *explanation,
		      const struct cycle_scan *scan, const struct loop *loop,
		      const struct cycle *cycle);
/* For several cycles of a thread.  Each of @all is zeros but for its cycle, and needs the first. */
void explain_cycles(struct explanation *all, size_t count,
		    const struct cycle_scan *scan, u32 task);
void explain_interval(struct explanation *explanation,
		      const struct cycle_scan *scan, u32 task,
		      struct interval time);
void explanation_free(struct explanation *explanation);

/* What one explanation can leave for the next. */
struct explain_sources {
	struct state_history *history;
	/* The median cycle may be far away, so it has a history of its own. */
	struct state_history *usual_history;
	struct parts *usual; /* of the loop; empty until they are first needed */
};

/* Gives @parts those of the loop's median cycle, unless it has some. */
void explain_median(struct state_history *history, const struct loop *loop,
		    struct parts *parts);
/* As explain_cycle_of().  The explanation's parts need only be empty. */
void explain_cycle_from(struct explanation *explanation,
			const struct explain_sources *sources,
			const struct loop *loop, const struct cycle *cycle);

/* Whether the snapshot was taken because @cycle reached a limit. */
bool explain_passed_limit(const struct cycle_scan *scan, u32 task,
			  const struct cycle *cycle);
/* A cycle that is not late proves little, if its loop is in doubt. */
enum lateness explanation_lateness(const struct explanation *explanation);

static inline s64 explanation_usual_ns(const struct explanation *explanation)
{
	return loop_measure_ns(explanation->loop, &explanation->loop->usual);
}

#endif

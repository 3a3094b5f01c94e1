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
	bool omits_cycles; /* the log lacks wake-ups or whole cycles of the loop */
	bool by_excess; /* causes are weighed by their excess over the median */

	/* A doubt of the clock: in the explained time if one is, else elsewhere. */
	const struct anomaly *doubt;

	struct parts parts;
	struct parts usual;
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
void explain_interval(struct explanation *explanation,
		      const struct cycle_scan *scan, u32 task,
		      struct interval time);
void explanation_free(struct explanation *explanation);

/* Whether a wrong clock or an omission leaves it unknown if a cycle was late. */
static inline bool explanation_is_open(const struct explanation *explanation)
{
	if (explanation->unusual)
		return explanation->cycle.unwoken;
	return explanation->doubt || explanation->omits_cycles;
}

#endif

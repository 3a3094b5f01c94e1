/* SPDX-License-Identifier: MIT */
/*
 * The few cycles that a report explains.  A cycle can be explained only while its log
 * is open, so each log's are put into words at once, and a later log's may replace them.
 */
#ifndef HTML_WORST_H
#define HTML_WORST_H

#include "viewer/report/html/markup.h"
#include "viewer/run/run.h"

#define HTML_MOST_EXPLAINED 12

struct html_explained {
	const struct run_thread *thread;
	const struct tail_group *group; /* NULL if the thread was never late */
	size_t rank; /* of that group in its tail */
	struct cycle_place place;
	u32 tid; /* that the thread had in that log */

	/* These are markup. */
	struct text verdict;
	struct text best_advice; /* or empty */
	struct text details;
};

/* All zeros is none.  They are in the order of their threads, and then of their tails. */
struct html_worst {
	ARRAY(struct html_explained) cycles;
};

/* Call it at the end of each part.  With @redact, the markup has no name from the log. */
int html_worst_update(struct html_worst *worst, const struct whole_run *run,
		      const struct run_part *part, bool redact,
		      struct error *err);
/* The worst of @group, or with NULL the longest of a thread that was never late. */
const struct html_explained *html_worst_find(const struct html_worst *worst,
					     const struct run_thread *thread,
					     const struct tail_group *group);
void html_worst_free(struct html_worst *worst);

/* The number in its heading and its anchor. */
static inline size_t html_worst_number(const struct html_worst *worst,
				       const struct html_explained *explained)
{
	return explained - worst->cycles.at + 1;
}

#endif

/* SPDX-License-Identifier: MIT */
/* The time of a run, and where in it the logs show less than all that happened. */
#ifndef HTML_COVERAGE_H
#define HTML_COVERAGE_H

#include "viewer/report/html/series.h"
#include "viewer/run/run.h"

enum html_gap_kind {
	HTML_UNRECORDED,
	HTML_LOST, /* dropped or damaged */
	HTML_CLOCK_IN_DOUBT,
	HTML_CUT, /* the moment at which a log is cut short */
	HTML_NEW_BOOT, /* the moment at which another boot's logs begin */
	HTML_GAP_KINDS
};

/* All times are on the run's.  All zeros is that of no log. */
struct html_coverage {
	struct interval time; /* as far as --from and --to choose it */
	bool has_time;
	s64 recorded_to_ns;
	s64 unrecorded_ns; /* between logs */
	struct html_series gaps[HTML_GAP_KINDS];
};

/* Takes each of the run's parts in turn, while it is open. */
void html_coverage_add(struct html_coverage *coverage,
		       const struct whole_run *run,
		       const struct run_part *part);
void html_coverage_free(struct html_coverage *coverage);

#endif

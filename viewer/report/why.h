/* SPDX-License-Identifier: MIT */
/* The answers of `rtview why`, between finding and printing. */
#ifndef REPORT_WHY_H
#define REPORT_WHY_H

#include "viewer/report/report.h"
#include "viewer/why/ranking.h"

struct why {
	struct report *report;
	struct cycle_scan *scan;
	struct ranking ranking;
	/* These explain the first thread, in the order to be shown. */
	ARRAY(struct explanation)
	explanations;
	const char *remark; /* on what was chosen, or NULL */
	struct text own_remark; /* holds it, if it names a thread */
};

void why_put_text(struct why *why);
void why_put_json(struct why *why);

#endif

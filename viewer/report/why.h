/* SPDX-License-Identifier: MIT */
/* The answers of `rtview why`, between finding and printing. */
#ifndef REPORT_WHY_H
#define REPORT_WHY_H

#include "viewer/report/report.h"
#include "viewer/why/explain.h"

struct ranked {
	u32 task;
	const struct loop *loop;
	bool in_doubt; /* a wrong clock may hide a worse cycle */
	bool explained; /* so the rest is known */
	enum cause cause;
	u32 culprit;
};

struct why {
	struct report *report;
	struct cycle_scan *scan;
	ARRAY(struct ranked) threads; /* latest first */
	/* These explain the first thread, worst cycle first. */
	ARRAY(struct explanation)
	explanations;
	const char *remark; /* on what was chosen, or NULL */
};

void why_put_text(struct why *why);
void why_put_json(struct why *why);

#endif

/* SPDX-License-Identifier: MIT */
/* The two forms of `rtview diff`. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "viewer/run/compare.h"
#include "viewer/run/run_text.h"

static inline const char *run_side_name(enum run_side side)
{
	return side == OLD_RUN ? "old" : "new";
}

static inline const char *run_change_name(enum run_change change)
{
	if (change == STAYED_SAME)
		return "same";
	return change == GOT_BETTER ? "better" : "worse";
}

/* diff_verdict.c.  "better: longest response 3.10 ms -> 54.0 us." */
void diff_text_verdict(struct text *text, const struct thread_pair *pair);
/* "17 of 1,000 (1.7%)" */
void diff_text_misses(struct text *text, const struct run_sample *sample);

void diff_print(struct text *out, const struct run_comparison *comparison);

/* diff_settings.c.  Adds a line for each change. */
void diff_print_settings(struct text *out,
			 const struct setting_changes *changes, int width);
/* "governor" or "interrupt affinity" */
const char *diff_setting_name(const char *key);

#endif

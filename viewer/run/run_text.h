/* SPDX-License-Identifier: MIT */
/* A run in words that are safe for a terminal, and as JSON. */
#ifndef RUN_RUN_TEXT_H
#define RUN_RUN_TEXT_H

#include "viewer/run/run.h"
#include "viewer/text/json.h"

/* "servo 160" */
void text_run_thread(struct text *text, const struct run_thread *thread);
/* "259,200 cycles of 1.00 ms" */
void text_run_cycles(struct text *text, const struct run_thread *thread);
/* "17 over 500 us", "3 unusual", "none over 500 us" or "cannot tell". */
void text_run_verdict(struct text *text, const struct whole_run *run,
		      const struct run_thread *thread);
/* "0.586228 s", and " of snap-0002.rtm" if the run has several parts. */
void text_run_place(struct text *text, const struct whole_run *run,
		    const struct cycle_place *place);
/* "masked": the reason, or the cause where the reason tells no more. */
const char *tail_group_name(const struct tail_group *group);
/* The period at which the group recurs in @thread's cycles, or 0. */
s64 run_group_period_ns(const struct run_thread *thread,
			const struct tail_group *group);
/* "2.000 s" or "250 ms" */
void text_period(struct text *text, s64 ns);

/* Each of these adds whole sentences, or nothing. */

/* Why the thread may have had late cycles that are not counted. */
void text_run_doubt(struct text *text, const struct whole_run *run,
		    const struct run_thread *thread);
/* Its start-up, its last cycle and its skipped releases, where they matter. */
void text_run_remarks(struct text *text, const struct whole_run *run,
		      const struct run_thread *thread);
/* What the logs lack, for all threads. */
void text_run_flaws(struct text *text, const struct whole_run *run);
/* How many logs the run has, and how much time, if it has several. */
void text_run_logs(struct text *text, const struct whole_run *run);
/* Why the run has no thread, or only normal ones. */
void text_run_choice(struct text *text, const struct whole_run *run);

/* The members that `cycles --json` has for a thread, without the braces. */
void json_run_thread(struct text *out, const struct whole_run *run,
		     struct run_thread *thread);
/* The members "threads" and "logs". */
void json_run_threads(struct text *out, const struct whole_run *run);
void json_run_logs(struct text *out, const struct whole_run *run);

#endif

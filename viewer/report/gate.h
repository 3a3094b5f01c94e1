/* SPDX-License-Identifier: MIT */
/* The verdict of `rtview gate`, between judging and printing. */
#ifndef REPORT_GATE_H
#define REPORT_GATE_H

#include "viewer/report/run_commands.h"

/* A percentile is a whole number of parts in this, so that no rounding moves a verdict. */
#define WHOLE_SHARE 1000000000ULL

/* The longest cycle that is over one of the limits, and its explanation. */
struct breach {
	const struct run_thread *thread;
	s64 ns;
	struct text words; /* or the members of a JSON object */
};

struct gate {
	struct whole_run run;
	const struct request *request;
	u64 share; /* of the cycles that must keep the limits */
	ARRAY(struct breach)
	breaches; /* CYCLE_MEASURES for each thread's number */
	ARRAY(char *) reasons; /* why it fails */
};

static inline s64 gate_limit_ns(const struct gate *gate,
				enum cycle_measure measure)
{
	return measure == BY_LATENCY ? gate->run.options.max_latency_ns :
				       gate->run.options.deadline_ns;
}

int gate_parse_percentile(const char *text, u64 *share, struct error *err);
/* Whether more of the thread's cycles are over that limit than the percentile allows. */
bool gate_is_broken(const struct gate *gate, const struct run_thread *thread,
		    enum cycle_measure measure);
/* "the deadline of 500 us" */
void text_gate_limit(struct text *text, const struct gate *gate,
		     enum cycle_measure measure);

void gate_put_text(struct text *out, struct gate *gate);
void gate_put_json(struct text *out, struct gate *gate);

#endif

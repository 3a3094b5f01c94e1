/* SPDX-License-Identifier: MIT */
/*
 * Divides the response of a thread at the end of a chain among the chain's stages.  A
 * thread's stage runs from its wake-up until it wakes the next, so that it includes
 * its wait for a CPU.  A stage holds names, so it can take the cycles of several logs.
 */
#ifndef RUN_STAGES_H
#define RUN_STAGES_H

#include "lib/cycles/loop.h"
#include "viewer/text/text.h"

/* Stages are listed in this order. */
enum stage_kind {
	STAGE_TIMER, /* from the release until the first thread's wake-up */
	STAGE_INTERRUPT, /* likewise */
	STAGE_THREAD,
	STAGE_FURTHER, /* threads that there is no room to tell apart */
	STAGE_OWN,
	STAGE_QUEUED, /* whole cycles that began behind an earlier one */
};

/* The cycles that a sum is of. */
enum stage_sum { OF_USUAL, OF_LATE, STAGE_SUMS };

struct stage {
	enum stage_kind kind;
	u8 place; /* of a STAGE_THREAD: how many wake-ups before the chain's end */
	size_t part; /* the last log that has it */
	u32 id; /* its task or its label there */

	char *name; /* of its thread or interrupt, not safe to print; or NULL */
	u32 tid; /* in the first log that has it; NO_TID unless it is one thread */
	double sum_ns[STAGE_SUMS];
	s64 worst_ns;
	s64 worst_at_ns; /* that cycle's release, on the run's time */
	bool is_inferred; /* its worst time, or some of its late time */
};

/* All zeros is an empty one. */
struct stages {
	ARRAY(struct stage) all; /* in their order */
	u64 cycles[STAGE_SUMS];
};

/* The log that cycles come from. */
struct stage_source {
	const struct model *model;
	size_t part;
	s64 start_ns; /* in its run */
};

/* Takes any cycle that counts, and ignores one that did not come down a chain. */
void stages_add(struct stages *stages, const struct stage_source *source,
		const struct loop *loop, const struct cycle *cycle);
void stages_free(struct stages *stages);

/* Whether they stand for a thread with @cycles in all. */
bool stages_are_shown(const struct stages *stages, u64 cycles);
/* The stage's mean time in a cycle that is not late, or NO_TIME if there is none. */
s64 stages_usual_ns(const struct stages *stages, const struct stage *stage);
/* In thousandths, rounded so that all add up to 1000; or -1 without such cycles. */
int stages_share(const struct stages *stages, const struct stage *stage,
		 enum stage_sum sum);

/* stages_text.c.  "filter 204", "timer" or "queued". */
void text_stage(struct text *text, const struct stage *stage);
/* The member "stages". */
void json_stages(struct text *out, const struct stages *stages, u64 cycles);

#endif

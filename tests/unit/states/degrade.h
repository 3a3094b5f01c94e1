/* SPDX-License-Identifier: MIT */
/* Makes of a complete recording what an everyday command line would have recorded. */
#ifndef TESTS_STATES_DEGRADE_H
#define TESTS_STATES_DEGRADE_H

#include <stdio.h>

#include "tests/unit/states/recording.h"
#include "viewer/text/text.h"

enum degradation {
	MIX_IN_UNRELATED = BIT(0),
	DROP_FLAGS = BIT(1),
	REMOVE_KINDS = BIT(2),
	FILTER_TASKS = BIT(3),
	FILTER_CPUS = BIT(4),
};

struct degraded {
	struct recording *recording;
	unsigned int degradations;
	struct text story; /* what was done, for a failure's message */
	bool *kept; /* for each line */
	u64 removed_kinds; /* a bit for each of the recording's kinds */
	bool has_header;
	bool has_functions;
};

/* The seed picks the details of each of @degradations. */
void degraded_init(struct degraded *trace, struct recording *recording,
		   unsigned int degradations, u64 seed);
void degraded_free(struct degraded *trace);
void degraded_write(const struct degraded *trace, FILE *file);

/* What a kind of line has to do with the states of tasks and CPUs. */
enum kind_role {
	ROLE_UNRELATED, /* it is in a trace only when it is mixed in */
	ROLE_DETAIL, /* no state depends on it: a system call, say */
	ROLE_LIFE, /* a fork or an exit, which switches and wake-ups also show */
	ROLE_INTERRUPT,
	ROLE_SCHEDULER,
};

enum kind_role degraded_role(const char *kind);

#endif

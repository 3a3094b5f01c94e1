/* SPDX-License-Identifier: MIT */
/* The findings that lead from a thread to a piece of its time, and the blame. */
#ifndef ANALYSIS_TRAIL_H
#define ANALYSIS_TRAIL_H

#include "viewer/analysis/parts.h"

/* The root and a FOR_CAUSE come before the first finding. */
#define PATH_START 2

struct trail {
	struct history *history;
	struct parts *parts;
	size_t depth;
	struct finding path[MAX_PATH];
};

/* Adds a finding, for the caller to fill in further and later to drop. */
struct finding *trail_push(struct trail *trail, enum reason reason, u32 task);
/* Gives @piece to the findings so far, and drops the last. */
void trail_end(struct trail *trail, struct piece piece);
/* Whether the trail has come through @task. */
bool trail_has(const struct trail *trail, u32 task);

#endif

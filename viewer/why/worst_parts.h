/* SPDX-License-Identifier: MIT */
/*
 * Attributes the worst cycles as a scan finds them, so that none needs a replay of its
 * own.  Each cycle's detail is then its parts, or NULL where that did not work.
 */
#ifndef WHY_WORST_PARTS_H
#define WHY_WORST_PARTS_H

#include "viewer/why/parts.h"

struct worst_parts {
	struct cycle_watcher watcher; /* for the scan's options */
	struct model *model;
	const char *
		thread; /* as the user typed it, or NULL for the real-time ones */
	struct state_history history;
	size_t kept_bytes;
};

void worst_parts_init(struct worst_parts *worst, struct model *model,
		      const char *thread);
/* Call it after the scan has been freed. */
void worst_parts_free(struct worst_parts *worst);

#endif

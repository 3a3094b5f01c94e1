/* SPDX-License-Identifier: MIT */
/* A log of the records from one sync up to another. */
#ifndef RTMOND_SINKS_CUTOUT_H
#define RTMOND_SINKS_CUTOUT_H

#include "rtmond/sinks/ledger.h"

struct cutout {
	struct outgoing log;
	const struct ledger *ledger;
	struct moment from;
	struct moment to; /* all ones until it is known */
	u32 era; /* of the counter, at the last sync that it was given */
	u64 due; /* it ends at the first sync to come from this CLOCK_MONOTONIC on */
	cpu_set_t introduced; /* the CPUs whose first task it has named */
};

/* @ledger is at @start's moment. */
void cutout_begin(struct cutout *cutout, struct outlet *outlet, int which,
		  const char *trigger, const struct ledger *ledger,
		  const struct rec_sync *start);
/* For each sync as it comes, which may be long before it is written. */
void cutout_end_if_due(struct cutout *cutout, const struct rec_sync *sync);
void cutout_sync(struct cutout *cutout, const struct rec_sync *sync, u32 era);
void cutout_run(struct cutout *cutout, const struct origin *origin,
		const struct run *run);
void cutout_end(struct cutout *cutout);

#endif

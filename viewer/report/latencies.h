/* SPDX-License-Identifier: MIT */
/* How long wake-ups, timers and signals took to reach their threads. */
#ifndef REPORT_LATENCIES_H
#define REPORT_LATENCIES_H

#include "lib/cycles/sleeps.h"
#include "viewer/report/timings.h"

struct pending_signal {
	s64 sent_ns; /* NO_TIME if several are queued */
	u32 count;
};

struct latencies {
	struct timings *timings;
	struct sleeps sleeps;
	ARRAY(struct pending_signal) signals;
	struct map numbers; /* places in @signals, by receiver and signal */
};

void latencies_init(struct latencies *latencies, struct timings *timings,
		    const struct replay *replay);
/* Takes each event, in the selection or not. */
void latencies_add(struct latencies *latencies, const struct event *event);
void latencies_free(struct latencies *latencies);

#endif

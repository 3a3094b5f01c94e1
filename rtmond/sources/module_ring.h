/* SPDX-License-Identifier: MIT */
/* Copies one CPU's ring to the log, decoding as little of it as it can. */
#ifndef RTMOND_SOURCES_MODULE_RING_H
#define RTMOND_SOURCES_MODULE_RING_H

#include <rtmon/abi.h>

#include "rtmond/core/recording.h"

struct ring_reader {
	const u8 *data;
	u32 size;
	struct run_walker walker; /* at the tail */
	u64 dropped; /* those that K15 has reported */
};

/* Writes the records from @state's tail to its head, and moves the tail. */
void module_ring_drain(struct ring_reader *reader,
		       struct rtmon_ring_state *state,
		       struct recording *recording);

/* Writes K15, if more than were reported had been @dropped by the time @to. */
void module_ring_report_loss(struct ring_reader *reader, int cpu, u64 dropped,
			     u64 to, struct recording *recording);

#endif

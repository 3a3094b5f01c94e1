/* SPDX-License-Identifier: MIT */
#ifndef RTMON_PROBES_INTR_H
#define RTMON_PROBES_INTR_H

#include "probe.h"

/* An entry, a tick and an exit all have one layout. */
static __always_inline void record_interrupt(struct recording *recording, u8 id,
					     u16 label, u64 early)
{
	struct rec_intrentry *event;

	event = event_reserve(recording, id, sizeof(*event), early, NULL);
	if (!event)
		return;
	event->name = label;
	event_commit(recording);
}

#endif

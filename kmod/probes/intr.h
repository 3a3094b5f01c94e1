/* SPDX-License-Identifier: MIT */
#ifndef RTMON_PROBES_INTR_H
#define RTMON_PROBES_INTR_H

#include "probe.h"

/* An entry, a tick and an exit all have one layout. */
HOT_PROBE(record_interrupt,
	  TP_PROTO(struct recording *recording, u8 id, u16 label),
	  TP_ARGS(recording, id, label))
{
	struct ring_request request = { id, sizeof(struct rec_intrentry) };
	struct rec_intrentry *event =
		hot_event_reserve(quick, recording, &request);

	if (!event)
		return false;
	event->name = label;
	event_commit(recording);
	return true;
}

#endif

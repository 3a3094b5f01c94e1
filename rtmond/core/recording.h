/* SPDX-License-Identifier: MIT */
/* One recording, as its sources see it: a clock, and a place to put runs. */
#ifndef RTMOND_CORE_RECORDING_H
#define RTMOND_CORE_RECORDING_H

#include "rtmond/core/clock.h"
#include "rtmond/core/clock_watch.h"
#include "rtmond/core/config.h"
#include "rtmond/core/kallsyms.h"
#include "rtmond/core/sink.h"

struct recording {
	const struct recording_config *config;
	enum rtmon_clock clock; /* the best that a source can use */
	enum rtmon_clock kernel_clock; /* that of the kernel's events */
	bool has_woken; /* the kernel's source records WOKEN */
	bool has_past_timers; /* see FACT_PAST_TIMERS */
	struct sink *sink;
	bool held_up; /* the client is behind, so sources write as little as they can */
	u64 start[2]; /* by enum rtmon_clock */
	u64 synced[2]; /* the last sync written */
	u64 horizon; /* all before this CLOCK_MONOTONIC has been written */
	struct clock_watch watch;
	struct kallsyms *kallsyms; /* or NULL */
	u64 bytes; /* of records */
	u64 own_events; /* flushes and losses written */
	/* If set, this is called with each run before the sink gets it. */
	void (*inspect)(struct recording *recording,
			const struct origin *origin, const struct run *run);
};

/* Makes this moment the log's start. */
void recording_begin(struct recording *recording, struct sink *sink);
void recording_sync(struct recording *recording);

/* Writes cannot fail here: the recorder checks the output after every round. */
void recording_write(struct recording *recording, const struct origin *origin,
		     const struct run *run);
/* Writes @notes, which are stamped with @clock, and clears them. */
void recording_write_notes(struct recording *recording, enum rtmon_clock clock,
			   struct run_builder *notes);
/* Writes notes for the kernel symbols that @run's events point into. */
void recording_name_call_sites(struct recording *recording,
			       const struct run *run);
/* Writes a DROPPED event (K15).  @from and @to are on @origin's clock. */
void recording_write_loss(struct recording *recording,
			  const struct origin *origin, u64 count, u64 from,
			  u64 to);
/* Logs a flush that has just ended. */
void recording_write_flush(struct recording *recording, u64 duration_ns,
			   u64 bytes);

#endif

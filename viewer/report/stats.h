/* SPDX-License-Identifier: MIT */
/* The figures of `rtview stats`, between gathering and printing. */
#ifndef REPORT_STATS_H
#define REPORT_STATS_H

#include "viewer/report/frame_stats.h"
#include "viewer/report/timings.h"

struct track_times {
	s64 ns[ACT_COUNT];
};

struct thread_stats {
	u32 task;
	u64 events;
	u64 switches; /* to the thread */
	u64 realtime_switches; /* those of them at a real-time priority */
	u8 prio; /* at the last of those; in the end, the one to show */
	u8 policy;
	struct track_times times;
};

struct stats {
	struct report *report;
	s64 from_ns; /* the selection, within the log */
	s64 to_ns;
	u64 events;
	u64 dropped;
	u64 uncounted_losses;
	u64 by_event[RECORD_IDS];
	ARRAY(struct track_times) tracks;
	/*
	 * The threads are indexed by task at first, and in the end sorted
	 * busiest first.
	 */
	ARRAY(struct thread_stats) threads;
	struct timings timings;
	struct frame_stats frames;
};

const struct track_times *stats_of_cpu(const struct stats *stats, int cpu);

/* Whether it is one of the user's real-time threads, which the text puts first. */
bool stats_thread_leads(const struct stats *stats,
			const struct thread_stats *thread);

/* The time of one state: a key in JSON, and a column in text. */
struct state_column {
	const char *key; /* NULL ends a list */
	const char *title;
	enum activity activity;
};

extern const struct state_column stats_cpu_columns[], stats_thread_columns[];

/* Returns NO_TIME if the class that would show this state was not recorded. */
s64 stats_time_in(const struct stats *stats, const struct track_times *times,
		  const struct state_column *column, bool of_cpu);

void stats_put_json(struct stats *stats);
void stats_put_text(struct stats *stats);

#endif

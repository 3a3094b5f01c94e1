/* SPDX-License-Identifier: MIT */
/* Finds the task that kept rtmond from its CPU. */
#ifndef RTMOND_RECORDER_HOG_SEARCH_H
#define RTMOND_RECORDER_HOG_SEARCH_H

#include "lib/base/map.h"
#include "lib/log/run.h"

struct hog_task {
	u32 tid;
	int cpu;
	u8 policy; /* or UNKNOWN_8 */
	u8 prio;
	char comm[RECORD_COMM_SIZE];
	u64 seen; /* ticks for which the events show it on the CPU */
	u64 assumed; /* ticks after the last event, when it may have stayed */
};

struct hog_cpu {
	int cpu;
	u32 tid; /* on it now, or NO_TID */
	u64 since;
	bool is_after_loss; /* and no event has followed it yet */
};

/* All zeros is a search that has seen nothing. */
struct hog_search {
	enum rtmon_clock clock;
	u64 from, to; /* on that clock */
	struct hog_cpu cpus[2]; /* rtmond's, before and after its wait */
	ARRAY(struct hog_task) tasks;
	struct map places; /* in tasks, by tid */
};

void hog_search_begin(struct hog_search *search, enum rtmon_clock clock,
		      u64 from, u64 to, const int cpus[2]);
/* Call this for each run of the flush that follows rtmond's wait for a CPU. */
void hog_search_run(struct hog_search *search, const struct origin *origin,
		    const struct run *run);
/* Returns words such as "hog 162 (FIFO 80) had CPU 1", to free; or NULL. */
char *hog_search_result(struct hog_search *search, s64 waited_ns);
void hog_search_free(struct hog_search *search);

#endif

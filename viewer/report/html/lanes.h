/* SPDX-License-Identifier: MIT */
/* What the tasks and CPUs of one cycle did, in a bounded number of bars. */
#ifndef HTML_LANES_H
#define HTML_LANES_H

#include "viewer/why/explain.h"

#define HTML_MOST_TASK_LANES 6
#define HTML_MOST_CPU_LANES 3
#define HTML_MOST_BARS 64

enum html_state {
	HTML_ABSENT,
	HTML_RUNNING, /* a task, or a CPU in the explained thread */
	HTML_OTHER_TASK, /* a CPU */
	HTML_FAULT,
	HTML_READY,
	HTML_INTERRUPT,
	HTML_ASLEEP,
	HTML_IO,
	HTML_STOPPED,
	HTML_IDLE,
	HTML_UNKNOWN,
	HTML_STATES
};

struct html_bar {
	struct interval time;
	u64 changes; /* of state, inside it; if there are any, @who means nothing */
	s64 ns[HTML_STATES];
	enum html_state state; /* the longest */
	u32 who; /* a task's CPU; a CPU's task, or its interrupt's label */
};

struct html_lane {
	u32 task; /* or NO_TASK, for a CPU's lane */
	int cpu;
	s64 grain_ns; /* neighbours that are both shorter are one bar */
	size_t count;
	struct html_bar bars[HTML_MOST_BARS];
};

struct html_lanes {
	const struct explanation *explanation;
	struct interval time; /* the explained time, with a margin */
	size_t count;
	struct html_lane all[HTML_MOST_TASK_LANES + HTML_MOST_CPU_LANES];
	bool lacks_lanes; /* more tasks or CPUs had a part in the cycle */
};

/* Adds @piece, which follows the lane's last bar. */
void html_lane_add(struct html_lane *lane, struct interval piece,
		   enum html_state state, u32 who);
/* The caller frees the result. */
struct html_lanes *html_lanes_read(const struct explanation *explanation);

#endif

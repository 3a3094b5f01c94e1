/* SPDX-License-Identifier: MIT */
/* Imports a trace's text, and gives the model's states at one time after another. */
#ifndef TESTS_STATES_PLAYBACK_H
#define TESTS_STATES_PLAYBACK_H

#include "lib/model/replay.h"
#include "tests/unit/states/degrade.h"

/* A CPU's @who is a tid, and a task's is a CPU; either may be NO_WHO. */
struct shown_state {
	enum activity activity;
	s64 who;
};

struct shown_task {
	struct shown_state state;
	u32 slot; /* of its tid; MOST_TIDS for an idle task */
};

/* Times are those of the trace's lines. */
struct playback {
	struct model *model;
	int log;
	s64 start_ns;
	s64 end_ns;
	ARRAY(struct change) changes;
	size_t applied;
	struct shown_state cpus[MOST_CPUS];
	ARRAY(struct shown_task) tasks; /* as the model numbers them */
};

void playback_open(struct playback *playback, const struct degraded *trace);
void playback_close(struct playback *playback);

/* Applies the changes up to and at @ns. */
void playback_advance(struct playback *playback, s64 ns);
/* The time of the next change, or END_OF_TIME. */
s64 playback_next_ns(const struct playback *playback);

#endif

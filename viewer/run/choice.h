/* SPDX-License-Identifier: MIT */
/* Scans one log of a run, and says which of its threads the run is about. */
#ifndef RUN_CHOICE_H
#define RUN_CHOICE_H

#include "viewer/run/run.h"

struct thread_choice {
	const struct whole_run *run;
	struct run_part *part;
	bool *tasks; /* by id, once they are chosen */
	ARRAY(u8) verdicts; /* until then: whether a loop is named, by its number */
	bool saw_realtime;
};

/*
 * Sets part->scan to a finished one that has kept every cycle of choice->tasks, and
 * notes in @run what was left out.  The scan must be freed before the choice.
 */
void thread_choice_make(struct thread_choice *choice, struct whole_run *run,
			struct run_part *part, struct cycle_options options);
void thread_choice_free(struct thread_choice *choice);

#endif

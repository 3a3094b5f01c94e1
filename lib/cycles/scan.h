/* SPDX-License-Identifier: MIT */
/*
 * One pass over a log, which finds every thread's cycles and leaves checkpoints
 * to come back by; two, if the clock is in doubt.  Its memory grows with the
 * threads, not with the events.
 */
#ifndef CYCLES_SCAN_H
#define CYCLES_SCAN_H

#include "lib/cycles/loop.h"

struct survey;

struct survey *survey_new(struct model *model,
			  const struct cycle_options *options);
void survey_free(struct survey *survey);

/* Takes up to @events more.  Returns whether it is done, as the rest require. */
bool survey_work(struct survey *survey, u64 events);
unsigned int survey_percent(const struct survey *survey);

struct model *survey_model(const struct survey *survey);
const struct cycle_options *survey_options(const struct survey *survey);
bool survey_saw(const struct survey *survey, u8 event_id);
bool survey_met_loss(const struct survey *survey);
bool survey_met_program_loss(const struct survey *survey);

/* The kernel's threads and libfrs's dispatchers are not the user's to fix. */
bool survey_is_machinery(const struct survey *survey, u32 task);
/* The thread's loop, with at least one worst cycle; NULL if it has none. */
const struct rhythm *survey_loop(const struct survey *survey, u32 task);
/* The cycle of that loop that is nearest to @ns; false if none is near. */
bool survey_cycle_at(const struct survey *survey, u32 task, s64 ns,
		     struct cycle *cycle);

/* A new replay that has not yet passed @ns. */
struct replay *survey_replay(const struct survey *survey, s64 ns);

#endif

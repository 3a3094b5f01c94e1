/* SPDX-License-Identifier: MIT */
/*
 * Goes through a log's events in order.  This is the only code that turns
 * events into states, so the screen and the reports cannot disagree.  A model
 * may have any number of replays, in one thread; all give the same ids.
 */
#ifndef MODEL_REPLAY_H
#define MODEL_REPLAY_H

#include "lib/model/review.h"
#include "lib/model/track.h"

/* With coarse or unequal clocks, two CPUs' events this close can change places. */
#define CLOCK_SKEW_NS (5 * NSEC_PER_USEC)

struct replay;

/* What a track is doing.  It starts as ACT_NONE. */
struct state {
	s64 since_ns;
	s64 who;
	enum activity activity;
};

/* A task that is asleep or ready, but not known which, has a CPU for its "who". */
static inline bool state_may_be_asleep(struct state state)
{
	return activity_is_asleep(state.activity) ||
	       (state.activity == ACT_UNKNOWN && state.who != NO_WHO);
}

struct change {
	struct state before;
	s64 ns;
	s64 who;
	u32 track;
	enum activity activity;
};

/* What one call of replay_next() did. */
struct step {
	/*
	 * In time order, and none later than the event.  Notes make changes too,
	 * so there may be some before the event, and some with no event.
	 */
	ARRAY(struct change) changes;
	struct event event;
};

struct replay *replay_new(struct model *model);
void replay_free(struct replay *replay);

/* NULL at the end, from where it can go on after model_refresh(). */
const struct event *replay_next(struct replay *replay);
/* The same place for the replay's whole life. */
const struct step *replay_step(const struct replay *replay);

/* After the last step.  At the end, states hold until model_end_ns(). */
struct state replay_state(const struct replay *replay, u32 track);
/* Whether the task surely has a CPU, though it may be under an unseen interrupt. */
bool replay_has_cpu(const struct replay *replay, u32 task);
/* The last seen, as in RECORD_PRIO() and with any boost; or UNKNOWN_8. */
u8 replay_prio(const struct replay *replay, u32 task);
u8 replay_policy(const struct replay *replay, u32 task);
/* Whether the task has had an event of the frame scheduler. */
bool replay_is_in_frames(const struct replay *replay, u32 task);
/* The time of the last record that it has read. */
s64 replay_ns(const struct replay *replay);
unsigned int replay_percent(const struct replay *replay);
/* Whether a replay from the start would now show other states.  See review.h. */
bool replay_is_outdated(const struct replay *replay);

/*
 * A checkpoint holds no pointers, and is freed with free().  One can be taken
 * only every few hundred steps: in between, this returns NULL.
 */
void *replay_save(const struct replay *replay, size_t *size);
/* For any replay of the same model.  NULL is the start. */
void replay_restore(struct replay *replay, const void *checkpoint);

#endif

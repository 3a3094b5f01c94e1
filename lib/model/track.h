/* SPDX-License-Identifier: MIT */
/*
 * A track is anything that is in one state at a time.  The replay moves tracks
 * from state to state, the index sums them up, and a row shows one or several.
 */
#ifndef MODEL_TRACK_H
#define MODEL_TRACK_H

#include "lib/model/row.h"

enum track_kind {
	/* Kind		    id, sub		who */
	TRACK_NO_CPU, /*    -			has only events */
	TRACK_CPU, /*	    CPU			its task */
	TRACK_IRQ, /*	    CPU, label		the label, while innermost */
	TRACK_FRAMES, /*    CPU			the minor frame; see ROW_FRAMES */
	TRACK_TASK, /*	    task		its CPU */
	/* These are a task's lanes, which are ACT_RUNNING while in use. */
	TRACK_SYSCALL, /*   task		a CALL() */
	TRACK_HANDLER, /*   task, depth		a signal */
	TRACK_SPAN, /*	    task, depth		a string */
	TRACK_COUNTER, /*   task, string	its value */
	TRACK_FAULT, /*	    task		the address */
	TRACK_RECLAIM, /*   task */
	TRACK_COMPACT, /*   task */
	TRACK_LOCK, /*	    task, depth		a kernel lock's address */
};

static inline bool track_is_lane(enum track_kind kind)
{
	switch (kind) {
	case TRACK_NO_CPU:
	case TRACK_CPU:
	case TRACK_IRQ:
	case TRACK_FRAMES:
	case TRACK_TASK:
		return false;
	case TRACK_SYSCALL:
	case TRACK_HANDLER:
	case TRACK_SPAN:
	case TRACK_COUNTER:
	case TRACK_FAULT:
	case TRACK_RECLAIM:
	case TRACK_COMPACT:
	case TRACK_LOCK:
		break;
	}
	return true;
}

/* Whether the track's id is a task. */
static inline bool track_is_of_task(enum track_kind kind)
{
	return kind == TRACK_TASK || track_is_lane(kind);
}

struct track {
	enum track_kind kind;
	u32 id;
	u32 sub;
	u32 next_lane; /* a list from the task's track, to NO_TRACK */
};

#define EVENT_TRACKS 4

/* Tracks are numbered from 0, as they are found. */
u32 model_track_count(const struct model *model);
const struct track *model_track(const struct model *model, u32 track);
/* NO_TRACK if there is none yet. */
u32 model_find_track(const struct model *model, enum track_kind kind, u32 id,
		     u32 sub);

#endif

/* SPDX-License-Identifier: MIT */
/* A frame scheduler's minor frames, as a replay has followed them. */
#ifndef MODEL_FRAMES_H
#define MODEL_FRAMES_H

#include "lib/model/replay.h"

struct minor_frame {
	s64 from_ns;
	s64 late_ns; /* after its timer's expiry, or NO_TIME */
	/* When all but the background had yielded; if they never did, its end. */
	s64 worked_ns;
	s64 to_ns; /* NO_TIME while it is open */
	s64 period_ns; /* or NO_TIME */
	u64 number;
	u32 overruns;
	u32 underruns;
	u16 minor;
};

/* Ids are fixed by events.def, which numbers the frame scheduler's in one run. */
static inline bool record_is_frame_event(u8 id)
{
	return id >= EV_DISPATCH && id <= EV_ACTIVITY_DIED;
}

static inline bool record_ends_frame(u8 id)
{
	return id == EV_MINOR || id == EV_FRAMES_HALT;
}

/*
 * Both return NULL unless the log has the frame's start, and has lost none of its
 * events.  replay_ended_frame() gives the frame that the last event ended.
 */
const struct minor_frame *replay_open_frame(const struct replay *replay,
					    int cpu);
const struct minor_frame *replay_ended_frame(const struct replay *replay);

#endif

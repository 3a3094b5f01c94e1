/* SPDX-License-Identifier: MIT */
/* Places along a pass from which a part of the log can be replayed. */
#ifndef CYCLES_CHECKPOINTS_H
#define CYCLES_CHECKPOINTS_H

#include "lib/cycles/frequencies.h"
#include "lib/model/replay.h"

struct scan_checkpoint {
	s64 ns;
	size_t size;
	void *packed;
	struct frequencies frequencies;
};

struct scan_checkpoints {
	ARRAY(struct scan_checkpoint) all;
	size_t bytes;
	s64 stride; /* as a multiple of the first */
	/* One is due at an event that has reached both of these. */
	u64 next_seq;
	s64 next_ns;
	struct ZSTD_CCtx_s *zstd; /* NULL before the first */
};

static inline bool
scan_checkpoints_are_due(const struct scan_checkpoints *checkpoints,
			 const struct event *event)
{
	return event->seq >= checkpoints->next_seq &&
	       event->record.ns >= checkpoints->next_ns;
}

void scan_checkpoints_init(struct scan_checkpoints *checkpoints);
void scan_checkpoints_free(struct scan_checkpoints *checkpoints);
/* Adds one after @event, if the replay can be saved there. */
void scan_checkpoints_try(struct scan_checkpoints *checkpoints,
			  const struct replay *replay,
			  const struct frequencies *frequencies,
			  const struct event *event);
/* The last one before @ns, or NULL. */
const struct scan_checkpoint *
scan_checkpoints_before(const struct scan_checkpoints *checkpoints, s64 ns);
void scan_checkpoint_restore(const struct scan_checkpoint *checkpoint,
			     struct replay *replay);

#endif

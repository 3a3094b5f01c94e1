/* SPDX-License-Identifier: MIT */
/* A summary says what one track did over some time.  These add it up and pack it. */
#ifndef INDEX_SUMMARY_H
#define INDEX_SUMMARY_H

#include "lib/model/replay.h"
#include "viewer/index/index.h"

#define MAX_SHARES 4
#define MAX_PACKED_SUMMARY 640
/* Unpacking may read this many bytes past the last summary. */
#define PACKED_SLACK 8

/*
 * The shares say who had the time.  They are a Misra-Gries summary, which never
 * overstates a share, and understates none by more than a fifth of the whole,
 * however it is merged.
 */
struct time_shares {
	s64 who[MAX_SHARES];
	s64 ns[MAX_SHARES];
	unsigned int count;
};

/*
 * A summary's times are summed from the track's first change to its last.  The
 * state before the first comes from an earlier node, so a track that does
 * nothing needs no summary.
 */
struct summary_edges {
	s64 first_ns; /* NO_TIME if there was no change */
	struct state last;
};

struct track_summary {
	struct summary_edges edges;
	struct index_cell cell;
	struct time_shares shares;
};

static const struct index_cell empty_cell = { .low = INT64_MAX,
					      .high = INT64_MIN };

void summary_add_new_share(struct time_shares *shares, s64 who, s64 ns);

static inline void summary_add_share(struct time_shares *shares, s64 who,
				     s64 ns)
{
	for (unsigned int i = 0; i < shares->count; i++) {
		if (shares->who[i] == who) {
			shares->ns[i] += ns;
			return;
		}
	}
	summary_add_new_share(shares, who, ns);
}

static inline void cell_add_time(struct index_cell *cell,
				 struct time_shares *shares,
				 const struct state *state, s64 ns)
{
	if (state->activity == ACT_NONE || !ns)
		return;
	cell->ns[state->activity] += ns;
	if (state->who != NO_WHO && state->activity != ACT_IDLE)
		summary_add_share(shares, state->who, ns);
}

static inline void cell_add_event(struct index_cell *cell, u8 id)
{
	cell->events++;
	record_set_add(&cell->kinds, id);
}

static inline void cell_add_value(struct index_cell *cell, s64 value)
{
	cell->low = MIN(cell->low, value);
	cell->high = MAX(cell->high, value);
}

/*
 * Finds the value that @event adds to the range, low to high, of its lane's or
 * its interrupt's cell.  Returns false if it adds none.
 */
static inline bool event_value(const struct event *event, s64 *value)
{
	if (event->track == NO_TRACK)
		return false;
	if (unlikely(event->record.id == EV_COUNTER)) {
		*value =
			((const struct rec_counter *)event->record.data)->value;
		return true;
	}
	*value = event->duration_ns;
	return *value != NO_TIME &&
	       (!event->nesting || event->record.id == EV_INTREXIT);
}

/*
 * Times are stored as offsets from @base_ns.  Both functions return the address
 * of the next byte.
 */
u8 *summary_pack(u8 *to, const struct track_summary *summary, s64 base_ns);
const u8 *summary_unpack_edges(const u8 *from, struct summary_edges *edges,
			       s64 base_ns);
/* Adds the sums, which follow the packed edges, to @cell and @shares. */
void summary_unpack_sums(const u8 *from, struct index_cell *cell,
			 struct time_shares *shares);

#endif

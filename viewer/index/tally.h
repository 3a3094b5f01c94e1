/* SPDX-License-Identifier: MIT */
/* What one track did over some time: how it is added up, and how it is stored. */
#ifndef INDEX_TALLY_H
#define INDEX_TALLY_H

#include "viewer/index/index.h"
#include "lib/model/replay.h"

#define MAX_SHARES 4
#define MAX_PACKED_TALLY 640
/* Unpacking reads this far past the last tally. */
#define PACKED_SLACK 8

/*
 * Who had the time: a Misra-Gries summary.  It never overstates a share, and
 * understates none by more than a fifth of the whole, however it is merged.
 */
struct shares {
	s64 who[MAX_SHARES];
	s64 ns[MAX_SHARES];
	unsigned int count;
};

/*
 * Times are summed from the first change to the last.  Outside those the state
 * is a neighbour's to tell, so a track that does nothing needs no tally.
 */
struct edges {
	s64 first_ns; /* NO_TIME if there was no change */
	struct state last;
};

struct tally {
	struct edges edges;
	struct cell cell;
	struct shares shares;
};

static const struct cell empty_cell = { .low = INT64_MAX, .high = INT64_MIN };

void shares_contest(struct shares *shares, s64 who, s64 ns);

static inline void shares_add(struct shares *shares, s64 who, s64 ns)
{
	for (unsigned int i = 0; i < shares->count; i++) {
		if (shares->who[i] == who) {
			shares->ns[i] += ns;
			return;
		}
	}
	shares_contest(shares, who, ns);
}

static inline void cell_add_time(struct cell *cell, struct shares *shares,
				 const struct state *state, s64 ns)
{
	if (state->activity == ACT_NONE || !ns)
		return;
	cell->ns[state->activity] += ns;
	if (state->who != NO_WHO && state->activity != ACT_IDLE)
		shares_add(shares, state->who, ns);
}

static inline void cell_add_event(struct cell *cell, u8 id)
{
	cell->events++;
	kinds_add(&cell->kinds, id);
}

static inline void cell_add_value(struct cell *cell, s64 value)
{
	cell->low = MIN(cell->low, value);
	cell->high = MAX(cell->high, value);
}

/* What an event adds to the range of its lane's or its interrupt's cell. */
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

/* Times are stored as offsets from @base_ns.  Each returns the next byte. */
u8 *tally_pack(u8 *to, const struct tally *tally, s64 base_ns);
const u8 *edges_unpack(const u8 *from, struct edges *edges, s64 base_ns);
/* Adds what follows the edges. */
void sums_unpack(const u8 *from, struct cell *cell, struct shares *shares);

#endif

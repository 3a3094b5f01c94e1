// SPDX-License-Identifier: MIT
#include "viewer/ui/event_glyphs.h"

#include "lib/base/sorted.h"

/* An interrupt is long if it takes more than this many times the usual length. */
#define LONG_FACTOR 8

/*
 * A kind of event's priority in a row says when its glyph is drawn.  If several
 * could be drawn in a cell, the one with the lowest value wins.
 */
enum glyph_priority {
	LOSS, /* always, since it puts all else in doubt */
	DECISIVE, /* always: it happens once, and other events only follow from it */
	URGENT, /* always, unless the cell has lost time */
	FINAL, /* it causes signals, and hides them unless it would bury the bar */
	NOTABLE, /* unless it would bury the bar */
	ORDINARY, /* the same, and unless something notable is there */
	FILLER, /* in a nearly empty cell, unless it is all over the row */
	ROUTINE, /* only if the cell has no other event */
	IMPLIED, /* never: a bar's edge or another row shows it */
};

struct kind_counts {
	struct record_set shown;
	u16 columns[RECORD_IDS]; /* how many columns have each kind */
};

#define for_each_kind(id, kinds)                            \
	for (int id = next_kind(kinds, 0); id < RECORD_IDS; \
	     id = next_kind(kinds, id + 1))

static int next_kind(const struct record_set *kinds, int id)
{
	for (; id < RECORD_IDS; id = (id / 64 + 1) * 64) {
		u64 rest = kinds->words[id / 64] >> id % 64;

		if (rest)
			return id + __builtin_ctzll(rest);
	}
	return RECORD_IDS;
}

static enum glyph_priority priority_of_user(const struct strip *strip, u8 id)
{
	if (id == EV_SPAN_BEGIN || id == EV_SPAN_END || id == EV_COUNTER)
		return IMPLIED;
	if (strip->node->is_event_lane)
		return URGENT;
	return strip->lane_below ? IMPLIED : NOTABLE;
}

static enum glyph_priority priority_in_frames(struct row row, u8 id)
{
	switch (id) {
	case EV_OVERRUN:
	case EV_UNDERRUN:
	case EV_FATAL_OVERRUN:
	case EV_ACTIVITY_DIED:
		return row.kind == ROW_FRAMES ? DECISIVE : FINAL;
	case EV_MAJOR:
	case EV_MINOR:
	case EV_FRAMES_HALT:
		return row.kind == ROW_FRAMES ? NOTABLE : IMPLIED;
	default:
		return row.kind == ROW_TASK ? ROUTINE : IMPLIED;
	}
}

static enum glyph_priority priority_of(const struct view *view,
				       const struct strip *strip, u8 id)
{
	struct row row = strip->node->row;

	if (strip->node->is_response_lane)
		return IMPLIED;
	if (id == EV_DROPPED)
		return LOSS;
	if (id == EV_UNKNOWN)
		return URGENT;
	if (row_is_lane(row.kind) || id == EV_SWITCH)
		return IMPLIED;
	if (id == EV_TRIGGER || id == EV_OOM_KILL || id == EV_CPU_OFFLINE)
		return DECISIVE;
	if (id == EV_EXIT)
		return row.kind == ROW_TASK ? URGENT : FINAL;
	if (id == EV_USER_TRIGGER)
		return FINAL;
	if (id == EV_WAKING || id == EV_WAIT || id == EV_DEADLINE ||
	    id == EV_IDLE_ENTER || id == EV_IDLE_EXIT || id == EV_FLUSH ||
	    id == EV_RENAME || id == EV_FOREIGN || id == EV_SIGRETURN ||
	    id == EV_CALLBACK || id == EV_FREQUENCY || id == EV_VFORK ||
	    id == EV_USER_STACK || id == EV_LOCK_NAME ||
	    (id == EV_MIGRATE && row.kind != ROW_TASK))
		return ROUTINE;
	switch (model_dictionary(view->model)->records[id].class) {
	case CLASS_INTR:
		return row_is_interrupts(row) ? FILLER : IMPLIED;
	case CLASS_USER:
		return priority_of_user(strip, id);
	case CLASS_SIGNAL:
		return NOTABLE;
	case CLASS_FRAMESCHED:
		return priority_in_frames(row, id);
	case CLASS_SYSCALL:
		return IMPLIED;
	case CLASS_TIMER:
	case CLASS_ALLOC:
	case CLASS_PROFILE:
		return ROUTINE;
	default:
		return ORDINARY;
	}
}

/* A kind that is all over the row gives way to the bar, except where alone. */
static bool in_crowd(const struct view *view, const struct strip *strip,
		     const struct kind_counts *counts, int column, u8 id)
{
	bool notable = priority_of(view, strip, id) <= NOTABLE;
	int columns = view->window.columns;

	if (counts->columns[id] <= columns / (notable ? 4 : 10))
		return false;
	return (column &&
		record_set_has(&strip->cells[column - 1].kinds, id)) ||
	       (column + 1 < columns &&
		record_set_has(&strip->cells[column + 1].kinds, id));
}

static bool has_room(const struct view *view, const struct index_cell *cell,
		     enum glyph_priority priority)
{
	if (cell->ns[ACT_LOST] && priority > DECISIVE)
		return false;
	if (priority == FILLER &&
	    cell->ns[ACT_INTERRUPT] * 8 < view->window.cell_ns)
		return true;
	return priority < FILLER || (priority != IMPLIED && cell->events == 1);
}

static u8 choose(const struct view *view, struct strip *strip,
		 const struct kind_counts *counts, int column)
{
	const struct index_cell *cell = &strip->cells[column];
	u32 best_score = UINT32_MAX;
	u8 best = 0;

	for_each_kind(id, &cell->kinds) {
		enum glyph_priority priority = priority_of(view, strip, id);
		/*
		 * The rarer kind wins, but an overrun hides the underruns that
		 * it caused.
		 */
		u32 score =
			priority << 16 |
			(id == EV_UNDERRUN ? UINT16_MAX : counts->columns[id]);

		if (!record_set_has(&counts->shown, id) ||
		    !has_room(view, cell, priority))
			continue;
		if (priority == FILLER &&
		    counts->columns[id] > view->window.columns * 2 / 3)
			continue;
		if (priority > URGENT && priority != FILLER &&
		    in_crowd(view, strip, counts, column, id)) {
			if (priority == NOTABLE ||
			    (priority <= ORDINARY && !strip->crowded))
				strip->crowded = id;
		} else if (score < best_score) {
			best_score = score;
			best = id;
		}
	}
	return best;
}

static int compare_lengths(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)a, *(const s64 *)b);
}

/* The usual length is the median of each cell's longest interrupt, where it has one. */
static s64 usual_length(const struct index_cell *cells, int columns)
{
	s64 *lengths = new_zeroed(s64, columns);
	int count = 0;
	s64 median;

	for (int i = 0; i < columns; i++)
		if (cells[i].high > 0)
			lengths[count++] = cells[i].high;
	qsort(lengths, count, sizeof(*lengths), compare_lengths);
	median = lengths[count ? (count - 1) / 2 : 0];
	free(lengths);
	return median;
}

/* An interrupt that fills two cells needs no glyph: its bar stands out. */
static void mark_long_interrupts(const struct view *view, struct strip *strip)
{
	int columns = view->window.columns;
	s64 usual = usual_length(strip->interrupts, columns);

	for (int i = 0; i < columns; i++) {
		s64 longest = strip->interrupts[i].high;

		if (longest > LONG_FACTOR * usual &&
		    !strip->cells[i].ns[ACT_LOST] &&
		    longest < 2 * view->window.cell_ns &&
		    (!strip->glyph_ids[i] ||
		     priority_of(view, strip, strip->glyph_ids[i]) > NOTABLE))
			strip->glyph_ids[i] = LONG_GLYPH_ID;
	}
}

void event_glyphs_choose(struct view *view, struct strip *strip)
{
	struct kind_counts counts = { .shown = rows_node_kinds(view,
							       strip->node) };
	int columns = view->window.columns;

	for (int i = 0; i < columns; i++)
		for_each_kind(id, &strip->cells[i].kinds)
			counts.columns[id]++;
	for (int i = 0; i < columns; i++)
		strip->glyph_ids[i] = choose(view, strip, &counts, i);
	if (strip->interrupts &&
	    !(view->hidden_activities & BIT(ACT_INTERRUPT)))
		mark_long_interrupts(view, strip);
}

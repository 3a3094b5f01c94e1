// SPDX-License-Identifier: MIT
#include "viewer/ui/marks.h"

#include "lib/base/sorted.h"

/* How many times the usual length makes an interrupt long. */
#define LONG_FACTOR 8

/* What it takes for a kind of event to be drawn in a row; the best first. */
enum standing {
	URGENT, /* nothing */
	NOTABLE, /* that it does not bury the bar */
	ORDINARY, /* the same, and that nothing notable is there */
	FILLER, /* that it is not all over the row, and the cell is nearly empty */
	ROUTINE, /* that the cell has no other event */
	IMPLIED, /* never: a bar's edge or another row shows it */
};

struct census {
	struct kinds shown;
	u16 columns[RECORD_IDS]; /* how many have each kind */
};

#define for_each_kind(id, kinds)                            \
	for (int id = next_kind(kinds, 0); id < RECORD_IDS; \
	     id = next_kind(kinds, id + 1))

static int next_kind(const struct kinds *kinds, int id)
{
	for (; id < RECORD_IDS; id = (id / 64 + 1) * 64) {
		u64 rest = kinds->words[id / 64] >> id % 64;

		if (rest)
			return id + __builtin_ctzll(rest);
	}
	return RECORD_IDS;
}

static enum standing standing_of_user(const struct strip *strip, u8 id)
{
	if (id == EV_SPAN_BEGIN || id == EV_SPAN_END || id == EV_COUNTER)
		return IMPLIED;
	if (strip->node->is_event_lane)
		return URGENT;
	return strip->lane_below ? IMPLIED : NOTABLE;
}

static enum standing standing_in_frames(struct row row, u8 id)
{
	switch (id) {
	case EV_OVERRUN:
	case EV_UNDERRUN:
	case EV_FATAL_OVERRUN:
	case EV_ACTIVITY_DIED:
		return row.kind == ROW_FRAMES ? URGENT : NOTABLE;
	case EV_MAJOR:
	case EV_MINOR:
	case EV_FRAMES_HALT:
		return row.kind == ROW_FRAMES ? NOTABLE : IMPLIED;
	default:
		return row.kind == ROW_TASK ? ROUTINE : IMPLIED;
	}
}

static enum standing standing_of(const struct view *view,
				 const struct strip *strip, u8 id)
{
	struct row row = strip->node->row;

	if (id == EV_DROPPED || id == EV_UNKNOWN)
		return URGENT;
	if (row.kind > ROW_TASK || id == EV_SWITCH)
		return IMPLIED;
	if (id == EV_WAKING || id == EV_WAIT || id == EV_IDLE_ENTER ||
	    id == EV_IDLE_EXIT || id == EV_FLUSH || id == EV_RENAME ||
	    id == EV_FOREIGN || id == EV_SIGRETURN ||
	    (id == EV_MIGRATE && row.kind != ROW_TASK))
		return ROUTINE;
	switch (model_dictionary(view->model)->records[id].class) {
	case CLASS_INTR:
		return row_is_interrupts(row) ? FILLER : IMPLIED;
	case CLASS_USER:
		return standing_of_user(strip, id);
	case CLASS_SIGNAL:
		return NOTABLE;
	case CLASS_FRAMESCHED:
		return standing_in_frames(row, id);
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
		     const struct census *census, int column, u8 id)
{
	bool notable = kind_is_notable(model_dictionary(view->model), id);
	int columns = view->window.columns;

	if (census->columns[id] <= columns / (notable ? 4 : 10))
		return false;
	return (column && kinds_has(&strip->cells[column - 1].kinds, id)) ||
	       (column + 1 < columns &&
		kinds_has(&strip->cells[column + 1].kinds, id));
}

static bool has_room(const struct view *view, const struct index_cell *cell,
		     enum standing standing)
{
	if (standing == FILLER &&
	    cell->ns[ACT_INTERRUPT] * 8 < view->window.cell_ns)
		return true;
	return standing < FILLER || (standing != IMPLIED && cell->events == 1);
}

static u8 choose(const struct view *view, struct strip *strip,
		 const struct census *census, int column)
{
	const struct index_cell *cell = &strip->cells[column];
	u32 best_score = UINT32_MAX;
	u8 best = 0;

	for_each_kind(id, &cell->kinds) {
		enum standing standing = standing_of(view, strip, id);
		/* The rarer wins, but an overrun hides the underruns that it caused. */
		u32 score =
			standing << 16 |
			(id == EV_UNDERRUN ? UINT16_MAX : census->columns[id]);

		if (!kinds_has(&census->shown, id) ||
		    !has_room(view, cell, standing))
			continue;
		if (standing == FILLER &&
		    census->columns[id] > view->window.columns * 2 / 3)
			continue;
		if (standing != URGENT && standing != FILLER &&
		    in_crowd(view, strip, census, column, id)) {
			if (standing == NOTABLE ||
			    (standing == ORDINARY && !strip->crowded))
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

/* The median, over the cells that have any, of their longest interrupt. */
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

/* One that fills a cell or two needs no mark: its bar stands out. */
static void mark_long_interrupts(const struct view *view, struct strip *strip)
{
	int columns = view->window.columns;
	s64 usual = usual_length(strip->interrupts, columns);

	for (int i = 0; i < columns; i++) {
		s64 longest = strip->interrupts[i].high;

		if (longest > LONG_FACTOR * usual &&
		    longest < 2 * view->window.cell_ns &&
		    (!strip->marks[i] ||
		     standing_of(view, strip, strip->marks[i]) > NOTABLE))
			strip->marks[i] = MARK_LONG;
	}
}

void marks_choose(struct view *view, struct strip *strip)
{
	struct census census = { .shown = node_kinds(view, strip->node) };
	int columns = view->window.columns;

	for (int i = 0; i < columns; i++)
		for_each_kind(id, &strip->cells[i].kinds)
			census.columns[id]++;
	for (int i = 0; i < columns; i++)
		strip->marks[i] = choose(view, strip, &census, i);
	if (strip->interrupts &&
	    !(view->hidden_activities & BIT(ACT_INTERRUPT)))
		mark_long_interrupts(view, strip);
}

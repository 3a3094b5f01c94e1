// SPDX-License-Identifier: MIT
#include "viewer/ui/frame_rows.h"

#include "viewer/ui/window.h"

#define SEARCH_BUDGET_NS (2 * NSEC_PER_MSEC)
/* Boundaries fewer than this many columns apart would bury the other rows. */
#define NARROWEST_RULED_FRAME 6

const char *frame_rows_state_name(enum activity activity)
{
	static const char *const names[ACT_COUNT] = {
		[ACT_RUNNING] = "in use",
		[ACT_IDLE] = "slack",
		[ACT_READY] = "overrun",
	};

	return names[activity];
}

static struct record_set frame_ends(void)
{
	struct record_set ends = {};

	record_set_add(&ends, EV_MINOR);
	record_set_add(&ends, EV_FRAMES_HALT);
	return ends;
}

/* The last frame is the one that the window's right edge cuts. */
static bool last_frame_is_overrun(const struct view *view, struct row row)
{
	s64 edge_ns = window_time(&view->window, view->window.columns);
	struct record_set kinds = frame_ends();
	struct event_search search = { index_seq_at(view->index, edge_ns),
				       .row = &row, .kinds = &kinds };

	record_set_add(&kinds, EV_OVERRUN);
	return index_search(view->index, &search, SEARCH_BUDGET_NS) ==
		       SEARCH_FOUND &&
	       index_event(view->index, search.seq)->record.id == EV_OVERRUN;
}

/* An overrun is known only at the frame's end, so this works backwards. */
void frame_rows_mark_overruns(const struct view *view,
			      const struct strip *strip,
			      struct cell_style *styles)
{
	bool is_overrun = last_frame_is_overrun(view, strip->node->row);
	struct record_set ends = frame_ends();

	for (int x = view->window.columns; x--;) {
		const struct index_cell *cell = &strip->cells[x];
		bool has_overrun = record_set_has(&cell->kinds, EV_OVERRUN) ||
				   cell->ns[ACT_READY];

		if ((has_overrun || (is_overrun && cell->ns[ACT_RUNNING])) &&
		    styles[x].activity != ACT_LOST)
			styles[x] = (struct cell_style){ ACT_READY,
							 OVERRUN_GLYPH,
							 INK_ALARM, cell->who };
		is_overrun = has_overrun ||
			     (is_overrun &&
			      !record_sets_intersect(&cell->kinds, &ends));
	}
}

static bool has_wide_frames(const struct view *view, const struct strip *strip)
{
	int boundaries = 0, last = -2;

	for (int x = 0; x < view->window.columns; x++) {
		if (!record_set_has(&strip->cells[x].kinds, EV_MINOR))
			continue;
		boundaries += x == last + 1 ? NARROWEST_RULED_FRAME : 1;
		last = x;
	}
	return boundaries * NARROWEST_RULED_FRAME <= view->window.columns;
}

const struct strip *frame_rows_ruling_strip(const struct view *view)
{
	const struct strip *ruler = NULL;

	array_for_each(strip, &view->viewport.strips)
		if (strip->node->row.kind == ROW_FRAMES &&
		    (!ruler || strip->node == rows_selected(view)))
			ruler = strip;
	return ruler && record_set_has(&view->shown, EV_MINOR) &&
			       has_wide_frames(view, ruler) ?
		       ruler :
		       NULL;
}

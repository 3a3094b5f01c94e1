// SPDX-License-Identifier: MIT
#include "viewer/ui/selection.h"

#include "viewer/ui/window.h"

bool selection_get(const struct view *view, struct interval *interval)
{
	s64 anchor = view->selection.anchor_ns;
	s64 end = view->selection.end_ns;

	if (anchor == NO_TIME)
		return false;
	if (end == NO_TIME)
		end = view->cursor.ns;
	*interval = (struct interval){ MIN(anchor, end), MAX(anchor, end) };
	return true;
}

void selection_mark(struct view *view, int unused)
{
	struct selection *selection = &view->selection;

	if (selection->anchor_ns != NO_TIME && selection->end_ns == NO_TIME)
		selection->end_ns = view->cursor.ns;
	else
		*selection = (struct selection){ view->cursor.ns, NO_TIME };
}

/* With no selection, the bar under the cursor is what to look at. */
static bool interval_of_bar(struct view *view, struct interval *interval)
{
	const struct row_node *node = rows_selected(view);
	struct row_state bar;

	if (!node)
		return false;
	bar = index_state_at(view->index, node->row, view->cursor.ns);
	interval->from_ns = MAX(bar.from_ns, 0);
	interval->to_ns = MIN(bar.to_ns, model_end_ns(view->model));
	return true;
}

void selection_zoom(struct view *view, int unused)
{
	struct interval interval;
	s64 margin;

	if (!selection_get(view, &interval) &&
	    !interval_of_bar(view, &interval))
		return;
	if (interval.from_ns >= interval.to_ns) {
		view_say(view, "The selection is empty: move the cursor first");
		return;
	}
	view->selection =
		(struct selection){ interval.from_ns, interval.to_ns };
	margin = interval_ns(interval) / 16 + 1;
	window_push(view, 0);
	window_go_to(view, (struct interval){ interval.from_ns - margin,
					      interval.to_ns + margin });
}

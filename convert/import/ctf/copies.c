// SPDX-License-Identifier: MIT
#include "convert/import/ctf/copies.h"

static bool are_copies(const struct ctf_cursor *a, const struct ctf_cursor *b)
{
	const struct ctf_trace *trace = a->item.trace;
	bool same_file = !strcmp(ctf_cursor_file(a), ctf_cursor_file(b));

	if (bt_stream_class_get_id(a->class) !=
		    bt_stream_class_get_id(b->class) ||
	    a->item.cpu != b->item.cpu)
		return false;
	/* The tracers that are known have one stream of a class for each CPU. */
	if (ctf_same_trace(trace, b->item.trace))
		return same_file ||
		       (trace->tracer != TRACER_OTHER && a->item.cpu != NO_CPU);
	return same_file && a->item.ns == b->item.ns &&
	       !bt_trace_get_uuid(trace->handle) &&
	       !bt_trace_get_uuid(b->item.trace->handle);
}

void ctf_copies_find(struct ctf_merge *merge)
{
	array_for_each(cursor, &merge->cursors) {
		struct ctf_cursor **first = merge->cursors.at;

		while (first != cursor && !are_copies(*first, *cursor))
			first++;
		(*cursor)->original = first == cursor ? *cursor :
							(*first)->original;
	}
}

/* Whether another copy goes on, from the place where this one is cut. */
static bool is_continued(const struct ctf_merge *merge,
			 const struct ctf_cursor *cursor)
{
	array_for_each(other, &merge->heap)
		if ((*other)->original == cursor->original &&
		    !(*other)->item.ends_stream &&
		    MAX((*other)->first_ns, (*other)->gap_end_ns) <=
			    cursor->item.ns)
			return true;
	return false;
}

/*
 * Copies have the same times, so the nth item at one time is the same in each.
 * An earlier time is a step back, which only the copy that is ahead may give.
 */
static bool is_first_to_give(struct ctf_cursor *cursor, struct ctf_tally *own,
			     struct ctf_tally *given)
{
	u64 ns = cursor->item.ns;

	if (ns < given->ns)
		return given->cursor == cursor;
	*own = (struct ctf_tally){ ns, own->ns == ns ? own->count + 1 : 1,
				   cursor };
	if (ns == given->ns && own->count <= given->count)
		return false;
	*given = *own;
	return true;
}

bool ctf_copies_admit(const struct ctf_merge *merge, struct ctf_cursor *cursor)
{
	bool is_loss = !cursor->item.event;

	if (is_loss && cursor->item.ends_stream)
		return !is_continued(merge, cursor);
	return is_first_to_give(cursor, &cursor->read[is_loss],
				&cursor->original->given[is_loss]);
}

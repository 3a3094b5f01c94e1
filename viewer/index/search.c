// SPDX-License-Identifier: MIT
/* Finds an event, reading only the leaves whose summaries allow a match. */
#include "viewer/index/private.h"

struct hunt {
	struct index *index;
	struct search *search;
	struct sources sources;
	s64 began_ns;
	s64 budget_ns;
};

static bool may_match(struct hunt *hunt, const struct node *node)
{
	const struct search *search = hunt->search;

	if (!node->events ||
	    (search->backward ? node->first_seq > search->seq :
				node->first_seq + node->events <= search->seq))
		return false;
	if (search->kinds && !kinds_meet(search->kinds, &node->kinds))
		return false;
	array_for_each(source, &hunt->sources.all) {
		const u8 *packed =
			node_tally(&hunt->index->store, node, source->track);
		struct tally tally = {};

		if (!packed || source->losses_only)
			continue;
		sums_unpack(edges_unpack(packed, &tally.edges, node->first_ns),
			    &tally.cell, &tally.shares);
		if (kinds_meet(search->kinds ?: &node->kinds,
			       &tally.cell.kinds))
			return true;
	}
	return !search->row;
}

static bool matches(const struct hunt *hunt, const struct event *event)
{
	const struct search *search = hunt->search;

	return event &&
	       (!search->kinds || kinds_has(search->kinds, event->record.id)) &&
	       (!search->row ||
		row_has_event(hunt->index->model, *search->row, event)) &&
	       (!search->accept || search->accept(event, search->arg));
}

static enum search_result search_leaf(struct hunt *hunt,
				      const struct node *leaf)
{
	struct search *search = hunt->search;
	u64 first = leaf->first_seq, last = first + leaf->events - 1;
	u64 seq = search->backward ? MIN(search->seq, last) :
				     MAX(search->seq, first);

	for (;; seq += search->backward ? -1 : 1) {
		if (matches(hunt, index_event(hunt->index, seq))) {
			search->seq = seq;
			return SEARCH_FOUND;
		}
		if (seq == (search->backward ? first : last))
			break;
	}
	if ((search->backward && !seq) ||
	    now_ns() - hunt->began_ns < hunt->budget_ns)
		return SEARCH_NONE;
	search->seq = search->backward ? seq - 1 : seq + 1;
	return SEARCH_UNFINISHED;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is a few dozen deep at most. */
static enum search_result search_nodes(struct hunt *hunt, const u64 *offsets,
				       size_t count)
{
	enum search_result result = SEARCH_NONE;

	for (size_t i = 0; i < count && result == SEARCH_NONE &&
			   !index_is_spoilt(hunt->index);
	     i++) {
		const struct node *node = node_at(
			&hunt->index->store,
			offsets[hunt->search->backward ? count - 1 - i : i]);

		if (!node || !may_match(hunt, node))
			continue;
		result = node->child_count ? search_nodes(hunt, node->children,
							  node->child_count) :
					     search_leaf(hunt, node);
	}
	return result;
}

enum search_result index_search(struct index *index, struct search *search,
				s64 budget_ns)
{
	struct hunt hunt = { .index = index,
			     .search = search,
			     .began_ns = now_ns(),
			     .budget_ns = budget_ns };
	enum search_result result;

	store_trim(&index->store);
	if (search->row)
		sources_add(&hunt.sources, index->model, *search->row, 0);
	result = search_nodes(&hunt, index->forest.roots.at,
			      index->forest.roots.count);
	free(hunt.sources.all.at);
	return result;
}

// SPDX-License-Identifier: MIT
/* Finds an event, reading only the leaves whose summaries allow a match. */
#include "viewer/index/internal.h"

struct tree_search {
	struct index *index;
	struct event_search *search;
	struct row_sources sources;
	s64 began_ns;
	s64 budget_ns;
};

static bool may_match(struct tree_search *tree, const struct index_node *node)
{
	const struct event_search *search = tree->search;

	if (!node->events ||
	    (search->backward ? node->first_seq > search->seq :
				node->first_seq + node->events <= search->seq))
		return false;
	if (search->kinds &&
	    !record_sets_intersect(search->kinds, &node->kinds))
		return false;
	array_for_each(source, &tree->sources.all) {
		const u8 *packed =
			node_summary(&tree->index->store, node, source->track);
		struct track_summary summary = {};

		if (!packed || source->losses_only)
			continue;
		summary_unpack_sums(summary_unpack_edges(packed, &summary.edges,
							 node->first_ns),
				    &summary.cell, &summary.shares);
		if (record_sets_intersect(search->kinds ?: &node->kinds,
					  &summary.cell.kinds))
			return true;
	}
	return !search->row;
}

static bool matches(const struct tree_search *tree, const struct event *event)
{
	const struct event_search *search = tree->search;

	return event &&
	       (!search->kinds ||
		record_set_has(search->kinds, event->record.id)) &&
	       (!search->row ||
		row_has_event(tree->index->model, *search->row, event)) &&
	       (!search->accept || search->accept(event, search->arg));
}

static enum search_result search_leaf(struct tree_search *tree,
				      const struct index_node *leaf)
{
	struct event_search *search = tree->search;
	u64 first = leaf->first_seq, last = first + leaf->events - 1;
	u64 seq = search->backward ? MIN(search->seq, last) :
				     MAX(search->seq, first);

	for (;; seq += search->backward ? -1 : 1) {
		if (matches(tree, index_event(tree->index, seq))) {
			search->seq = seq;
			return SEARCH_FOUND;
		}
		if (seq == (search->backward ? first : last))
			break;
	}
	if ((search->backward && !seq) ||
	    index_now_ns() - tree->began_ns < tree->budget_ns)
		return SEARCH_NONE;
	search->seq = search->backward ? seq - 1 : seq + 1;
	return SEARCH_UNFINISHED;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is a few dozen deep at most. */
static enum search_result search_nodes(struct tree_search *tree,
				       const u64 *offsets, size_t count)
{
	enum search_result result = SEARCH_NONE;

	for (size_t i = 0; i < count && result == SEARCH_NONE &&
			   !index_is_invalid(tree->index);
	     i++) {
		const struct index_node *node = node_at(
			&tree->index->store,
			offsets[tree->search->backward ? count - 1 - i : i]);

		if (!node || !may_match(tree, node))
			continue;
		result = node->child_count ? search_nodes(tree, node->children,
							  node->child_count) :
					     search_leaf(tree, node);
	}
	return result;
}

enum search_result index_search(struct index *index,
				struct event_search *search, s64 budget_ns)
{
	struct tree_search tree = { .index = index,
				    .search = search,
				    .began_ns = index_now_ns(),
				    .budget_ns = budget_ns };
	enum search_result result;

	store_trim(&index->store);
	if (search->row)
		row_sources_add(&tree.sources, index->model, *search->row, 0);
	result = search_nodes(&tree, index->forest.roots.at,
			      index->forest.roots.count);
	free(tree.sources.all.at);
	return result;
}

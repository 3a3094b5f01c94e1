// SPDX-License-Identifier: MIT
/* Finds the state of a row at a moment, with that state's beginning and end. */
#include "viewer/index/internal.h"

struct change_search {
	u32 track;
	s64 after_ns;
	s64 found_ns; /* the first change after @after_ns; at first, a limit */
};

static void see_change(const struct change *change, void *arg)
{
	struct change_search *search = arg;

	if (change->track == search->track && change->ns > search->after_ns)
		search->found_ns = MIN(search->found_ns, change->ns);
}

static void find_next_change(struct index *index, struct change_search *search)
{
	const u64 *offset = index->forest.roots.at;

	for (size_t left = index->forest.roots.count; left;) {
		const struct index_node *node =
			node_at(&index->store, *offset++);
		struct summary_edges edges = { .first_ns = NO_TIME };
		const u8 *summary;

		if (!node)
			return;
		summary = node_summary(&index->store, node, search->track);
		left--;
		if (summary)
			summary_unpack_edges(summary, &edges, node->first_ns);
		if (edges.first_ns == NO_TIME ||
		    edges.last.since_ns <= search->after_ns)
			continue;
		offset = node->children;
		left = edges.first_ns > search->after_ns ? 0 :
							   node->child_count;
		if (edges.first_ns > search->after_ns)
			search->found_ns =
				MIN(search->found_ns, edges.first_ns);
		else if (!node->child_count)
			index_visit_leaf(index, node,
					 &(struct leaf_visitor){
						 see_change, NULL, search });
	}
}

static bool is_showing(const struct row_source *source)
{
	return source->losses_only ? source->state.activity == ACT_LOST :
				     source->state.activity != ACT_NONE;
}

struct row_state index_state_at(struct index *index, struct row row, s64 ns)
{
	struct change_search search = { .after_ns = ns,
					.found_ns = index->status.indexed_ns };
	struct row_state state = { .who = NO_WHO };
	const struct row_source *shown = NULL;
	struct row_sources sources = {};

	if (ns < 0 || ns > index->status.indexed_ns)
		return (struct row_state){ ns, ns, NO_WHO, ACT_NONE };
	row_sources_add(&sources, index->model, row, 0);
	row_sources_seek(index, &sources, ns);
	array_for_each(source, &sources.all)
		if (!shown && is_showing(source))
			shown = source;

	/* A row is empty for as long as all its tracks are. */
	array_for_each(source, &sources.all) {
		if (shown ? source != shown : source->losses_only)
			continue;
		search.track = source->track;
		find_next_change(index, &search);
		state.from_ns = MAX(state.from_ns, source->state.since_ns);
	}
	state.to_ns = search.found_ns;
	if (shown) {
		state.who = shown->state.who;
		state.activity = shown->state.activity;
	}
	free(sources.all.at);
	return state;
}

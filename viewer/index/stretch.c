// SPDX-License-Identifier: MIT
/* The state of a row at a moment, with its beginning and its end. */
#include "viewer/index/private.h"

struct watch {
	u32 track;
	s64 after_ns;
	s64 found_ns; /* the first change after that, if it is before this */
};

static void see_change(const struct change *change, void *arg)
{
	struct watch *watch = arg;

	if (change->track == watch->track && change->ns > watch->after_ns)
		watch->found_ns = MIN(watch->found_ns, change->ns);
}

static void find_next_change(struct index *index, struct watch *watch)
{
	const u64 *offset = index->forest.roots.at;

	for (size_t left = index->forest.roots.count; left;) {
		const struct node *node = node_at(&index->store, *offset++);
		struct edges edges = { .first_ns = NO_TIME };
		const u8 *tally;

		if (!node)
			return;
		tally = node_tally(&index->store, node, watch->track);
		left--;
		if (tally)
			edges_unpack(tally, &edges, node->first_ns);
		if (edges.first_ns == NO_TIME ||
		    edges.last.since_ns <= watch->after_ns)
			continue;
		offset = node->children;
		left = edges.first_ns > watch->after_ns ? 0 : node->child_count;
		if (edges.first_ns > watch->after_ns)
			watch->found_ns = MIN(watch->found_ns, edges.first_ns);
		else if (!node->child_count)
			walk_leaf(index, node,
				  &(struct visitor){ see_change, NULL, watch });
	}
}

static bool is_showing(const struct source *source)
{
	return source->losses_only ? source->state.activity == ACT_LOST :
				     source->state.activity != ACT_NONE;
}

struct stretch index_stretch(struct index *index, struct row row, s64 ns)
{
	struct watch watch = { .after_ns = ns,
			       .found_ns = index->status.indexed_ns };
	struct stretch stretch = { .who = NO_WHO };
	const struct source *shown = NULL;
	struct sources sources = {};

	if (ns < 0 || ns > index->status.indexed_ns)
		return (struct stretch){ ns, ns, NO_WHO, ACT_NONE };
	sources_add(&sources, index->model, row, 0);
	sources_settle(index, &sources, ns);
	array_for_each(source, &sources.all)
		if (!shown && is_showing(source))
			shown = source;

	/* A row is empty for as long as all its tracks are. */
	array_for_each(source, &sources.all) {
		if (shown ? source != shown : source->losses_only)
			continue;
		watch.track = source->track;
		find_next_change(index, &watch);
		stretch.from_ns = MAX(stretch.from_ns, source->state.since_ns);
	}
	stretch.to_ns = watch.found_ns;
	if (shown) {
		stretch.who = shown->state.who;
		stretch.activity = shown->state.activity;
	}
	free(sources.all.at);
	return stretch;
}

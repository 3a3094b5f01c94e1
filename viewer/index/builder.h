/* SPDX-License-Identifier: MIT */
/* Grows the tree from a replay's steps. */
#ifndef INDEX_BUILDER_H
#define INDEX_BUILDER_H

#include "viewer/index/node.h"

struct builder;

/* The forest lists the nodes that have no parent yet, in time order. */
struct forest {
	ARRAY(u64) roots;
	u64 events;
	s64 open_ns; /* where the unfinished leaf begins, or NO_TIME */
};

struct builder *builder_new(const struct model *model, struct store *store);
void builder_free(struct builder *builder);

/* @event is the step's, or NULL if it has none. */
void builder_add(struct builder *builder, const struct step *step,
		 const struct event *event);
/* Ends the unfinished leaf.  Whatever is added afterwards must have a later time. */
void builder_flush(struct builder *builder);
void builder_forest(const struct builder *builder, struct forest *forest);

#endif

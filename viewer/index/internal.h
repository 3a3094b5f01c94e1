/* SPDX-License-Identifier: MIT */
/* The index's own state, which only the files of this directory see. */
#ifndef INDEX_INTERNAL_H
#define INDEX_INTERNAL_H

#include <pthread.h>

#include "lib/log/change.h"
#include "lib/model/catalog.h"
#include "viewer/index/builder.h"

#define PAGES 4

/*
 * A checkpoint says where in the store a saved replay lies.  The first stands
 * for the log's start, and has nothing in the store.
 */
struct index_checkpoint {
	s64 ns; /* of the last event before it */
	u64 seq; /* of the first event after it */
	u64 offset;
	u64 size;
};

/* The leaf reader is a replay that can stop in the middle of a step. */
struct leaf_reader {
	struct replay *replay;
	const struct event *event; /* the step's event, if it is not yet passed */
	size_t change; /* the step's first change that is not yet passed */
	s64 passed_ns; /* all up to here is passed, and nothing later */
	u64 seq; /* of the replay's next event */
};

/*
 * The last leaf's changes are kept, because the inspector asks about one leaf
 * many times, in one redraw and in the next.
 */
struct cached_leaf {
	s64 first_ns; /* or NO_TIME */
	ARRAY(struct change) changes;
};

/* A page holds decoded events from near where the user is looking. */
struct event_page {
	u64 first_seq;
	u64 used; /* index->page_uses at the page's last use */
	ARRAY(struct event) events;
	ARRAY(u8) data;
};

/* This describes the event that index_link() is looking for. */
struct link_search {
	struct event from; /* without its data */
	struct row row;
	struct record_set kinds;
	u8 signal;
	bool to_group;
};

struct index_cache {
	char *path; /* of the directory, or NULL */
	int directory; /* or a negative errno, if the index is in memory */
	char *name; /* the file's, or NULL if the index is not to be cached */
	u64 key;
	pthread_t saver;
	bool saving;
};

struct index {
	struct model *model;
	struct index_status status;
	struct store store;
	struct forest forest;
	ARRAY(struct index_checkpoint) checkpoints;
	struct index_cache cache;

	/* @build_replay and @builder are NULL once the whole log is indexed. */
	struct replay *build_replay;
	struct builder *builder;
	ARRAY(struct index_checkpoint) build_checkpoints; /* published or not */
	u64 checkpoint_due;
	bool revising; /* it is being built a second time, with corrections */

	struct leaf_reader reader;
	struct cached_leaf last_leaf;
	struct replay *page_replay;
	u64 page_replay_seq;
	u64 page_uses;
	struct event_page pages[PAGES];
	struct link_search link;
};

struct leaf_visitor {
	void (*change)(const struct change *change, void *arg);
	void (*event)(const struct event *event, void *arg); /* or NULL */
	void *arg;
};

/* events.c: reads @leaf's part of the log again, from the nearest checkpoint. */
void index_visit_leaf(struct index *index, const struct index_node *leaf,
		      const struct leaf_visitor *visitor);
/* Returns the leaf that holds @ns, or else the first after it, or else NULL. */
const struct index_node *index_leaf_at(struct index *index, s64 ns);

/*
 * A row is made of tracks, and a source is one track of one row.  The functions
 * are in row_sources.c, but for row_sources_seek(), which is in cells.c.
 */
struct row_source {
	u32 track;
	u32 row; /* the row's position among those asked for */
	u32 next; /* the next source of the same track, plus one; or 0 */
	u32 slot; /* the track's slot in the last node that was read */
	bool losses_only;
	struct state state;
};

struct row_sources {
	ARRAY(struct row_source) all;
};

void row_sources_add(struct row_sources *sources, const struct model *model,
		     struct row row, u32 number);
/* Gives each source the state that it has at @ns. */
void row_sources_seek(struct index *index, struct row_sources *sources, s64 ns);

/* cache.c */
void cache_open(struct index *index, enum index_source source);
void cache_save(struct index *index);
void cache_close(struct index *index);

#endif

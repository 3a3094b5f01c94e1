/* SPDX-License-Identifier: MIT */
/* An index, as its parts share it. */
#ifndef INDEX_PRIVATE_H
#define INDEX_PRIVATE_H

#include <pthread.h>

#include "lib/log/change.h"
#include "lib/model/catalog.h"
#include "viewer/index/builder.h"

#define PAGES 4

/* A checkpoint of the replay.  The first is the log's start, and is not stored. */
struct landmark {
	s64 ns; /* of the last event before it */
	u64 seq; /* of the first event after it */
	u64 offset;
	u64 size;
};

/* A replay that can stop in the middle of a step. */
struct walk {
	struct replay *replay;
	const struct event *event; /* of this step, if not yet passed */
	size_t change; /* the first not yet passed */
	s64 passed_ns; /* all up to here is passed, and nothing later */
	u64 seq; /* of the replay's next event */
};

/* The inspector asks about one leaf many times, in a frame and in the next. */
struct kept_leaf {
	s64 first_ns; /* or NO_TIME */
	ARRAY(struct change) changes;
};

/* Decoded events, near where the user is looking. */
struct page {
	u64 first_seq;
	u64 used; /* when, by index->page_uses */
	ARRAY(struct event) events;
	ARRAY(u8) data;
};

/* What index_link() is looking for. */
struct link {
	struct event from; /* without its data */
	struct row row;
	struct kinds kinds;
	u8 signal;
	bool to_group;
};

struct cache {
	char *path; /* of the directory, or NULL */
	int directory; /* or a negative errno, if the index is in memory */
	char *name; /* NULL if it is not to be kept */
	u64 key;
	pthread_t saver;
	bool saving;
};

struct index {
	struct model *model;
	struct index_status status;
	struct store store;
	struct forest forest;
	ARRAY(struct landmark) landmarks;
	size_t landmarks_ready;
	struct cache cache;

	/* NULL once the whole log is indexed. */
	struct replay *leader;
	struct builder *builder;
	u64 landmark_due;

	struct walk walk;
	struct kept_leaf kept;
	struct replay *pager;
	u64 pager_seq;
	u64 page_uses;
	struct page pages[PAGES];
	struct link link;
};

struct visitor {
	void (*change)(const struct change *change, void *arg);
	void (*event)(const struct event *event, void *arg); /* or NULL */
	void *arg;
};

/* walk.c: reads the log again, from the nearest landmark. */
void walk_leaf(struct index *index, const struct node *leaf,
	       const struct visitor *visitor);
/* The leaf that holds @ns, else the first after it, else NULL. */
const struct node *leaf_at(struct index *index, s64 ns);

/* sources.c, and cells.c for sources_settle() */
struct source {
	u32 track;
	u32 row; /* which of those asked for */
	u32 next; /* the next source of the same track, plus one; or 0 */
	u32 slot; /* where the last node had it */
	bool losses_only;
	struct state state;
};

struct sources {
	ARRAY(struct source) all;
};

void sources_add(struct sources *sources, const struct model *model,
		 struct row row, u32 number);
/* Gives each source the state that it has at @ns. */
void sources_settle(struct index *index, struct sources *sources, s64 ns);

/* cache.c */
void cache_open(struct index *index, enum index_source source);
void cache_save(struct index *index);
void cache_close(struct index *index);

#endif

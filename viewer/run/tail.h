/* SPDX-License-Identifier: MIT */
/*
 * A thread's tail is its late cycles, grouped by cause, culprit and code.  A group
 * holds words and no ids of a model, so it can take the cycles of several logs.
 */
#ifndef RUN_TAIL_H
#define RUN_TAIL_H

#include "viewer/run/recurrence.h"
#include "viewer/symbols/symbols.h"
#include "viewer/why/explainer.h"

/* One cycle of a run. */
struct cycle_place {
	size_t part; /* the number of its log in the run */
	u32 task; /* in that log's model */
	u32 loop; /* by its number in that log's scan */
	enum cycle_measure measure; /* by which it is judged */
	struct cycle cycle;
};

/* The latency or the response of the cycle, whichever it is judged by. */
static inline s64 cycle_place_length_ns(const struct cycle_place *place)
{
	return cycle_measure_ns(&place->cycle, place->measure);
}

struct tail_group {
	/*
	 * It is equal for like cycles, in any run: it has no tid and no address.  Tabs part
	 * its cause, its reason, its culprit, its interrupt or signal, and its code.
	 */
	char *key;
	enum cause cause;
	char *reason; /* as in the JSON; or NULL */
	u64 cycles;
	u64 incidents; /* an overrun is one, however many cycles it made late */
	u64 inferred; /* the incidents whose blame rests on an inference */
	struct recurrence recurrence;
	bool is_mixed; /* the tail was full, so it has any culprit and any code */

	char *words; /* "netmgr, in badcard_poll_fifo"; safe to print */
	/* They are made with these, as in struct tail_subject, if all its cycles agree. */
	char *caller;
	char *victim;
	u8 prio;
	bool is_inversion;
	bool has_others; /* in any of them */
	bool is_sampled; /* likewise */

	/* The rest is of its worst cycle. */
	s64 worst_ns;
	struct cycle_place worst;
	u32 culprit_tid; /* or NO_TID */
	char *culprit; /* its name, not safe to print; or NULL */
	char *function; /* the kernel's, or else the program's; safe; or NULL */
	char *where; /* the member "where" of a JSON object, and its comma */
};

/* All zeros is an empty one. */
struct tail {
	ARRAY(struct tail_group *) groups; /* see tail_sort() */
};

/* Puts first the group with the worst cycle. */
void tail_sort(struct tail *tail);
void tail_free(struct tail *tail);

/* A cycle that counts, once its verdict is known. */
struct judged_cycle {
	void *thread; /* as the caller gave it */
	const struct loop *loop;
	struct cycle cycle;
	const struct tail_group *group; /* NULL unless it is late */
};

typedef void judged_cycle_fn(void *arg, const struct judged_cycle *judged);

/* Sorts one log's cycles into their threads' tails.  It holds some back, to save work. */
struct tail_sorter;

struct tail_sorter_options {
	const struct cycle_scan *scan;
	struct symbols *symbols;
	bool ascii;
	size_t part;
	size_t boot; /* of that log */
	s64 start_ns; /* likewise, on the run's time */
	judged_cycle_fn *take; /* gets each cycle, in the order given; or NULL */
	void *arg;
};

struct tail_sorter *tail_sorter_new(const struct tail_sorter_options *options);
/* Takes the cycles of cycle_scan_read(), late or not. */
void tail_sorter_add(struct tail_sorter *sorter, struct tail *tail,
		     void *thread, const struct loop *loop,
		     const struct cycle *cycle);
/* Deals with the cycles that are held back, and frees the sorter. */
void tail_sorter_finish(struct tail_sorter *sorter);

/* These are for a caller that must not wait long. */

/* Whether the next tail_sorter_add() would first deal with all that is held back. */
bool tail_sorter_is_full(const struct tail_sorter *sorter);
/* Explains one incident.  Returns false once none is held back; add no cycle before. */
bool tail_sorter_work(struct tail_sorter *sorter);
/* Leaves out the cycles that are held back. */
void tail_sorter_free(struct tail_sorter *sorter);

#endif

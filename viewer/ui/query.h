/* SPDX-License-Identifier: MIT */
/*
 * What the user searches for: terms, all of which an event must meet.
 *
 *	sigsend			part of an event's name, or of a task's
 *	7, K15			a user event's number or a tid; a K number
 *	cpu=1, sig!=SIGCHLD	event, task, tid, pid, cpu, or any field
 *	late_ns>50us, >5ms	the same by size; with no name, the duration
 */
#ifndef UI_QUERY_H
#define UI_QUERY_H

#include "viewer/index/index.h"
#include "viewer/symbols/symbols.h"

struct query;

int query_parse(const struct model *model, struct symbols *symbols,
		const char *text, struct query **query, struct error *err);
void query_free(struct query *query);

const char *query_text(const struct query *query);
/* Returns a search for @query, which still needs a start and a direction. */
struct event_search query_search(struct query *query);

/* Reads a whole number: in decimal, grouped or not, or in hex. */
bool query_parse_whole(const char *text, u64 *number);

#endif

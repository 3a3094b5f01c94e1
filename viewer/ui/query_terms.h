/* SPDX-License-Identifier: MIT */
/* A parsed query, and the tests that its terms apply to an event. */
#ifndef UI_QUERY_TERMS_H
#define UI_QUERY_TERMS_H

#include "viewer/text/text.h"
#include "viewer/ui/query.h"

/* A term accepts a set of these outcomes of comparing an event's value with its own. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNEQUAL = LESS | GREATER };

struct query_term;

typedef bool term_test(struct query *query, const struct query_term *term,
		       const struct event *event);

struct query_term {
	term_test *test;
	const char *value;
	u64 number;
	bool is_number;
	int outcomes;
	struct record_set kinds;
	const struct field_def *fields[RECORD_IDS];
};

struct query {
	const struct model *model;
	struct symbols *symbols;
	char *text;
	char *words; /* a copy of @text, split into words */
	/* All the kinds that can match.  The index skips the rest. */
	struct record_set kinds;
	ARRAY(struct query_term) terms;
	struct text scratch;
};

term_test query_test_task, query_test_kind, query_test_kind_or_task,
	query_test_number, query_test_text, query_test_tid, query_test_pid,
	query_test_cpu, query_test_field, query_test_duration;

/* Returns true if the term is the task's tid, or a part of its name at @ns. */
bool query_term_is_task(struct query *query, const struct query_term *term,
			u32 task, s64 ns);

#endif

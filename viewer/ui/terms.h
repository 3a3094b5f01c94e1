/* SPDX-License-Identifier: MIT */
/* A parsed query, and the tests that its terms put to an event. */
#ifndef UI_TERMS_H
#define UI_TERMS_H

#include "viewer/text/text.h"
#include "viewer/ui/query.h"

/* A set of the outcomes of comparing an event's value with the term's. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNEQUAL = LESS | GREATER };

struct term;

typedef bool term_test(struct query *query, const struct term *term,
		       const struct event *event);

struct term {
	term_test *test;
	const char *value;
	u64 number;
	bool is_number;
	int outcomes;
	struct kinds kinds;
	const struct field_def *fields[RECORD_IDS];
};

struct query {
	const struct model *model;
	char *text;
	char *words; /* the text, cut up */
	struct kinds kinds; /* all that can match: the index skips the rest */
	ARRAY(struct term) terms;
	struct text scratch;
};

term_test test_task, test_kind, test_kind_or_task, test_number, test_text,
	test_tid, test_pid, test_cpu, test_field, test_duration;

/* Whether the term is the task's tid, or a part of its name at @ns. */
bool task_is(struct query *query, const struct term *term, u32 task, s64 ns);

#endif

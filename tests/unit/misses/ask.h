/* SPDX-License-Identifier: MIT */
/* Runs `rtview why --json` in this process, and reads what it prints. */
#ifndef TESTS_MISSES_ASK_H
#define TESTS_MISSES_ASK_H

#include "lib/base/alloc.h"

/* These stand for JSON's values where a number is expected. */
#define JSON_NULL INT64_MIN
#define JSON_FALSE 0
#define JSON_TRUE 1

struct explained_cycle {
	s64 tid;
	s64 from_ns;
	s64 to_ns;
	s64 unusual;
	char *verdict;
};

struct ranked_thread {
	s64 tid;
	s64 cycles;
	s64 worst_ns;
	s64 missed;
};

struct reply {
	char *json;
	char *refusal; /* rtview's error, in which case all else is empty */
	bool is_misuse; /* the command line was refused, and not the log */
	ARRAY(struct explained_cycle)
	answers; /* the first, and then next_worst */
	ARRAY(struct ranked_thread) threads;
};

/* Spaces part the words of @options. */
void ask_why(struct reply *reply, const char *path, const char *options);
void ask_free(struct reply *reply);

/* The value of @key in the JSON object at @object.  The test fails if it has none. */
const char *ask_member(const char *object, const char *key);
s64 ask_number(const char *object, const char *key);
/* Returns the item after the one at @at, or the bracket that closes them. */
const char *ask_next_item(const char *at);

#endif

/* SPDX-License-Identifier: MIT */
/* Tables of options, for command lines and for the service's protocol. */
#ifndef BASE_FLAGS_H
#define BASE_FLAGS_H

#include "lib/base/error.h"

typedef int parse_fn(void *member, const char *text, struct error *err);

/* A table ends with a NULL name. */
struct flag {
	const char *name;
	char letter; /* or 0 */
	parse_fn *parse;
	size_t offset; /* of the member that it sets */
};

parse_fn parse_switch; /* bool; the only kind that takes no value */
parse_fn parse_word; /* const char *, which is not copied */
parse_fn parse_count; /* unsigned int, from 1 */
parse_fn parse_time; /* s64 nanoseconds, as time_parse() reads them */
parse_fn parse_length; /* the same, but not 0 */
parse_fn parse_log_size; /* u64, from 64K */
parse_fn parse_ready_fd; /* int */

/* Returns -1 unless *@text starts with digits that make an int. */
int take_number(const char **text);

const struct flag *flag_find(const struct flag *table, const char *name);

/* @text is NULL for a switch. */
typedef int flag_fn(void *owner, const struct flag *flag, const char *text,
		    struct error *err);
flag_fn flag_set;

struct flag_group {
	const struct flag *table;
	flag_fn *take;
	void *owner;
};

/*
 * Reads the options of both groups.  Returns the index of the first other word,
 * or a negative errno; @dashes says whether "--" came before that word.
 */
int flags_parse(int argc, char **argv, const struct flag_group groups[2],
		bool *dashes, struct error *err);

#endif

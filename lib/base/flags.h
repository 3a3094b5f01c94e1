/* SPDX-License-Identifier: MIT */
/* Tables of options, for command lines and for the service's protocol. */
#ifndef BASE_FLAGS_H
#define BASE_FLAGS_H

#include "lib/base/error.h"

typedef int flag_parse_fn(void *member, const char *text, struct error *err);

/* A table ends with a NULL name. */
struct flag {
	const char *name;
	char letter; /* or 0 */
	flag_parse_fn *parse;
	size_t offset; /* of the member that it sets */

	/* These are for a program that makes its help from the table. */
	const char *value_name; /* such as "DIR"; NULL for a switch */
	const char *commands; /* the commands that take the flag */
	const char *help;
};

flag_parse_fn flag_parse_switch; /* bool; the only kind that takes no value */
flag_parse_fn flag_parse_word; /* const char *, which is not copied */
flag_parse_fn flag_parse_count; /* unsigned int, from 1 */
flag_parse_fn flag_parse_time; /* s64 nanoseconds, as time_parse() reads them */
flag_parse_fn flag_parse_length; /* s64 nanoseconds, above 0 */

/* Returns the int that *@text starts with, and moves past it; or returns -1. */
int flag_take_number(const char **text);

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

/*
 * Reads options wherever they stand before "--", and moves the other words to
 * the end of @argv.  Returns the index of the first of those, or a negative
 * errno.  Unlike flags_parse(), it passes an empty value on, and it takes an
 * abbreviation of several flags for the first, if all or none have a value.
 */
int flags_parse_anywhere(int argc, char **argv, const struct flag_group *group,
			 struct error *err);

#endif

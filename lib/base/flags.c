// SPDX-License-Identifier: MIT
#include "lib/base/flags.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/times.h"

#define MAX_FLAGS 48
/* The numbers that getopt returns for long options start above the letters. */
#define FIRST_LONG 256

int flag_parse_switch(void *member, const char *text, struct error *err)
{
	*(bool *)member = true;
	return 0;
}

int flag_parse_word(void *member, const char *text, struct error *err)
{
	*(const char **)member = text;
	return 0;
}

int flag_take_number(const char **text)
{
	char *end;
	long number = strtol(*text, &end, 10);

	if (!isdigit(**text) || number > INT32_MAX)
		return -1;
	*text = end;
	return (int)number;
}

int flag_parse_count(void *member, const char *text, struct error *err)
{
	const char *end = text;
	int count = flag_take_number(&end);

	if (*end || count < 1)
		return error_set(err, -EINVAL,
				 "\"%s\" is not a positive whole number", text);
	*(unsigned int *)member = count;
	return 0;
}

int flag_parse_time(void *member, const char *text, struct error *err)
{
	return time_parse(text, member, err);
}

int flag_parse_length(void *member, const char *text, struct error *err)
{
	s64 ns = 0;
	int ret = flag_parse_time(&ns, text, err);

	if (ret < 0)
		return ret;
	if (!ns)
		return error_set(err, -EINVAL, "\"%s\" is not a positive time",
				 text);
	*(s64 *)member = ns;
	return 0;
}

const struct flag *flag_find(const struct flag *table, const char *name)
{
	for (; table->name; table++)
		if (!strcmp(table->name, name))
			return table;
	return NULL;
}

int flag_set(void *owner, const struct flag *flag, const char *text,
	     struct error *err)
{
	return flag->parse(owner + flag->offset, text, err);
}

/* The tables of flags, in the form that getopt takes. */
struct flag_syntax {
	struct option options[MAX_FLAGS + 1];
	char letters[2 * MAX_FLAGS + 3];
	const struct flag *flags[MAX_FLAGS];
	const struct flag_group *groups[MAX_FLAGS];
	int count;
	/*
	 * getopt refuses an abbreviation of several options if their numbers
	 * differ.  If all are 0, it takes the first.
	 */
	bool numbers_differ;
};

static void add_group(struct flag_syntax *syntax,
		      const struct flag_group *group)
{
	for (const struct flag *flag = group->table;
	     flag->name && syntax->count < MAX_FLAGS; flag++) {
		char *end = strchr(syntax->letters, '\0');
		bool has_value = flag->parse != flag_parse_switch;
		int at = syntax->count++;

		syntax->options[at] = (struct option){
			flag->name, has_value, NULL,
			syntax->numbers_differ ? FIRST_LONG + at : 0
		};
		syntax->flags[at] = flag;
		syntax->groups[at] = group;
		end[0] = flag->letter;
		end[1] = flag->letter && has_value ? ':' : '\0';
	}
}

enum { NO_MORE_OPTIONS = -1, UNKNOWN_OPTION = -2, VALUE_MISSING = -3 };

/* Returns the next option's index in @syntax, or one of the three above. */
static int next_option(const struct flag_syntax *syntax, int argc, char **argv)
{
	int at = UNKNOWN_OPTION;
	int option =
		getopt_long(argc, argv, syntax->letters, syntax->options, &at);

	if (option == -1)
		return NO_MORE_OPTIONS;
	if (option == ':')
		return VALUE_MISSING;
	for (int i = 0; at < 0 && i < syntax->count; i++)
		if (syntax->flags[i]->letter == option)
			at = i;
	return at;
}

/* @at is from next_option(), and @word is what the messages quote. */
static int take_option(const struct flag_syntax *syntax, int at,
		       const char *word, struct error *err)
{
	struct error cause;

	if (at == UNKNOWN_OPTION)
		return error_set(err, -EINVAL, "unknown option %s", word);
	if (at == VALUE_MISSING)
		return error_set(err, -EINVAL, "%s needs a value", word);
	if (syntax->groups[at]->take(syntax->groups[at]->owner,
				     syntax->flags[at], optarg, &cause) < 0)
		return error_set(err, -EINVAL, "%.*s: %s",
				 (int)strcspn(word, "="), word, cause.text);
	return 0;
}

int flags_parse(int argc, char **argv, const struct flag_group groups[2],
		bool *dashes, struct error *err)
{
	struct flag_syntax syntax = { .letters = "+:", .numbers_differ = true };
	const char *last_value = NULL;

	add_group(&syntax, &groups[0]);
	add_group(&syntax, &groups[1]);
	for (optind = 0;;) {
		const char *word = argv[MAX(optind, 1)];
		int at = next_option(&syntax, argc, argv);

		if (at == NO_MORE_OPTIONS)
			break;
		if (at >= 0 && optarg && !*optarg)
			at = VALUE_MISSING;
		last_value = optarg;
		if (take_option(&syntax, at, word, err) < 0)
			return -EINVAL;
	}
	*dashes = !strcmp(argv[optind - 1], "--") &&
		  argv[optind - 1] != last_value;
	return optind;
}

int flags_parse_anywhere(int argc, char **argv, const struct flag_group *group,
			 struct error *err)
{
	struct flag_syntax syntax = { .letters = ":" };
	int at;

	add_group(&syntax, group);
	optind = 0;
	while ((at = next_option(&syntax, argc, argv)) != NO_MORE_OPTIONS) {
		if (at == UNKNOWN_OPTION && optopt)
			return error_set(err, -EINVAL, "unknown option -%c",
					 optopt);
		if (take_option(&syntax, at, argv[optind - 1], err) < 0)
			return -EINVAL;
	}
	return optind;
}

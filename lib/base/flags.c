// SPDX-License-Identifier: MIT
#include "lib/base/flags.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/sizes.h"
#include "lib/base/times.h"

#define SMALLEST_LOG (64 * 1024)
#define LARGEST_LOG (1ULL << 50)
#define MAX_FLAGS 48
/* getopt's number for an option that has no letter. */
#define FIRST_LONG 256

int parse_switch(void *member, const char *text, struct error *err)
{
	*(bool *)member = true;
	return 0;
}

int parse_word(void *member, const char *text, struct error *err)
{
	*(const char **)member = text;
	return 0;
}

int take_number(const char **text)
{
	char *end;
	long number = strtol(*text, &end, 10);

	if (!isdigit(**text) || number > INT32_MAX)
		return -1;
	*text = end;
	return (int)number;
}

int parse_count(void *member, const char *text, struct error *err)
{
	const char *end = text;
	int count = take_number(&end);

	if (*end || count < 1)
		return error_set(err, -EINVAL,
				 "\"%s\" is not a positive whole number", text);
	*(unsigned int *)member = count;
	return 0;
}

int parse_time(void *member, const char *text, struct error *err)
{
	return time_parse(text, member, err);
}

int parse_length(void *member, const char *text, struct error *err)
{
	s64 ns = 0;
	int ret = parse_time(&ns, text, err);

	if (ret < 0)
		return ret;
	if (!ns)
		return error_set(err, -EINVAL, "\"%s\" is not a positive time",
				 text);
	*(s64 *)member = ns;
	return 0;
}

int parse_log_size(void *member, const char *text, struct error *err)
{
	u64 bytes = 0;
	int ret = size_parse(text, &bytes);

	if (ret == -ERANGE || bytes > LARGEST_LOG)
		return error_set(err, -EINVAL,
				 "\"%s\" is too large: the limit is 1024T",
				 text);
	if (ret < 0 || bytes < SMALLEST_LOG)
		return error_set(
			err, -EINVAL,
			"\"%s\" is not a size of 64K or more, such as 100M",
			text);
	*(u64 *)member = bytes;
	return 0;
}

int parse_ready_fd(void *member, const char *text, struct error *err)
{
	const char *end = text;
	int fd = take_number(&end), flags = fcntl(fd, F_GETFL);

	if (*end || flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return error_set(err, -EINVAL,
				 "\"%s\" is not a descriptor open for writing",
				 text);
	*(int *)member = fd;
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

struct syntax {
	struct option options[MAX_FLAGS + 1];
	char letters[2 * MAX_FLAGS + 3];
	const struct flag *flags[MAX_FLAGS];
	const struct flag_group *groups[MAX_FLAGS];
	int count;
};

static void add_group(struct syntax *syntax, const struct flag_group *group)
{
	for (const struct flag *flag = group->table;
	     flag->name && syntax->count < MAX_FLAGS; flag++) {
		char *end = strchr(syntax->letters, '\0');
		bool has_value = flag->parse != parse_switch;
		int at = syntax->count++;

		syntax->options[at] =
			(struct option){ flag->name, has_value, NULL,
					 flag->letter ?: FIRST_LONG + at };
		syntax->flags[at] = flag;
		syntax->groups[at] = group;
		end[0] = flag->letter;
		end[1] = flag->letter && has_value ? ':' : '\0';
	}
}

static int take_option(const struct syntax *syntax, int option,
		       const char *word, struct error *err)
{
	struct error cause;
	int at = 0;

	while (at < syntax->count && syntax->options[at].val != option)
		at++;
	if (option != ':' && at == syntax->count)
		return error_set(err, -EINVAL, "unknown option %s", word);
	if (at == syntax->count || (optarg && !*optarg))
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
	struct syntax syntax = { .letters = "+:" };
	const char *last_value = NULL;

	add_group(&syntax, &groups[0]);
	add_group(&syntax, &groups[1]);
	for (optind = 0;;) {
		const char *word = argv[MAX(optind, 1)];
		int option = getopt_long(argc, argv, syntax.letters,
					 syntax.options, NULL);

		if (option == -1)
			break;
		last_value = optarg;
		if (take_option(&syntax, option, word, err) < 0)
			return -EINVAL;
	}
	*dashes = !strcmp(argv[optind - 1], "--") &&
		  argv[optind - 1] != last_value;
	return optind;
}

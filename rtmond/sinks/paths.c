// SPDX-License-Identifier: MIT
#include "rtmond/sinks/paths.h"

#include <dirent.h>

#include "lib/base/flags.h"
#include "lib/base/sorted.h"

char *path_directory(const char *path)
{
	size_t size = path_file_name(path) - path;

	return must(size ? strndup(path, MAX(size - 1, 1)) : strdup("."));
}

char *path_of_descriptor(int fd)
{
	char *link = new_string("/proc/self/fd/%d", fd);
	char *path = realpath(link, NULL);

	free(link);
	return path;
}

/* Returns -1 unless @name is spelled just as rtmond would spell it. */
static int number_in(const char *name, const char *start, int digits,
		     const char *suffix)
{
	const char *rest;
	char *expected;
	int number;

	if (strncmp(name, start, strlen(start)) != 0)
		return -1;
	rest = name + strlen(start);
	number = flag_take_number(&rest);
	expected = new_string("%s%0*d%s", start, digits, number, suffix);
	if (strcmp(name, expected) != 0)
		number = -1;
	free(expected);
	return number;
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const unsigned int *)a, *(const unsigned int *)b);
}

struct path_numbers path_numbers_in_use(const char *prefix, int digits,
					const char *suffix)
{
	char *parent = path_directory(prefix);
	DIR *directory = opendir(parent);
	struct path_numbers numbers = {};
	struct dirent *entry;

	while (directory && (entry = readdir(directory))) {
		int number = number_in(entry->d_name, path_file_name(prefix),
				       digits, suffix);

		if (number >= 0)
			*array_push(&numbers.each) = number;
	}
	if (directory)
		closedir(directory);
	free(parent);
	array_sort(&numbers.each, compare_numbers);
	return numbers;
}

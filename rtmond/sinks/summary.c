// SPDX-License-Identifier: MIT
#include "rtmond/sinks/summary.h"

#include <dirent.h>

#include "lib/base/quote.h"
#include "rtmond/sinks/paths.h"

/* Appends @path, quoted for a shell, to @before and a space.  Frees @before. */
static char *add_word(char *before, const char *path, const char *wildcard)
{
	char *quoted = quote_shell_word(path);
	char *words = new_string("%s%s%s%s%s", before ?: "", before ? " " : "",
				 path[0] == '-' ? "./" : "", quoted, wildcard);

	free(quoted);
	free(before);
	return words;
}

/* How many files STEM-cpu*.rtm stands for. */
static size_t count_like_cpus(const char *stem)
{
	char *parent = path_directory(stem);
	char *start = new_string("%s-cpu", path_file_name(stem));
	DIR *directory = opendir(parent);
	struct dirent *entry;
	size_t count = 0;

	while (directory && (entry = readdir(directory)))
		count += !strncmp(entry->d_name, start, strlen(start)) &&
			 !strcmp(strrchr(entry->d_name, '.') ?: "", LOG_SUFFIX);
	if (directory)
		closedir(directory);
	free(start);
	free(parent);
	return count;
}

/*
 * Returns shell words that match the logs with no number, and no other file; or
 * NULL if there are none.
 */
static char *name_logs(const struct file_set *set)
{
	const struct destination *destination = &set->destination;
	char *words = NULL;

	if (destination->options.per_cpu &&
	    count_like_cpus(destination->stem) == set->paths.count)
		return add_word(NULL, destination->stem, "-cpu*" LOG_SUFFIX);
	array_for_each(path, &set->paths)
		words = add_word(words, *path, "");
	return words;
}

void summary_report(const struct file_set *set,
		    const struct recording_progress *progress)
{
	const struct destination *destination = &set->destination;
	char *numbered =
		add_word(NULL, destination->stem, "-[0-9]*" LOG_SUFFIX);
	char *logs = name_logs(set);
	char *both = new_string("%s and %s", numbered, logs ?: "");

	if (files_are_piped(&destination->options))
		report_summary(progress, "standard output");
	else if (set->numbered)
		report_summary(progress, logs ? both : numbered);
	else
		report_summary(progress, logs ?: destination->options.path);
	if (logs)
		report_line("view it with: rtview %s", logs);
	free(both);
	free(logs);
	free(numbered);
}

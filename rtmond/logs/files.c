// SPDX-License-Identifier: MIT
#include "rtmond/logs/files.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/cpulist.h"
#include "lib/base/io.h"
#include "lib/base/quote.h"
#include "lib/base/sorted.h"
#include "rtmond/logs/create.h"

#define SUFFIX ".rtm"
#define DEFAULT_KEEP 10
#define SLOTS (MAX_CPUS - LOG_NUMBERED)

struct numbers {
	ARRAY(unsigned int) each;
};

int file_options_check(const struct file_options *options, bool per_cpu,
		       bool numbered, struct error *err)
{
	if ((per_cpu || numbered) && files_are_piped(options))
		return error_set(
			err, -EINVAL,
			"--ring, rotation and --per-cpu make several logs, so cannot use standard output");
	if (options->keep && !numbered)
		return error_set(
			err, -EINVAL,
			"--keep needs --ring, --rotate-size or --rotate-time");
	if (options->hold && numbered)
		return error_set(err, -EINVAL,
				 "--hold contradicts --ring and rotation");
	return 0;
}

static struct files *files_of(struct outlet *outlet)
{
	return container_of(outlet, struct files, outlet);
}

static struct log_file *file_of(struct outlet *outlet, int which)
{
	return &files_of(outlet)->open[which - LOG_NUMBERED];
}

/* The path without its ".rtm", to free. */
static char *stem_of(const struct files *files)
{
	char *stem = must(strdup(files->options.path));
	char *dot = strrchr(stem, '.');

	if (dot && !strcmp(dot, SUFFIX))
		*dot = '\0';
	return stem;
}

static char *directory_of(const char *path)
{
	char *copy = must(strdup(path));
	char *directory = must(strdup(dirname(copy)));

	free(copy);
	return directory;
}

int files_check_directory(const struct files *files, struct error *err)
{
	char *directory = directory_of(files->options.path);
	int ret = 0;

	if (access(directory, R_OK | W_OK | X_OK) < 0)
		ret = error_set(err, -errno, "cannot make logs in %s: %m",
				directory);
	free(directory);
	return ret;
}

static char *numbered_path(const char *stem, unsigned int number)
{
	return new_string("%s-%04u" SUFFIX, stem, number);
}

/* 0 unless @name is just what numbered_path() gives for @base. */
static unsigned int number_in(const char *name, const char *base)
{
	const char *dash = strrchr(name, '-');
	unsigned int number = dash ? strtoul(dash + 1, NULL, 10) : 0;
	char *expected = numbered_path(base, number);

	if (strcmp(name, expected) != 0)
		number = 0;
	free(expected);
	return number;
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const unsigned int *)a, *(const unsigned int *)b);
}

static struct numbers numbers_in_use(const char *stem)
{
	const char *slash = strrchr(stem, '/');
	char *path = numbered_path(stem, 0), *parent = directory_of(path);
	DIR *directory = opendir(parent);
	struct numbers numbers = {};
	struct dirent *entry;

	while (directory && (entry = readdir(directory))) {
		unsigned int number =
			number_in(entry->d_name, slash ? slash + 1 : stem);

		if (number)
			*array_push(&numbers.each) = number;
	}
	if (directory)
		closedir(directory);
	free(parent);
	free(path);
	array_sort(&numbers.each, compare_numbers);
	return numbers;
}

/* Those of earlier runs count too, or a service that restarts would fill the disk. */
static char *make_room_for_next(const struct files *files, const char *stem)
{
	size_t keep = files->options.keep ?: DEFAULT_KEEP;
	struct numbers used = numbers_in_use(stem);
	size_t count = used.each.count;
	char *next =
		numbered_path(stem, count ? used.each.at[count - 1] + 1 : 1);

	for (size_t i = 0; i + keep <= count; i++) {
		char *old = numbered_path(stem, used.each.at[i]);

		if (unlink(old) < 0)
			report("cannot remove %s: %m", old);
		else
			report("removed %s, to keep only %zu (--keep)", old,
			       keep);
		free(old);
	}
	free(used.each.at);
	return next;
}

static char *path_for(const struct files *files, int which)
{
	char *stem, *path;

	if (which == LOG_WHOLE)
		return must(strdup(files->options.path));
	stem = stem_of(files);
	path = which == LOG_NUMBERED ?
		       make_room_for_next(files, stem) :
		       new_string("%s-cpu%d" SUFFIX, stem, which);
	free(stem);
	return path;
}

static int files_open(struct outlet *outlet, int which)
{
	struct log_file *file = file_of(outlet, which);
	struct files *files = files_of(outlet);
	char *path = path_for(files, which);
	int fd = create_log(path, &outlet->cause);

	if (fd < 0) {
		free(path);
		return fd;
	}
	*file = (struct log_file){ path, fd };
	files->per_cpu |= which >= 0;
	files->numbered |= which == LOG_NUMBERED;
	return 0;
}

static int failed(struct outlet *outlet, const struct log_file *file, int code)
{
	return error_set(&outlet->cause, code, "cannot write %s: %m; %s",
			 file->path,
			 outlet->bytes ? "what was written before can be read" :
					 "nothing was recorded");
}

static int files_write(struct outlet *outlet, int which,
		       const struct iovec parts[2])
{
	struct log_file *file = file_of(outlet, which);
	int ret;

	if (!files_of(outlet)->options.hold) {
		ret = write_both(file->fd, parts);
		return ret < 0 ? failed(outlet, file, ret) : 0;
	}
	for (int i = 0; i < 2; i++)
		array_append(&file->held, parts[i].iov_base, parts[i].iov_len);
	return 0;
}

static int files_close(struct outlet *outlet, int which)
{
	struct log_file *file = file_of(outlet, which);
	struct files *files = files_of(outlet);
	int ret = write_all(file->fd, file->held.at, file->held.count);

	files->viewable = which != LOG_NUMBERED && file->fd != STDOUT_FILENO &&
			  lseek(file->fd, 0, SEEK_CUR) > 0;
	/* A network file system reports a full disk only now. */
	if (close(file->fd) < 0 && !ret)
		ret = -errno;
	if (ret < 0 && !outlet->error)
		failed(outlet, file, ret);
	else if (!outlet->error && which == LOG_NUMBERED && !files->quiet)
		report("saved %s", file->path);
	free(file->path);
	free(file->held.at);
	*file = (struct log_file){};
	return ret;
}

void files_init(struct files *files, const struct file_options *options,
		bool quiet)
{
	static const struct outlet_ops ops = { files_open, files_write,
					       files_close };

	*files = (struct files){ .outlet.ops = &ops,
				 .options = *options,
				 .quiet = quiet,
				 .open = new_zeroed(struct log_file, SLOTS) };
}

/* As a shell should be given it. */
static char *pattern_of(const struct files *files, const char *middle)
{
	char *stem = middle ? stem_of(files) :
			      must(strdup(files->options.path));
	char *quoted = shell_quote(stem);
	char *pattern = new_string("%s%s%s%s", stem[0] == '-' ? "./" : "",
				   quoted, middle ?: "", middle ? SUFFIX : "");

	free(quoted);
	free(stem);
	return pattern;
}

void files_report(const struct files *files, const struct progress *progress)
{
	char *whole = pattern_of(files, files->per_cpu ? "-cpu*" : NULL);
	char *numbered = pattern_of(files, "-[0-9]*");
	char *both = new_string("%s and %s", numbered, whole);

	if (files_are_piped(&files->options))
		report_summary(progress, "standard output");
	else if (files->numbered)
		report_summary(progress, files->viewable ? both : numbered);
	else
		report_summary(progress, whole);
	if (files->viewable)
		report("view it with: rtview %s", whole);
	free(both);
	free(numbered);
	free(whole);
}

void files_free(struct files *files)
{
	for (int which = LOG_NUMBERED; which < MAX_CPUS; which++)
		if (files_is_open(files, which))
			files_close(&files->outlet, which);
	free(files->open);
}

// SPDX-License-Identifier: MIT
#include "viewer/input/parts.h"

#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/log/rewrite/copy.h"
#include "lib/log/rewrite/first_context.h"
#include "lib/model/model.h"
#include "viewer/input/folder.h"

/* What it takes to place one file in the run. */
struct run_file {
	struct input_log log;
	size_t number; /* its place among the names */
	size_t boot; /* in the order in which they were named */
	struct interval time; /* of CLOCK_MONOTONIC */
	cpu_set_t cpus;
	char *command; /* of its recorder */
	u64 size;
	bool is_excerpt; /* a snapshot or a cut */
};

struct planner {
	const struct input_options *options;
	ARRAY(struct run_file) files;
	ARRAY(struct log *) boots; /* the first log of each */
	struct input_parts *parts;
	const struct run_file *last; /* the first file of the last part */
	s64 zero_ns; /* CLOCK_MONOTONIC at the run's time 0, in the present boot */
};

/* The planner keeps @log if it is the first of its boot. */
static size_t find_boot(struct planner *planner, struct log *log)
{
	array_for_each(first, &planner->boots) {
		if (logs_are_of_one_boot(*first, log)) {
			log_close(log);
			return first - planner->boots.at;
		}
	}
	*array_push(&planner->boots) = log;
	return planner->boots.count - 1;
}

static int add_file(struct planner *planner, char *name, struct error *err)
{
	struct run_file file = { .number = planner->files.count };
	struct log_status status;
	struct log *log;
	int ret = input_prepare(&file.log, (char *[]){ name, NULL },
				planner->options, err);

	ret = ret ?: log_open(file.log.file, &log, err);
	if (ret) {
		input_name_in_error(&file.log, err);
		return ret;
	}
	status = log_status(log);
	file.time.from_ns = (s64)MIN(status.start_monotonic_ns, INT64_MAX / 2);
	file.time.to_ns = file.time.from_ns + status.end_ns;
	file.cpus = log_live_cpus(log);
	file.command = must(strdup(log_fact(log, "command") ?: ""));
	file.size = status.file_size;
	file.is_excerpt = log_fact(log, "trigger") ||
			  log_fact(log, FACT_CUT_FROM);
	file.boot = find_boot(planner, log);
	*array_push(&planner->files) = file;
	return 0;
}

/* Of two that begin together the longer comes first, and so the other is left out. */
static int by_time(const void *left, const void *right)
{
	const struct run_file *a = left, *b = right;

	return COMPARE(a->boot, b->boot)			 ?:
		       COMPARE(a->time.from_ns, b->time.from_ns) ?:
		       COMPARE(b->time.to_ns, a->time.to_ns)	 ?:
		       COMPARE(a->number, b->number);
}

/* Two such logs have the same events wherever they overlap. */
static bool record_the_same(const struct run_file *a, const struct run_file *b)
{
	return CPU_EQUAL(&a->cpus, &b->cpus) &&
	       (CPU_COUNT(&a->cpus) || !strcmp(a->command, b->command));
}

/*
 * A board with no clock and no entropy may give two boots one id and one time.  To take
 * their logs for the same events would drop cycles, so an overlap needs a further sign.
 */
static bool is_same_boot(const struct run_file *before,
			 const struct run_file *file, s64 before_end_ns)
{
	if (before->boot != file->boot)
		return false;
	return file->time.from_ns >= before_end_ns ||
	       !record_the_same(before, file) || before->is_excerpt ||
	       file->is_excerpt ||
	       (before->size == file->size &&
		!memcmp(&before->time, &file->time, sizeof(file->time)));
}

/* Returns how many files from @first on are one recording, and sets its end. */
static size_t count_joined(const struct planner *planner,
			   const struct run_file *first, s64 *end_ns)
{
	const struct run_file *end = planner->files.at + planner->files.count;
	const struct run_file *file = first + 1;

	*end_ns = first->time.to_ns;
	for (; file < end && file->boot == first->boot; file++) {
		if (file->time.from_ns > *end_ns ||
		    (file->time.from_ns < *end_ns &&
		     record_the_same(file - 1, file)))
			break;
		*end_ns = MAX(*end_ns, file->time.to_ns);
	}
	return file - first;
}

static int join(const struct run_file *files, size_t count,
		struct input_log *joined, struct error *err)
{
	struct input_log *logs = new_zeroed(struct input_log, count);
	int ret;

	for (size_t i = 0; i < count; i++)
		logs[i] = files[i].log;
	ret = input_join(joined, logs, count, err);
	free(logs);
	return ret;
}

/* Near its edges a log cuts cycles, so two that overlap divide that time in the middle. */
static void follow(struct input_part *part, struct input_part *before)
{
	s64 from_ns =
		MAX(part->start_ns, before->start_ns + before->owned.from_ns);
	s64 middle_ns = from_ns + (before->end_ns - from_ns) / 2;

	part->follows_gap = part->start_ns >= before->end_ns;
	if (part->follows_gap)
		return;
	before->owned.to_ns = middle_ns - before->start_ns;
	part->owned.from_ns = middle_ns - part->start_ns;
}

static int add_part(struct planner *planner, const struct run_file *files,
		    size_t count, s64 end_ns, struct error *err)
{
	struct input_parts *parts = planner->parts;
	struct input_part *before =
		parts->all.count ? &parts->all.at[parts->all.count - 1] : NULL;
	struct input_part part = { files->log, .owned.to_ns = END_OF_TIME };
	bool goes_on = before &&
		       is_same_boot(planner->last, files,
				    planner->zero_ns + before->end_ns);
	int ret;

	if (!goes_on)
		planner->zero_ns =
			files->time.from_ns - (before ? before->end_ns : 0);
	part.start_ns = files->time.from_ns - planner->zero_ns;
	part.end_ns = end_ns - planner->zero_ns;
	if (goes_on && part.end_ns <= before->end_ns &&
	    record_the_same(planner->last, files))
		return 0;
	if (goes_on && part.start_ns < before->end_ns &&
	    !record_the_same(planner->last, files))
		return error_set(
			err, -EINVAL,
			"%s and %s overlap in time, but do not record the same CPUs: give one of them",
			before->log.path, files->log.path);
	ret = count > 1 ? join(files, count, &part.log, err) : 0;
	if (ret < 0)
		return ret;
	if (goes_on)
		follow(&part, before);
	part.boot = before ? before->boot + !goes_on : 0;
	*array_push(&parts->all) = part;
	planner->last = files;
	return 0;
}

static int add_parts(struct planner *planner, struct error *err)
{
	int ret = 0;

	array_sort(&planner->files, by_time);
	for (size_t at = 0, count; !ret && at < planner->files.count;
	     at += count) {
		const struct run_file *first = &planner->files.at[at];
		s64 end_ns;

		count = count_joined(planner, first, &end_ns);
		ret = add_part(planner, first, count, end_ns, err);
	}
	return ret;
}

int input_parts_prepare(struct input_parts *parts, char *const *names,
			const struct input_options *options, struct error *err)
{
	struct planner planner = { options, .parts = parts };
	size_t count = 0;
	int ret = 0;

	*parts = (struct input_parts){};
	for (; !ret && names[count]; count++)
		ret = folder_list_logs(names[count], &parts->names, err);
	array_for_each(name, &parts->names)
		ret = ret ?: add_file(&planner, *name, err);
	array_for_each(log, &planner.boots)
		log_close(*log);
	ret = ret ?: add_parts(&planner, err);
	parts->is_one_folder = count == 1 && parts->names.count > 1;
	parts->path = input_path_of(names[0], count);
	array_for_each(file, &planner.files)
		free(file->command);
	free(planner.files.at);
	free(planner.boots.at);
	return ret;
}

void input_parts_free(struct input_parts *parts)
{
	array_for_each(name, &parts->names)
		free(*name);
	free(parts->names.at);
	free(parts->all.at);
	free(parts->path);
}

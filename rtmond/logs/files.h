/* SPDX-License-Identifier: MIT */
/* The outlet that is files: their names, their owner, and how many are kept. */
#ifndef RTMOND_LOGS_FILES_H
#define RTMOND_LOGS_FILES_H

#include "rtmond/logs/outlet.h"
#include "rtmond/report.h"

#define DEFAULT_LOG "rtmon.rtm"

struct file_options {
	const char *path; /* "-" is standard output */
	unsigned int keep; /* numbered logs; 0 for the default */
	u64 hold; /* bytes to hold in memory until the stop, or 0 */
};

struct log_file {
	char *path; /* NULL unless it is open */
	int fd;
	ARRAY(u8) held;
};

struct files {
	struct outlet outlet;
	struct file_options options;
	bool quiet;
	bool numbered; /* it has made such a log */
	bool viewable; /* the last that was closed is a file */
	bool per_cpu;
	struct log_file *open; /* by which, from LOG_NUMBERED */
};

static inline bool files_are_piped(const struct file_options *options)
{
	return !strcmp(options->path, "-");
}

int file_options_check(const struct file_options *options, bool per_cpu,
		       bool numbered, struct error *err);

void files_init(struct files *files, const struct file_options *options,
		bool quiet);

/* For logs that come later: finds now what would keep them from being made. */
int files_check_directory(const struct files *files, struct error *err);

static inline bool files_are_full(const struct files *files)
{
	return files->options.hold &&
	       files->outlet.bytes >= files->options.hold;
}

static inline void files_report_full(void)
{
	report("stopping, with as much held in memory as --hold allows");
}

static inline bool files_is_open(const struct files *files, int which)
{
	return files->open[which - LOG_NUMBERED].path;
}

/* Says where the logs went, and how to view them. */
void files_report(const struct files *files, const struct progress *progress);

/* Closes what is still open, so that it can be read as far as it goes. */
void files_free(struct files *files);

#endif

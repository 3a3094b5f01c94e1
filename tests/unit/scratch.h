/* SPDX-License-Identifier: MIT */
/* A file that lives in memory and goes with the test's process. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/log/reader.h"

struct scratch {
	int fd;
	char path[32];
};

static inline struct scratch scratch_new(void)
{
	struct scratch scratch = { memfd_create("scratch", MFD_CLOEXEC), "" };

	cr_assert(scratch.fd >= 0);
	snprintf(scratch.path, sizeof(scratch.path), "/proc/self/fd/%d",
		 scratch.fd);
	return scratch;
}

static inline struct log *scratch_open(const struct scratch *scratch)
{
	struct error err;
	struct log *log;

	if (log_open(scratch->path, &log, &err) < 0)
		cr_assert_fail("%s", err.text);
	return log;
}

/* Criterion sends a message for every assertion, even one that holds. */
#define check(condition, ...)                        \
	do {                                         \
		if (!(condition))                    \
			cr_assert_fail(__VA_ARGS__); \
	} while (0)

#endif

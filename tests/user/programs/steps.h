/* SPDX-License-Identifier: MIT */
/* A program that takes the steps on its command line, each NAME or NAME=NUMBER. */
#ifndef TESTS_USER_STEPS_H
#define TESTS_USER_STEPS_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/rtmon.h>
#include <unistd.h>

struct program_step {
	const char *name; /* NULL ends a list */
	void (*take)(long number);
};

extern const struct program_step process_steps[], sandbox_steps[],
	signal_steps[];

/* Logs event 1 with the thread's count of them, its tid, 0 and the count again. */
void log_sequence(long count);

/* From here, any system call but exit_group kills the process. */
void allow_only_exit(long unused);

#define require(condition) \
	((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))

#endif

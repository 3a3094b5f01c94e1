/* SPDX-License-Identifier: MIT */
/* The program that rtmond runs.  rtmond's exit statuses then follow env(1). */
#ifndef RTMOND_RECORDER_COMMAND_H
#define RTMOND_RECORDER_COMMAND_H

#include <sched.h>
#include <signal.h>

#include "lib/base/error.h"

enum { EXIT_RECORDER_FAILED = 125 };

struct child_command {
	char **argv;
	/* What rtmond was started with, and has since changed for itself. */
	cpu_set_t affinity;
	sigset_t signal_mask;
	int private_fd; /* to close, or -1 */
	bool stdout_is_log;

	pid_t pid; /* 0 unless it has been forked and not reaped */
	int gate;
	bool failed; /* it could not be run */
	bool signalled; /* it has been asked to end */
	int status;
};

/* Forks, so that there is a pid to target; the child waits for the release. */
int command_fork(struct child_command *command, const char *environment,
		 struct error *err);
/* Returns once the program runs, or cannot be run. */
int command_release(struct child_command *command, struct error *err);
/* Ends a child that was never released. */
void command_abandon(struct child_command *command);

/* Returns whether the command has exited, and if so sets its status. */
bool command_reap(struct child_command *command);

#endif

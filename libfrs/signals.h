/* SPDX-License-Identifier: MIT */
/* Sends a program's chosen signals, but never one that would kill it. */
#ifndef LIBFRS_SIGNALS_H
#define LIBFRS_SIGNALS_H

#include "libfrs/task.h"

#pragma GCC visibility push(hidden)

/* Sends @signal if the task catches it or waits for it, or if it is not fatal. */
void signal_if_safe(struct frs_task *task, int signal);

/* Tells the library @task's own @mask, before it blocks all of its signals. */
void signal_note_mask(struct frs_task *task, const sigset_t *mask);

#pragma GCC visibility pop

#endif

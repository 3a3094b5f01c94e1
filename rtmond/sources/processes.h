/* SPDX-License-Identifier: MIT */
/* Lists the machine's processes. */
#ifndef RTMOND_SOURCES_PROCESSES_H
#define RTMOND_SOURCES_PROCESSES_H

#include <sys/types.h>

typedef void process_fn(pid_t pid, void *arg);

void processes_for_each(process_fn *fn, void *arg);

/*
 * Has the list come from an open recording of the module's, or from /proc if
 * @device is -1.  To list /proc, the kernel passes over all the threads between two
 * processes without a reschedule: a millisecond for 4,000.
 */
void processes_use_module(int device);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * The sizes of an ftrace instance's buffers.  To resize one, the kernel waits for a
 * worker on its CPU, and no signal ends that wait.  Beside a real-time task that
 * never sleeps and is not throttled, the worker never runs.
 */
#ifndef RTMOND_SOURCES_TRACEFS_SIZE_H
#define RTMOND_SOURCES_TRACEFS_SIZE_H

#include "rtmond/sources/tracefs_instance.h"

/*
 * Gives each recorded CPU its buffer, but for those where a worker might not run.
 * They keep ftrace's own size, which instance->unsized then tells of.
 */
int instance_resize(struct instance *instance,
		    const struct recording_config *config, struct error *err);

/*
 * Returns a descriptor, or -1.  While it is open, resizing all the buffers fails at
 * once.  It is safe after a fork.
 */
int instance_forbid_resize(const struct instance *instance);

#endif

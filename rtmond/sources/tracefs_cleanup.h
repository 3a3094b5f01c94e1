/* SPDX-License-Identifier: MIT */
/*
 * Removes an ftrace instance, however rtmond ends.
 *
 * When the instance's free_buffer is closed for the last time, the kernel stops
 * tracing and shrinks the buffers.  That is a resize, which can hang, so it is only
 * the last resort: a second process shares the descriptor, outlives a kill -9 of
 * rtmond, and removes the instance with no resize.
 */
#ifndef RTMOND_SOURCES_TRACEFS_CLEANUP_H
#define RTMOND_SOURCES_TRACEFS_CLEANUP_H

#include "rtmond/sources/tracefs_instance.h"

/* Opens free_buffer and starts that process.  Returns 0 or a negative errno. */
int instance_cleanup_start(struct instance *instance);

/* Ends it, and removes the instance here and now. */
void instance_cleanup_now(struct instance *instance);

#endif

/* SPDX-License-Identifier: MIT */
/* The kinds of sink.  Each writes its logs to @output. */
#ifndef RTMOND_SINKS_SINKS_H
#define RTMOND_SINKS_SINKS_H

#include "rtmond/core/sink.h"
#include "rtmond/sinks/log_output.h"

/* Writes everything as it comes, to one log or to one for each CPU. */
struct sink *direct_sink_new(struct log_output *output);

/* Writes one log after another. */
struct sink *rotating_sink_new(struct log_output *output);

/*
 * Writes a log for each trigger, and one at the end.  If it cannot have its
 * memory, @output has the error.
 */
struct sink *flight_sink_new(struct log_output *output);
/* The memory that flight_sink_new() takes. */
u64 flight_memory(const struct flight_config *config);

#endif

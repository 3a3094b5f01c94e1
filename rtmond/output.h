/* SPDX-License-Identifier: MIT */
/* The log's file, and the provenance that opens it. */
#ifndef RTMOND_OUTPUT_H
#define RTMOND_OUTPUT_H

#include "rtmond/options.h"

/* Returns a descriptor.  An older file of that name becomes @path.old. */
int output_open(const char *path, struct error *err);

/* @missing is what the sources cannot record, or NULL. */
struct log_writer *output_begin(int fd, const struct options *options,
				const char *missing);

#endif

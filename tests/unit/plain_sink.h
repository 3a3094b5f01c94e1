/* SPDX-License-Identifier: MIT */
/* The real sink, for one log at a time, into a descriptor that stays open. */
#ifndef TESTS_PLAIN_SINK_H
#define TESTS_PLAIN_SINK_H

#include "lib/base/io.h"
#include "rtmond/core/config.h"
#include "rtmond/sinks/sinks.h"

static int plain_fd;

static inline int plain_nothing(struct log_output *output, int which)
{
	return 0;
}

static inline int plain_write(struct log_output *output, int which,
			      const struct iovec parts[2])
{
	return io_write_both(plain_fd, parts);
}

static inline struct log_output *plain_output(int fd)
{
	static const struct log_output_ops ops = { plain_nothing, plain_write,
						   plain_nothing };
	static const struct recording_config config;
	static struct log_output output = { &ops, .config = &config };

	plain_fd = fd;
	return &output;
}

static inline struct sink *plain_sink(int fd)
{
	return direct_sink_new(plain_output(fd));
}

#endif

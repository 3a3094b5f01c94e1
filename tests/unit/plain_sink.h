/* SPDX-License-Identifier: MIT */
/* The real sink, for one log at a time, into a descriptor that stays open. */
#ifndef TESTS_PLAIN_SINK_H
#define TESTS_PLAIN_SINK_H

#include "lib/base/io.h"
#include "rtmond/config.h"
#include "rtmond/sinks/sink.h"

static int plain_fd;

static inline int plain_nothing(struct outlet *outlet, int which)
{
	return 0;
}

static inline int plain_write(struct outlet *outlet, int which,
			      const struct iovec parts[2])
{
	return io_write_both(plain_fd, parts);
}

static inline struct outlet *plain_outlet(int fd)
{
	static const struct outlet_ops ops = { plain_nothing, plain_write,
					       plain_nothing };
	static const struct recording_config config;
	static struct outlet outlet = { &ops, .config = &config };

	plain_fd = fd;
	return &outlet;
}

static inline struct sink *plain_sink(int fd)
{
	return whole_sink_new(plain_outlet(fd));
}

#endif

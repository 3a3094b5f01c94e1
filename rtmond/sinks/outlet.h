/* SPDX-License-Identifier: MIT */
/* Where a recording's logs go: to files, or to a client of the service. */
#ifndef RTMOND_SINKS_OUTLET_H
#define RTMOND_SINKS_OUTLET_H

#include "lib/log/writer.h"

#define LOG_SUFFIX ".rtm"
#define LOG_DIGITS 4

struct outlet;
struct recording_config;

/* Which of a recording's logs: one of these, or a CPU's number. */
enum { LOG_WHOLE = -1, LOG_NUMBERED = -2 };

/* A failure is a negative errno, with its cause in the outlet. */
struct outlet_ops {
	/* No two logs that are open at once have the same @which. */
	int (*open)(struct outlet *outlet, int which);
	int (*write)(struct outlet *outlet, int which,
		     const struct iovec parts[2]);
	int (*close)(struct outlet *outlet, int which);

	/* The rest are optional.  The first says that no more comes for now. */
	void (*flush)(struct outlet *outlet);
	/* Whether a write would have to wait. */
	bool (*is_busy)(struct outlet *outlet);
	/* How many bytes of such a log there is a place for. */
	u64 (*space)(struct outlet *outlet, int which);
};

struct outlet {
	const struct outlet_ops *ops;
	u64 bytes;
	int error; /* the first; nothing is written after it */
	struct error cause;
	u64 waited_ns; /* for room, in all its writes */

	/* For each log's provenance */
	const struct recording_config *config;
	const char *command;
	const char *missing;
	char *series; /* what numbered logs' files are called; or NULL */
	unsigned int next_number;
};

static inline bool outlet_is_busy(struct outlet *outlet)
{
	return outlet->ops->is_busy && outlet->ops->is_busy(outlet);
}

static inline u64 outlet_space(struct outlet *outlet, int which)
{
	return outlet->ops->space ? outlet->ops->space(outlet, which) :
				    UINT64_MAX;
}

/* To free. */
static inline char *numbered_name(const char *series, unsigned int number)
{
	return new_string("%s-%0*u" LOG_SUFFIX, series, LOG_DIGITS, number);
}

/* A log that is being written. */
struct outgoing {
	struct outlet *outlet;
	int which;
	struct log_writer *writer;
};

/* @trigger is the value of that fact, or NULL.  @log must not move. */
void outgoing_begin(struct outgoing *log, struct outlet *outlet, int which,
		    const char *trigger);
void outgoing_end(struct outgoing *log);

#endif

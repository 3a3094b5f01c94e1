/* SPDX-License-Identifier: MIT */
/* Turns a record's clock into the log's time, by the SYNC records around it. */
#ifndef LOG_CLOCKS_H
#define LOG_CLOCKS_H

#include "lib/log/run.h"

#define SLOPE_SHIFT 48

/* Ten years either way, so that sums of times cannot overflow. */
#define TIME_LIMIT_NS (NSEC_PER_SEC * 3600 * 24 * 3653)

/* A stretch of a clock over which it maps to time by a straight line. */
struct clock_line {
	u64 clock; /* at its start */
	u64 length;
	s64 ns; /* at its start */
	u64 slope; /* nanoseconds for each tick, shifted left */
	u32 era; /* the first line since the counter last jumped */
};

struct clocks {
	ARRAY(struct clock_line) lines; /* of the counter, in file order */
	struct clock_line longest; /* has the most exact slope */
	struct rec_sync last;
	u64 start_monotonic;
	u64 start_realtime;
	bool started;
};

void clocks_add_sync(struct clocks *clocks, u64 start_monotonic,
		     const struct rec_sync *sync);

/*
 * A line that covers @clock.  @seen is lines.count at the record's place in the
 * file: a suspend can reset the counter, so its value alone is ambiguous.
 */
struct clock_line clocks_line(const struct clocks *clocks,
			      enum rtmon_clock kind, u32 seen, u64 clock);

/* The clocks at another moment, had none jumped.  An unknown one stays 0. */
struct rec_sync sync_moved(const struct rec_sync *sync, u64 monotonic);
/* Whether a suspend or a step of the time of day lies between the two. */
bool sync_jumps(const struct rec_sync *from, const struct rec_sync *to);

bool sync_follows_suspend(const struct rec_sync *from,
			  const struct rec_sync *to);
/* Whether the counter went back between the two, or ran far ahead. */
bool clocks_restart_between(const struct clocks *clocks,
			    const struct rec_sync *from,
			    const struct rec_sync *to);
/*
 * Whether the counter's jump between the two was so short that one value could lie
 * on either side of it.  The jump is then spread evenly, which keeps events in order.
 */
bool clocks_sides_overlap(const struct clocks *clocks,
			  const struct rec_sync *from,
			  const struct rec_sync *to);

static inline bool clock_line_covers(const struct clock_line *line, u64 clock)
{
	return clock - line->clock <= line->length;
}

static inline s64 clock_line_ns(const struct clock_line *line, u64 clock)
{
	return line->ns +
	       (s64)((unsigned __int128)(clock - line->clock) * line->slope >>
		     SLOPE_SHIFT);
}

static inline s64 clocks_ns(const struct clocks *clocks, enum rtmon_clock kind,
			    u32 seen, u64 clock)
{
	struct clock_line line = clocks_line(clocks, kind, seen, clock);

	return clock_line_ns(&line, clock);
}

#endif

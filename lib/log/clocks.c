// SPDX-License-Identifier: MIT
#include "lib/log/clocks.h"

/* BOOTTIME gaining this much on MONOTONIC is a suspend, not a slow reading. */
#define SUSPEND_NS (10 * NSEC_PER_MSEC)

/* Two syncs so far apart give the counter's rate within a percent. */
#define RATE_BASIS_NS NSEC_PER_MSEC

#define UNIT_SLOPE (1ULL << SLOPE_SHIFT)

static s64 bounded(__int128 ns)
{
	return (s64)MAX(-TIME_LIMIT_NS, MIN(ns, TIME_LIMIT_NS));
}

static s64 since_start(const struct clocks *clocks, u64 monotonic)
{
	return bounded((s64)(monotonic - clocks->start_monotonic));
}

static u64 scaled_ratio(u64 a, u64 b)
{
	return MIN(((unsigned __int128)a << SLOPE_SHIFT) / b, INT64_MAX);
}

static void add_line(struct clocks *clocks, struct clock_line line, bool jumped)
{
	size_t count = clocks->lines.count;

	line.era = jumped || !count ? count : clocks->lines.at[count - 1].era;
	*array_push(&clocks->lines) = line;
}

/*
 * Over a suspend the counter runs on, stops or is reset, while MONOTONIC stops.
 * Events before it lie on a line from @from, and those after on a line to @to.
 */
static void add_suspend(struct clocks *clocks, struct clock_line line,
			const struct rec_sync *to, u64 ns)
{
	if (!clocks->longest.slope)
		return;
	line.slope = clocks->longest.slope;
	line.length = scaled_ratio(ns, line.slope);
	add_line(clocks, line, false);
	line.clock = to->counter - line.length;
	add_line(clocks, line, true);
}

/* A kernel that times its sleep by an RTC's whole seconds can miss a short one. */
static bool counter_ran_on(const struct clocks *clocks, u64 ticks, s64 ns)
{
	unsigned __int128 slope = clocks->longest.slope;

	return clocks->longest.length * slope >> SLOPE_SHIFT >= RATE_BASIS_NS &&
	       ticks * slope >> SLOPE_SHIFT > ns + ns / 4 + SUSPEND_NS;
}

bool sync_follows_suspend(const struct rec_sync *from,
			  const struct rec_sync *to)
{
	return (s64)(to->boottime - from->boottime -
		     (to->monotonic - from->monotonic)) > SUSPEND_NS;
}

bool clocks_restart_between(const struct clocks *clocks,
			    const struct rec_sync *from,
			    const struct rec_sync *to)
{
	return to->counter < from->counter ||
	       counter_ran_on(clocks, to->counter - from->counter,
			      since_start(clocks, to->monotonic) -
				      since_start(clocks, from->monotonic));
}

bool clocks_sides_overlap(const struct clocks *clocks,
			  const struct rec_sync *from,
			  const struct rec_sync *to)
{
	u64 slope = clocks->longest.slope;

	return slope && to->counter >= from->counter &&
	       (to->counter - from->counter) / 2 <
		       scaled_ratio(to->monotonic - from->monotonic, slope);
}

static void add_interval(struct clocks *clocks, const struct rec_sync *from,
			 const struct rec_sync *to)
{
	struct clock_line line = { .clock = from->counter,
				   .length = to->counter - from->counter,
				   .ns = since_start(clocks, from->monotonic) };
	s64 ns = since_start(clocks, to->monotonic) - line.ns;
	bool jumped = sync_follows_suspend(from, to) ||
		      clocks_restart_between(clocks, from, to);

	if (ns <= 0 || !line.length)
		return;
	if (jumped && !clocks_sides_overlap(clocks, from, to)) {
		add_suspend(clocks, line, to, ns);
		return;
	}
	line.slope = scaled_ratio(ns, line.length);
	add_line(clocks, line, false);
	if (!jumped && line.length > clocks->longest.length)
		clocks->longest = line;
}

void clocks_add_sync(struct clocks *clocks, u64 start_monotonic,
		     const struct rec_sync *sync)
{
	if (clocks->started) {
		add_interval(clocks, &clocks->last, sync);
	} else {
		clocks->start_monotonic = start_monotonic;
		clocks->start_realtime =
			sync->realtime - (sync->monotonic - start_monotonic);
	}
	clocks->started = true;
	clocks->last = *sync;
}

struct rec_sync sync_moved(const struct rec_sync *sync, u64 monotonic)
{
	u64 by = monotonic - sync->monotonic;

	return (struct rec_sync){
		.monotonic = monotonic,
		.boottime = sync->boottime + by,
		.realtime = sync->realtime ? sync->realtime + by : 0,
	};
}

static bool are_apart(u64 a, u64 b)
{
	return MIN(a - b, b - a) > SUSPEND_NS;
}

bool sync_jumps(const struct rec_sync *from, const struct rec_sync *to)
{
	struct rec_sync expected = sync_moved(from, to->monotonic);

	return are_apart(expected.boottime, to->boottime) ||
	       are_apart(expected.realtime, to->realtime);
}

/* The latest of the first @count lines that covers @clock. */
static const struct clock_line *find_line(const struct clock_line *lines,
					  size_t count, u64 clock)
{
	for (; count; count = lines[count - 1].era) {
		size_t low = lines[count - 1].era, high = count;
		u64 base = lines[low].clock;

		while (high - low > 1) {
			size_t middle = (low + high) / 2;

			if (lines[middle].clock - base <= clock - base)
				low = middle;
			else
				high = middle;
		}
		if (clock_line_covers(&lines[low], clock))
			return &lines[low];
	}
	return NULL;
}

/* A line of no length, for a time that no pair of syncs encloses. */
static struct clock_line extrapolate(const struct clocks *clocks, u32 seen,
				     u64 clock)
{
	struct clock_line point = { .clock = clock };
	const struct clock_line *near;

	if (!clocks->lines.count)
		return point;
	near = &clocks->lines.at[seen ? seen - 1 : 0];
	point.ns = bounded(near->ns + ((__int128)(s64)(clock - near->clock) *
					       near->slope >>
				       SLOPE_SHIFT));
	return point;
}

struct clock_line clocks_line(const struct clocks *clocks,
			      enum rtmon_clock kind, u32 seen, u64 clock)
{
	const struct clock_line *line;

	if (kind != RTMON_CLOCK_COUNTER)
		return (struct clock_line){ .clock = clock,
					    .length = TIME_LIMIT_NS,
					    .ns = since_start(clocks, clock),
					    .slope = UNIT_SLOPE };

	line = find_line(clocks->lines.at, seen, clock);
	/* The sync before the record may be the one that was damaged. */
	if (!line && seen < clocks->lines.count)
		line = find_line(clocks->lines.at, seen + 1, clock);
	return line ? *line : extrapolate(clocks, seen, clock);
}

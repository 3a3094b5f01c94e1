// SPDX-License-Identifier: MIT
#include "rtmond/core/clock_watch.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "lib/log/clocks.h"
#include "rtmond/core/machine.h"
#include "rtmond/core/recording.h"
#include "rtmond/core/report.h"

/* Syncs come in bursts, and the clocksource is read once for each. */
#define LOOK_PERIOD_NS (10 * NSEC_PER_MSEC)
/* The kernel's watchdog checks one CPU's counter every half second. */
#define WATCHDOG_DELAY_NS NSEC_PER_SEC
#define RATE_PERIOD_NS (100 * NSEC_PER_MSEC)
/* A reading of the clocks that took longer than this was interrupted. */
#define READING_NS (10 * NSEC_PER_USEC)
/* A smaller change of rate, over a flush's period, is within the tolerance. */
#define NOTABLE_SLEW 100e-6
/*
 * An error is gross beyond this share of an interval, plus a millisecond.  No
 * slew and no error in reading a sync comes to so much.
 */
#define GROSS_SHARE 0.25

static void write_record(struct recording *recording,
			 struct run_builder *builder, u32 pid)
{
	struct origin origin = { ORIGIN_DAEMON, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 pid, pid };
	struct run run = run_built(builder);

	recording_write(recording, &origin, &run);
	run_free(builder);
}

/* Logs begin and end at syncs, so the note goes just before the last one. */
static void write_anomaly(struct recording *recording, struct anomaly anomaly)
{
	struct run_builder builder = {};

	anomaly_to_note(&anomaly, run_add(&builder, EV_CLOCK_ANOMALY,
					  recording->watch.last.monotonic - 1));
	write_record(recording, &builder, NO_TID);
}

static void write_span(struct recording *recording, u8 cause, u64 from,
		       s64 size_ns)
{
	write_anomaly(recording,
		      (struct anomaly){ (s64)from,
					(s64)recording->watch.last.monotonic,
					size_ns, 1, NO_TID, NO_CPU, cause });
}

static void write_clocksource(struct recording *recording)
{
	const struct clock_watch *watch = &recording->watch;
	struct run_builder builder = {};

	run_add_tail(&builder, EV_CLOCKSOURCE, watch->last.monotonic - 1,
		     watch->clocksource, strlen(watch->clocksource));
	write_record(recording, &builder, getpid());
	recording->own_events++;
}

/* Programs can change their clock in mid-recording, and the module cannot. */
static void leave_counter(struct recording *recording)
{
	struct clock_watch *watch = &recording->watch;
	bool can_follow = recording->config->kernel != SOURCE_MODULE;

	report_line(
		"the kernel has left the cycle counter for %s, so times %s",
		watch->clocksource,
		can_follow ?
			"of the last second are marked as doubtful" :
			"are marked as doubtful from here on: restart the recording");
	write_span(recording, ANOMALY_ABANDONED,
		   watch->looked_at - MIN(WATCHDOG_DELAY_NS, watch->looked_at),
		   UNKNOWN_ERROR);
	watch->doubted_until = UINT64_MAX;
	if (!can_follow)
		return;
	recording->clock = RTMON_CLOCK_MONOTONIC;
	watch->doubted_until = watch->last.monotonic + RATE_PERIOD_NS;
}

static void take_clocksource(struct recording *recording, const char *name)
{
	struct clock_watch *watch = &recording->watch;
	bool was_counter =
		!strcmp(watch->clocksource, RTMON_COUNTER_CLOCKSOURCE);

	snprintf(watch->clocksource, sizeof(watch->clocksource), "%s", name);
	write_clocksource(recording);
	if (recording->clock != RTMON_CLOCK_COUNTER)
		return;
	if (was_counter)
		leave_counter(recording);
	else if (!strcmp(name, RTMON_COUNTER_CLOCKSOURCE))
		watch->doubted_until = 0;
}

static void look_at_clocksource(struct recording *recording)
{
	struct clock_watch *watch = &recording->watch;
	char *name = machine_clocksource();

	if (*name && strcmp(name, watch->clocksource) != 0)
		take_clocksource(recording, name);
	watch->looked_at = watch->last.monotonic;
	free(name);
}

static s64 raw_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Gives CLOCK_MONOTONIC less CLOCK_MONOTONIC_RAW, from the quickest of some tries. */
static s64 read_slew_ns(void)
{
	s64 quickest_ns = INT64_MAX, slew_ns = 0;

	for (int try = 0; try < 3 && quickest_ns > READING_NS; try++) {
		s64 before = raw_ns();
		s64 now = (s64)clock_now(RTMON_CLOCK_MONOTONIC);
		s64 width_ns = raw_ns() - before;

		if (width_ns > quickest_ns)
			continue;
		quickest_ns = width_ns;
		slew_ns = now - before - width_ns / 2;
	}
	return slew_ns;
}

static bool is_gross(double error_ns, double of_ns)
{
	return error_ns > of_ns * GROSS_SHARE + NSEC_PER_MSEC;
}

/* Gives 0 if the counter has not run steadily from @from to @to. */
static double rate_between(const struct rec_sync *from,
			   const struct rec_sync *to, double known_ns_per_tick)
{
	double ns = (double)(to->monotonic - from->monotonic);
	double ticks = (double)(s64)(to->counter - from->counter);

	if (sync_follows_suspend(from, to) || ticks <= 0 ||
	    (known_ns_per_tick &&
	     is_gross(fabs(ticks * known_ns_per_tick - ns), ns)))
		return 0;
	return ns / ticks;
}

/* By the syncs alone, a reader could not tell a brief slew from a jump. */
static void measure_rates(struct recording *recording)
{
	struct clock_watch *watch = &recording->watch;
	double ns = (double)(watch->last.monotonic - watch->base.monotonic);
	s64 slew_ns = read_slew_ns();
	double slew = (double)(slew_ns - watch->base_slew_ns) / ns;

	if (watch->has_slew && fabs(slew - watch->slew) > NOTABLE_SLEW)
		write_span(recording, ANOMALY_SLEW, watch->base.monotonic,
			   (s64)(fabs(slew - watch->slew) * ns));
	watch->ns_per_tick =
		rate_between(&watch->base, &watch->last, watch->ns_per_tick);
	watch->slew = slew;
	watch->has_slew = true;
	watch->base_slew_ns = slew_ns;
	watch->base = watch->last;
}

static void begin(struct recording *recording)
{
	struct clock_watch *watch = &recording->watch;
	char *name = machine_clocksource();

	/*
	 * The clocksource may have changed since the recording's clock was
	 * chosen.
	 */
	snprintf(watch->clocksource, sizeof(watch->clocksource), "%s",
		 recording->clock == RTMON_CLOCK_COUNTER ?
			 RTMON_COUNTER_CLOCKSOURCE :
			 name);
	watch->looked_at = watch->last.monotonic;
	watch->base = watch->last;
	watch->base_slew_ns = read_slew_ns();
	free(name);
}

void clock_watch_sync(struct recording *recording, const struct rec_sync *sync)
{
	struct clock_watch *watch = &recording->watch;
	u64 from = watch->last.monotonic;

	if (!rate_between(&watch->last, sync, watch->ns_per_tick))
		watch->ns_per_tick = 0;
	watch->last = *sync;
	if (!from) {
		begin(recording);
		return;
	}
	/* Each log of a series must have the doubt, wherever it begins. */
	if (from < watch->doubted_until)
		write_span(recording, ANOMALY_ABANDONED, from, UNKNOWN_ERROR);
	if (watch->steps.count) {
		watch->steps.to_ns = (s64)sync->monotonic;
		write_anomaly(recording, watch->steps);
		watch->steps.count = 0;
	}
	if (sync->monotonic >= watch->looked_at + LOOK_PERIOD_NS)
		look_at_clocksource(recording);
	if (sync->monotonic >= watch->base.monotonic + RATE_PERIOD_NS)
		measure_rates(recording);
}

/*
 * Logs an offset in a CPU's counter.  A reader finds one by itself, but only in
 * the events that it gets, and a snapshot or a rotated log leaves out those
 * whose times are far from its own.
 */
void clock_watch_run(struct recording *recording, const struct origin *origin,
		     const struct run *run)
{
	const struct clock_watch *watch = &recording->watch;
	double window_ns = (double)(watch->last.monotonic - recording->horizon);
	double age_ns = (double)(s64)(watch->last.counter - run->last) *
			watch->ns_per_tick;
	double error_ns = MAX(-age_ns, age_ns - window_ns);

	if (record_id(run->records) == EV_DROPPED ||
	    !is_gross(error_ns, age_ns < 0 ? 0 : window_ns))
		return;
	write_anomaly(recording,
		      (struct anomaly){ (s64)recording->horizon,
					(s64)watch->last.monotonic,
					(s64)MIN(error_ns, TIME_LIMIT_NS), 1,
					NO_TID, (s16)origin->cpu,
					ANOMALY_OFFSET });
}

void clock_watch_step_back(struct recording *recording, u32 pid,
			   enum rtmon_clock clock, u64 ticks)
{
	struct clock_watch *watch = &recording->watch;
	struct anomaly *steps = &watch->steps;
	double ns = (double)ticks;

	if (!steps->count) {
		struct rec_sync now = clock_read_all();

		*steps = (struct anomaly){ .from_ns = (s64)recording->horizon,
					   .pid = pid,
					   .cpu = NO_CPU,
					   .cause = ANOMALY_STEP_BACK };
		watch->steps_ns_per_tick = rate_between(&watch->base, &now, 0);
	}
	if (clock == RTMON_CLOCK_COUNTER)
		ns *= watch->steps_ns_per_tick;
	if (ns < NSEC_PER_USEC)
		return;
	steps->count++;
	steps->size_ns = MAX(steps->size_ns, (s64)MIN(ns, TIME_LIMIT_NS));
	if (steps->pid != pid)
		steps->pid = NO_TID;
}

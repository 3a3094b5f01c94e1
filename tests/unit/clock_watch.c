// SPDX-License-Identifier: MIT
/* What rtmond puts in the log of a counter that is wrong. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "rtmond/core/recording.h"

static struct recording recording;
static ARRAY(struct rec_clock_anomaly) notes;
static double ticks_per_ns;

static void take_sync(struct sink *sink, const struct rec_sync *sync)
{
}

static void take_run(struct sink *sink, const struct origin *origin,
		     const struct run *run)
{
	const struct rec_clock_anomaly *note = run->records;

	if (record_id(note) == EV_CLOCK_ANOMALY && note->cause != ANOMALY_SLEW)
		*array_push(&notes) = *note;
}

static void begin(void)
{
	static const struct sink_ops ops = { take_sync, take_run };
	static struct recording_config config;
	static struct sink sink = { &ops };

	recording = (struct recording){ &config, clock_choose() };
	recording_begin(&recording, &sink);
	usleep(110000);
	recording_sync(&recording);
	ticks_per_ns = 1 / recording.watch.ns_per_tick;
}

static void end(void)
{
	free(notes.at);
}

TestSuite(clock_watch, .init = begin, .fini = end);

static void write_event(int cpu, s64 offset_ns)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_COUNTER, cpu, NO_TID,
				 0 };
	struct run_builder builder = {};
	struct run run;

	run_add(&builder, EV_IDLE_EXIT,
		clock_now(RTMON_CLOCK_COUNTER) +
			(s64)((double)offset_ns * ticks_per_ns));
	run = run_built(&builder);
	recording_write(&recording, &origin, &run);
	run_free(&builder);
}

Test(clock_watch, a_cpu_that_is_far_out_is_noted)
{
	write_event(0, 0);
	write_event(1, 1000 * NSEC_PER_SEC);
	write_event(2, -1000 * NSEC_PER_SEC);
	cr_assert_eq(notes.count, 2);
	for (int i = 0; i < 2; i++) {
		cr_assert_eq(notes.at[i].cause, ANOMALY_OFFSET);
		cr_assert_eq(notes.at[i].target_cpu, i + 1);
		cr_assert_gt(notes.at[i].size_ns, 500 * NSEC_PER_SEC);
	}
}

Test(clock_watch, a_programs_steps_back_are_counted)
{
	clock_watch_step_back(&recording, 7, RTMON_CLOCK_MONOTONIC, 3000);
	clock_watch_step_back(&recording, 7, RTMON_CLOCK_MONOTONIC, 900000);
	recording_sync(&recording);
	recording_sync(&recording);
	cr_assert_eq(notes.count, 1);
	cr_assert_eq(notes.at->cause, ANOMALY_STEP_BACK);
	cr_assert_eq(notes.at->count, 2);
	cr_assert_eq(notes.at->size_ns, 900000);
	cr_assert_eq(notes.at->process, 7);
}

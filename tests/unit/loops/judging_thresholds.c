// SPDX-License-Identifier: MIT
/* What each number for judging cycles is there for, on both of its sides. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <math.h>

#include "tests/unit/loops/machine.h"

TestSuite(judging_thresholds, .init = machine_init, .fini = machine_fini);

/* The twentieth of thirty equal cycles takes @excess_ns longer. */
static void ask_about_excess(s64 wakeup_ns, s64 work_ns, s64 excess_ns)
{
	machine_boot("");
	machine.wakeup_ns = wakeup_ns;
	for (int i = 1; i <= 30; i++)
		machine_cycle(i * MS, work_ns + (i == 20) * excess_ns);
	machine_ask("");
}

Test(judging_thresholds, noise_is_a_few_wakeups)
{
	ask_about_excess(2 * US, 50 * US, 12 * US);
	expect_healthy();
	ask_about_excess(2 * US, 50 * US, 45 * US);
	expect_late_at(20 * MS);
}

Test(judging_thresholds, slow_wakeups_do_not_hide_a_tenth_of_the_period)
{
	ask_about_excess(20 * US, 50 * US, 30 * US);
	expect_healthy();
	ask_about_excess(20 * US, 50 * US, 100 * US);
	expect_late_at(20 * MS);
}

Test(judging_thresholds, long_work_may_vary_by_a_few_percent)
{
	ask_about_excess(2 * US, 700 * US, 30 * US);
	expect_healthy();
	ask_about_excess(2 * US, 700 * US, 100 * US);
	expect_late_at(20 * MS);
}

/* One cycle in @every takes 300 us, and the others 100. */
static void ask_about_long_cycles(int cycles, int every)
{
	machine_boot("");
	for (int i = 1; i <= cycles; i++)
		machine_cycle(i * MS,
			      i % every == every / 2 ? 300 * US : 100 * US);
	machine_ask("");
}

Test(judging_thresholds, every_tenth_cycle_is_design_and_every_fortieth_is_not)
{
	ask_about_long_cycles(100, 10);
	expect_healthy();
	ask_about_long_cycles(320, 40);
	expect_late_at(20 * MS);
}

Test(judging_thresholds, three_long_cycles_are_no_design_even_in_a_short_log)
{
	ask_about_long_cycles(30, 10);
	expect_late_at(5 * MS);
}

/* Each further 20 us of work is half as frequent.  Cycle 128 is the longest. */
static void ask_about_jitter(s64 longest_ns)
{
	machine_boot("");
	for (int i = 1; i <= 256; i++) {
		int longer = (i + 128) * 97 % 256;
		s64 jitter_ns = llround(20 * US * log2(256.0 / (longer + 1)));

		machine_cycle(i * MS,
			      longer ? 100 * US + jitter_ns : longest_ns);
	}
	machine_ask("");
}

/* Such jitter reaches 360 us in one of 30 logs, and 430 us in one of 360. */
Test(judging_thresholds, the_tail_of_the_jitter_is_healthy_and_no_more)
{
	ask_about_jitter(360 * US);
	expect_healthy();
	ask_about_jitter(430 * US);
	expect_late_at(128 * MS);
}

/* A normal thread with no loop waits behind a real-time one. */
static void ask_about_wait_for_cpu(s64 wait_ns)
{
	machine_boot("");
	machine_wake_by(NORMAL, DISK, 9500 * US);
	machine_run(NORMAL, 498 * US);
	machine_wake(HOG);
	machine_run(HOG, wait_ns);
	machine_switch("sleeping", NORMAL, 100 * US);
	machine_sleep(NULL);
	machine_ask("--thread normal");
}

Test(judging_thresholds, a_normal_thread_starves_only_after_many_time_slices)
{
	ask_about_wait_for_cpu(300 * MS);
	expect_late_at(10 * MS);
	expect_that(machine_says("culprit", "hog"));
	ask_about_wait_for_cpu(30 * MS);
	expect_that(machine_says("remark", "no cycles"));
}

/* The clock is seen to step back by 100 us, in a cycle that seems to take @ns. */
static void ask_about_doubted_cycle(s64 ns)
{
	machine_boot("");
	machine_cycles(1, 19, 100 * US);
	machine_cycle(20 * MS, ns);
	script_add(
		scene.script,
		"21ms daemon clock_anomaly cause=step_back from_ns=20.5ms to_ns=20.6ms size_ns=100us count=1");
	machine_cycles(21 + ns / MS, 30 + ns / MS, 100 * US);
	machine_ask("");
}

Test(judging_thresholds, a_step_of_the_clock_explains_a_tick_and_not_many)
{
	cr_redirect_stderr();
	ask_about_doubted_cycle(4 * MS);
	expect_that(ANSWER("unusual") == JSON_NULL);
	ask_about_doubted_cycle(30 * MS);
	expect_late_at(20 * MS);
}

// SPDX-License-Identifier: MIT
/*
 * What each number for finding cycles is there for, on both of its sides.  These tests
 * name no threshold, so that `make test-thresholds` can change it under them.
 */
#include "tests/unit/loops/machine.h"

TestSuite(finding_thresholds, .init = machine_init, .fini = machine_fini);

Test(finding_thresholds, three_wakeups_are_a_loop_and_one_is_not)
{
	machine_boot("");
	machine_cycles(1, 3, 100 * US);
	machine_ask("--thread victim");
	expect_that(machine_says("threads", "\"cycles\":3,"));

	machine_boot("");
	machine_cycles(1, 2, 100 * US);
	machine_wake_by(RIVAL, CARD, 0);
	machine_run(RIVAL, 100 * US);
	machine_sleep(POLL);
	machine_ask("--thread rival");
	expect_that(machine_says("remark", "no cycles"));
}

static void device_cycle(s64 release_ns, s64 work_ns)
{
	machine_wake_by(VICTIM, CARD, release_ns);
	machine_run(VICTIM, work_ns);
	machine_sleep(POLL);
}

/* The victim has just started a cycle, in which it waits @count times for a device. */
static void transfer(int count, s64 wait_ns)
{
	for (int i = 0; i < count; i++) {
		machine_run(VICTIM, 10 * US);
		machine_sleep(IOCTL);
		machine_wake_by(VICTIM, DISK, machine.ns + wait_ns);
	}
	machine_run(VICTIM, 10 * US);
}

Test(finding_thresholds, a_dozen_waits_in_each_cycle_are_not_the_loop)
{
	machine_boot("");
	for (int i = 1; i <= 12; i++) {
		machine_wake_by(VICTIM, CARD, i * MS);
		transfer(12, i == 9 ? 30 * US : 10 * US);
		machine_sleep(POLL);
	}
	machine_ask("");
	expect_late_at(9 * MS);
	expect_that(RANKED("cycles") == 12);
}

Test(finding_thresholds, a_change_of_loop_is_followed)
{
	machine_boot("");
	machine_cycles(1, 79, 100 * US);
	machine_wake_by(VICTIM, LOCAL_TIMER, 80 * MS);
	machine_run(VICTIM, 100 * US);
	machine_sleep(POLL);
	for (int i = 81; i <= 160; i++)
		device_cycle(i * MS, i == 140 ? 400 * US : 200 * US);
	machine_ask("");
	expect_late_at(140 * MS);
	expect_that(RANKED("worst_ns") == 402 * US);
	expect_that(machine_says("notes", "another loop"));
}

static void ask_about_last_run(s64 ns)
{
	machine_boot("");
	machine_cycles(1, 40, 100 * US);
	machine_wake_by(VICTIM, LOCAL_TIMER, 41 * MS);
	machine_run(VICTIM, ns);
	machine_switch("dead", IDLE, 0);
	machine_ask("");
}

Test(finding_thresholds, a_very_long_last_run_may_be_a_loop_that_fell_behind)
{
	ask_about_last_run(20 * MS);
	expect_healthy();
	ask_about_last_run(100 * MS);
	expect_that(ANSWER("unusual") == JSON_NULL);
}

Test(finding_thresholds, a_timer_outranks_a_longer_wait_but_a_nap_does_not)
{
	machine_boot("");
	for (int i = 1; i <= 20; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		transfer(1, 700 * US);
		machine_sleep(SLEEP_UNTIL);
	}
	machine_ask("");
	expect_that(RANKED("median_ns") == 724 * US);

	machine_boot("");
	for (int i = 1; i <= 20; i++) {
		machine_wake_by(VICTIM, CARD, i * MS);
		machine_run(VICTIM, 10 * US);
		machine_sleep(SLEEP_FOR);
		machine_wake_by(VICTIM, LOCAL_TIMER, machine.ns + 50 * US);
		machine_run(VICTIM, 10 * US);
		machine_sleep(POLL);
	}
	machine_ask("");
	expect_that(RANKED("median_ns") == 74 * US);
}

Test(finding_thresholds, a_few_even_gaps_are_a_period_and_uneven_ones_are_none)
{
	s64 release_ns = 0;

	machine_boot("");
	machine_cycles(1, 8, 100 * US);
	machine_cycle(9 * MS, 2500 * US);
	machine_cycles(12, 16, 100 * US);
	machine_ask("");
	expect_that(RANKED("skipped") == 2);

	machine_boot("");
	for (int i = 1; i <= 20; i++) {
		release_ns += 300 * US << i % 4;
		device_cycle(release_ns, 100 * US);
	}
	machine_ask("");
	expect_healthy();
	expect_that(!machine_says("notes", "between releases"));
}

/*
 * A 1 kHz loop sleeps for @sleep_ns of each period, and takes three short interrupts.
 * Once, one of them takes 35 us, which is little for a cycle but much for a gap.
 */
static void ask_about_busy_loop(s64 sleep_ns)
{
	machine_boot("");
	for (int i = 1; i <= 40; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		machine_run(VICTIM, 0);
		for (int j = 1; j <= 3; j++) {
			machine.ns = i * MS + j * 200 * US;
			machine_interrupt(CARD,
					  i == 30 && j == 2 ? 35 * US : US);
		}
		machine.ns = (i + 1) * MS - sleep_ns;
		machine_sleep(SLEEP_UNTIL);
	}
	machine_ask("");
}

Test(finding_thresholds,
     a_thread_that_hardly_sleeps_polls_and_a_busy_one_does_not)
{
	ask_about_busy_loop(20 * US);
	expect_late_at(30400 * US);
	ask_about_busy_loop(200 * US);
	expect_healthy();
	expect_that(RANKED("cycles") == 40);
}

static void ask_about_late_device(s64 delay_ns)
{
	machine_boot("");
	for (int i = 1; i <= 20; i++)
		device_cycle(i * MS + (i == 12) * delay_ns, 100 * US);
	machine_ask("");
}

Test(finding_thresholds,
     a_release_far_off_its_period_is_noted_and_jitter_is_not)
{
	ask_about_late_device(600 * US);
	expect_that(machine_says("notes", "went 1.60 ms between releases"));
	ask_about_late_device(100 * US);
	expect_that(!machine_says("notes", "between releases"));
}

/* The victim runs in cycles of 1 ms, first @count as a normal thread, of which one is late. */
static void ask_about_rise_after(int count)
{
	u8 prio;

	machine_boot("");
	prio = machine.prios[VICTIM];
	machine.prios[VICTIM] = machine.prios[NORMAL];
	machine_cycles(1, 4, 100 * US);
	machine_cycle(5 * MS, 900 * US);
	machine_cycles(6, count, 100 * US);
	machine.prios[VICTIM] = prio;
	machine_cycles(count + 1, count + 30, 100 * US);
	machine_ask("");
}

Test(finding_thresholds, ten_cycles_may_be_start_up_and_forty_are_not)
{
	ask_about_rise_after(10);
	expect_healthy();
	expect_that(machine_says("verdict", "after its start-up"));
	ask_about_rise_after(40);
	expect_late_at(5 * MS);
}

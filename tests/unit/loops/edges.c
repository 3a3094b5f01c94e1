// SPDX-License-Identifier: MIT
/* A log may begin in the middle of a delay. */
#include "tests/unit/loops/machine.h"

TestSuite(loop_edges, .init = machine_init, .fini = machine_fini);

static void run_feeder(s64 release_ns, bool wakes, s64 victim_ns)
{
	machine_wake_by(FEEDER, LOCAL_TIMER, release_ns);
	machine_run(FEEDER, 50 * US);
	if (wakes)
		machine_wake(VICTIM);
	machine_record("wait " SLEEP_UNTIL);
	machine_switch("sleeping", VICTIM, victim_ns);
}

static void ask_about_pipeline(int first)
{
	for (int i = first; i <= 40; i++) {
		run_feeder(i * MS, true, 100 * US);
		machine_sleep(POLL);
	}
	machine_ask("--thread victim --deadline 500us");
}

/* The victim serves two releases in one run, so its own wake-ups keep their period. */
Test(loop_edges, a_last_stage_shares_the_doubt_about_its_first_stages_sleep)
{
	machine_boot_snapshot(IDLE);
	run_feeder(2950 * US, true, 10 * US);
	run_feeder(3 * MS, false, 190 * US);
	machine_sleep(POLL);
	ask_about_pipeline(4);
	expect_that(ANSWER("unusual") == JSON_NULL && ANSWER("from_ns") == 0);
}

Test(loop_edges, a_first_sleep_that_ends_on_the_period_is_no_doubt)
{
	machine_boot_snapshot(IDLE);
	ask_about_pipeline(1);
	expect_healthy();
	expect_that(RANKED("missed") == 0 && RANKED("unknown") == 0);
}

/* The first sleep is inside a cycle that was due at the log's start. */
Test(loop_edges, a_first_sleep_a_little_off_an_exact_schedule_is_a_doubt)
{
	machine_boot_snapshot(IDLE);
	machine_cycle(150 * US, 100 * US);
	for (int i = 1; i <= 40; i++)
		machine_cycle(4 * MS * i, 100 * US);
	machine_ask("--deadline 200us");
	expect_that(ANSWER("unusual") == JSON_NULL && ANSWER("from_ns") == 0);
}

/* A normal thread has the CPU for the first 3 ms. */
static void ask_about_first_turn(bool shows_wakeup)
{
	machine_boot_snapshot(IDLE);
	machine_run(NORMAL, 3 * MS);
	if (shows_wakeup)
		machine_wake_by(VICTIM, LOCAL_TIMER, 3 * MS);
	machine_switch("sleeping", VICTIM, 100 * US);
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(4, 40, 100 * US);
	machine_ask("--thread victim --deadline 500us");
}

Test(loop_edges, a_thread_with_no_wakeup_has_been_ready_since_the_log_began)
{
	ask_about_first_turn(false);
	expect_late_at(0);
	expect_that(ANSWER("to_ns") == 3100 * US && RANKED("missed") == 1);
	ask_about_first_turn(true);
	expect_healthy();
}

/* The victim is running where the log begins, and only a switch shows its priority. */
static void ask_about_first_run(u8 first_prio)
{
	u8 prio;

	machine_boot_snapshot(VICTIM);
	prio = machine.prios[VICTIM];
	machine.prios[VICTIM] = first_prio;
	machine.ns = 100 * US;
	machine_preempt(HOG, 10 * US);
	machine.prios[VICTIM] = prio;
	machine.ns = 1800 * US;
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(2, 40, 100 * US);
	machine_ask("--thread victim");
}

Test(loop_edges, a_first_run_that_began_at_a_normal_priority_is_start_up)
{
	ask_about_first_run(121);
	expect_healthy();
	ask_about_first_run(50);
	expect_late_at(0);
}

/* The victim begins in the log.  Its first sleep is short, and the loop goes on at @next_ms. */
static void ask_about_first_sleep(s64 delay_ns, s64 work_ns, int next_ms)
{
	machine_boot("");
	machine_wake_by(VICTIM, CARD, 10 * US);
	machine_run(VICTIM, 100 * US);
	machine_record("exec old_tid=%d", VICTIM);
	machine.ns += 400 * US;
	machine_sleep(SLEEP_UNTIL);
	machine_wake_by(VICTIM, LOCAL_TIMER, MS);
	if (delay_ns) {
		machine_wake(HOG);
		machine_run(HOG, delay_ns);
	}
	machine_switch(delay_ns ? "sleeping" : "runnable", VICTIM, work_ns);
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(next_ms, 60, 100 * US);
	machine_ask("--thread victim --deadline 500us");
}

Test(loop_edges, a_first_cycle_that_starts_late_and_skips_ahead_counts)
{
	ask_about_first_sleep(1200 * US, 100 * US, 3);
	expect_late_at(MS);
	ask_about_first_sleep(0, 1300 * US, 3);
	expect_healthy();
}

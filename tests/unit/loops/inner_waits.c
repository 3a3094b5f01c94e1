// SPDX-License-Identifier: MIT
/* A wait inside a cycle may look much like the one that ends it. */
#include <stdio.h>

#include "tests/unit/loops/machine.h"

TestSuite(inner_waits, .init = machine_init, .fini = machine_fini);

static void run_at(s64 ns, s64 work_ns, const char *call)
{
	machine_wake_by(VICTIM, LOCAL_TIMER, ns);
	machine_run(VICTIM, work_ns);
	machine_sleep(call);
}

/* Cycle 30 sleeps for @nap_ns, and has @after_ns of its 100 us of work left then. */
static void ask_about_nap(bool has_schedule, s64 nap_ns, s64 after_ns)
{
	machine_boot("");
	for (int i = 1; i <= 80; i++) {
		run_at(has_schedule ? i * MS : machine.ns + 898 * US,
		       100 * US - (i == 30) * after_ns, SLEEP_FOR);
		if (i == 30)
			run_at(machine.ns + nap_ns, after_ns, SLEEP_FOR);
	}
	machine_ask("--deadline 200us");
	expect_that(RANKED("cycles") == 80 && RANKED("missed") == 1);
	expect_that(RANKED("worst_ns") == 104 * US + nap_ns);
	expect_cause("timer");
}

Test(inner_waits, a_sleep_in_the_loops_own_call_is_inside_its_cycle)
{
	ask_about_nap(true, 500 * US, 50 * US);
	ask_about_nap(true, 200 * US, 2 * US);
	ask_about_nap(false, 300 * US, 50 * US);
	ask_about_nap(false, 2500 * US, 2 * US);
}

Test(inner_waits, a_new_phase_or_period_is_no_sleep_inside_a_cycle)
{
	machine_boot("");
	for (int i = 1; i <= 80; i++)
		run_at(i * MS + (i > 30) * 400 * US, 100 * US, SLEEP_FOR);
	for (int i = 1; i <= 40; i++)
		run_at(81 * MS + i * 1700 * US, 100 * US, SLEEP_FOR);
	machine_ask("");
	expect_healthy();
	expect_that(RANKED("cycles") == 120);
}

/* A fieldbus master sends, sleeps until the frame is back, and then works. */
Test(inner_waits, the_shorter_of_two_sleeps_in_each_cycle_is_inside_it)
{
	machine_boot("");
	for (int i = 1; i <= 80; i++) {
		run_at(i * MS, 20 * US, SLEEP_UNTIL);
		run_at(i * MS + 80 * US, 100 * US, SLEEP_UNTIL);
	}
	machine_ask("--deadline 150us");
	expect_that(RANKED("cycles") == 80 && RANKED("missed") == 80);
	expect_that(RANKED("median_ns") == 182 * US);
}

Test(inner_waits, many_retries_in_one_cycle_are_no_new_loop)
{
	machine_boot("");
	machine_cycles(1, 79, 100 * US);
	run_at(80 * MS, 50 * US, SLEEP_FOR);
	for (int retry = 1; retry < 100; retry++)
		run_at(machine.ns + 20 * US, 3 * US, SLEEP_FOR);
	run_at(machine.ns + 20 * US, 50 * US, SLEEP_UNTIL);
	machine_cycles(83, 120, 100 * US);
	machine_ask("");
	expect_late_at(80 * MS);
	expect_that(RANKED("worst_ns") == 2599 * US);
}

static void post(enum thread_id source, s64 ns, s64 work_ns, s64 victims_ns,
		 const char *call)
{
	machine_wake_by(source, LOCAL_TIMER, ns);
	machine_run(source, work_ns);
	machine_wake(VICTIM);
	machine_record("wait " SLEEP_UNTIL);
	machine_switch("sleeping", VICTIM, victims_ns);
	machine_sleep(call);
}

Test(inner_waits, a_cycle_with_two_inputs_runs_from_the_first)
{
	machine_boot("");
	for (int i = 1; i <= 80; i++) {
		post(FEEDER, i * MS, 10 * US, 3 * US, FUTEX_AT("128"));
		post(RIVAL, i * MS + 600 * US, i == 40 ? 210 * US : 10 * US,
		     100 * US, FUTEX_AT("64"));
	}
	machine_ask("--thread victim");
	expect_late_at(40 * MS);
	expect_that(RANKED("worst_ns") == 912 * US);
}

/* A barrier's futex counts its rounds, and so once holds a contended mutex's value. */
Test(inner_waits, a_barrier_is_no_lock)
{
	machine_boot("");
	for (int i = 1; i <= 40; i++) {
		char call[64];

		snprintf(call, sizeof(call), "nr=202 args=64,128,%d", i - 1);
		post(FEEDER, i * MS, i == 20 ? 300 * US : 10 * US, 100 * US,
		     call);
	}
	machine_ask("--thread victim");
	expect_late_at(20 * MS);
	expect_that(RANKED("cycles") == 40);
	expect_cause("waiting");
}

/* Of most calls the module records two arguments, and a futex's value is the third. */
Test(inner_waits, a_plain_wait_with_no_value_is_taken_for_a_mutex)
{
	machine_boot("");
	machine_cycles(1, 19, 100 * US);
	run_at(20 * MS, 50 * US, "nr=202 args=64,128");
	post(FEEDER, machine.ns, 300 * US, 50 * US, SLEEP_UNTIL);
	machine_cycles(21, 40, 100 * US);
	machine_ask("--thread victim");
	expect_cause("lock");
}

Test(inner_waits, a_wait_on_yet_another_futex_ends_the_last_cycle)
{
	machine_boot("");
	for (int i = 1; i <= 40; i++) {
		char call[64];

		snprintf(call, sizeof(call), FUTEX_AT("%d"), 64 * i);
		post(FEEDER, i * MS, 10 * US, 100 * US, call);
	}
	machine.ns += 800 * US;
	machine_ask("--thread victim");
	expect_healthy();
}

/* The feeder ends its loop, sleeps once more, and then tells the victim to stop. */
Test(inner_waits, a_request_to_stop_is_no_late_cycle)
{
	machine_boot("");
	for (int i = 1; i < 40; i++)
		post(FEEDER, i * MS, 10 * US, 100 * US, FUTEX_AT("64"));
	machine_wake_by(FEEDER, LOCAL_TIMER, 40 * MS);
	machine_run(FEEDER, 10 * US);
	machine_preempt(RIVAL, 10 * US);
	machine_sleep(SLEEP_FOR);
	machine_wake_by(FEEDER, LOCAL_TIMER, 45 * MS);
	machine_run(FEEDER, 10 * US);
	machine_wake(VICTIM);
	machine_switch("dead", VICTIM, 10 * US);
	machine_switch("dead", IDLE, 0);
	machine_ask("--thread victim");
	expect_healthy();
}

struct naps {
	int cycles, first, every, count;
	s64 ns;
};

/* A card releases the victim, which naps in some of its cycles. */
static void ask_about_naps(struct naps naps, bool is_steady)
{
	int next = naps.first, left = naps.count;
	s64 ns = 0;

	machine_boot("");
	for (int i = 1; i <= naps.cycles; i++) {
		while (ns <= machine.ns)
			ns += 250 * US + !is_steady * (i * 37 % 101) * US;
		machine_wake_by(VICTIM, CARD, ns);
		machine_run(VICTIM, 20 * US);
		if (i == next && left--) {
			machine_sleep(SLEEP_FOR);
			machine_wake_by(VICTIM, LOCAL_TIMER,
					machine.ns + naps.ns);
			machine_run(VICTIM, 20 * US);
			next += naps.every;
		}
		machine_sleep(POLL);
	}
	machine_ask("--deadline 1ms");
	expect_that(RANKED("cycles") == naps.cycles);
	expect_that(RANKED("missed") == naps.count);
	expect_cause("timer");
}

Test(inner_waits, a_few_long_naps_are_no_loop_wherever_they_come)
{
	static const struct naps cases[] = {
		{ 40, 10, 5, 2, 4 * MS },  { 56, 25, 20, 2, 1400 * US },
		{ 400, 10, 5, 4, 4 * MS }, { 400, 390, 5, 2, 4 * MS },
		{ 400, 5, 4, 8, 4 * MS },  { 2000, 1940, 5, 10, 4 * MS },
		{ 400, 37, 3, 9, 4 * MS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ask_about_naps(cases[i], true);
		ask_about_naps(cases[i], false);
	}
}

Test(inner_waits, a_spell_of_naps_does_not_replace_a_steady_loop)
{
	ask_about_naps((struct naps){ 8000, 7000, 5, 70, 4 * MS }, true);
}

/* Each cycle makes @transfers on a bus, and the tenth cycle's last one is slow. */
static void ask_about_transfers(int at_start, int transfers, int cycles)
{
	machine_boot("");
	for (int left = at_start; left; left--) {
		machine_wake_by(VICTIM, CARD, machine.ns + 50 * US);
		machine_run(VICTIM, 5 * US);
		machine_sleep(left > 1 ? IOCTL : SLEEP_FOR);
	}
	for (int i = 1; i <= cycles; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, machine.ns + 4 * MS);
		for (int left = transfers; left; left--) {
			machine_run(VICTIM, 5 * US);
			machine_sleep(IOCTL);
			machine_wake_by(VICTIM, CARD,
					machine.ns + 50 * US +
						(i == 10 && left == 1) * MS);
		}
		machine_run(VICTIM, 5 * US);
		machine_sleep(SLEEP_FOR);
	}
	machine_ask("");
	expect_that(ANSWER("unusual") == JSON_TRUE);
	expect_that(RANKED("cycles") == cycles);
}

Test(inner_waits, a_loop_that_sleeps_after_many_transfers_is_still_found)
{
	ask_about_transfers(0, 20, 12);
	ask_about_transfers(0, 100, 12);
	ask_about_transfers(0, 100, 100);
}

Test(inner_waits, so_is_one_that_made_many_transfers_at_its_start)
{
	ask_about_transfers(40, 2, 30);
	ask_about_transfers(40, 2, 200);
}

// SPDX-License-Identifier: MIT
/* Which thread, and which of its cycles, `why` explains first. */
#include "tests/unit/loops/machine.h"

TestSuite(loop_choice, .init = machine_init, .fini = machine_fini);

/* The hog's cycle before 20 ms runs on until @until_ns, while @thread is ready. */
static void run_beside_hog(enum thread_id thread, s64 until_ns)
{
	const char *call = thread == NORMAL ? NULL : SLEEP_UNTIL;

	for (int i = 1; i <= 40; i = (int)(machine.ns / MS) + 1) {
		machine_wake_by(HOG, LOCAL_TIMER, i * MS - 100 * US);
		machine_run(HOG, 50 * US);
		if (i == 20) {
			machine_wake_by(thread, LOCAL_TIMER, i * MS);
			machine.ns = until_ns;
			machine_sleep(SLEEP_UNTIL);
		} else {
			machine_sleep(SLEEP_UNTIL);
			machine_wake_by(thread, LOCAL_TIMER, i * MS);
		}
		machine_run(thread, 100 * US);
		machine_sleep(call);
	}
}

static void expect_first(enum thread_id thread, s64 release_ns)
{
	expect_late_at(release_ns);
	expect_that(RANKED("tid") == thread);
	expect_that(machine_says("culprit", "hog"));
}

/* The hog's own cycle is late by more than its victim's. */
Test(loop_choice, the_victim_comes_before_a_periodic_culprit)
{
	machine_boot("");
	run_beside_hog(VICTIM, 20300 * US);
	machine_ask("");
	expect_first(VICTIM, 20 * MS);
}

Test(loop_choice, a_normal_loop_comes_first_if_it_is_starved_for_a_period)
{
	machine_boot("");
	run_beside_hog(NORMAL, 23300 * US);
	machine_ask("");
	expect_first(NORMAL, 20 * MS);

	machine_boot("");
	run_beside_hog(NORMAL, 20300 * US);
	machine_ask("");
	expect_that(RANKED("tid") == HOG);
}

Test(loop_choice, a_starved_thread_without_a_loop_comes_before_a_healthy_loop)
{
	machine_boot("");
	machine.prios[VICTIM] = 5;
	machine_wake_by(NORMAL, DISK, 100 * US);
	machine_run(NORMAL, 398 * US);
	machine_wake(HOG);
	machine_run(HOG, 0);
	for (int i = 1; i <= 40; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * 4 * MS);
		machine_run(VICTIM, 100 * US);
		machine_record("wait " SLEEP_UNTIL);
		machine_switch("sleeping", HOG, 100 * US);
	}
	machine_switch("sleeping", NORMAL, 100 * US);
	machine_ask("");
	expect_first(NORMAL, 500 * US);
}

/* As in cyclictest, a main thread of the same name wakes to print, and is later. */
Test(loop_choice, the_real_time_namesake_is_preferred)
{
	machine_boot("");
	script_add(scene.script,
		   "0 note task tid=%d pid=14 state=sleeping comm=victim",
		   NORMAL);
	for (int i = 1; i <= 40; i++) {
		machine_cycle(i * MS, i == 20 ? 200 * US : 100 * US);
		machine_wake_by(NORMAL, LOCAL_TIMER, i * MS + 300 * US);
		machine_run(NORMAL, i == 30 ? 600 * US : 100 * US);
		machine_sleep(NULL);
	}
	machine_ask("--thread victim");
	expect_late_at(20 * MS);
	expect_that(RANKED("tid") == VICTIM);
	machine_ask("--thread vic*");
	expect_late_at(20 * MS);
	expect_that(machine_says("threads", "\"tid\":14,"));
	machine_ask("--thread *");
	expect_late_at(20 * MS);
}

Test(loop_choice, a_snapshot_begins_at_its_trigger_and_not_at_a_worse_cycle)
{
	machine_boot("fact trigger 1000030300000");
	machine_cycles(1, 9, 100 * US);
	machine_cycle(10 * MS, 800 * US);
	machine_cycles(11, 29, 100 * US);
	machine_cycle(30 * MS, 280 * US);
	script_add(
		scene.script,
		"30.3ms user10.10 trigger cause=latency target=10 limit_ns=200us");
	machine_cycles(31, 40, 100 * US);
	machine_ask("");
	expect_late_at(30 * MS);
	expect_that(machine_says("remark", "the snapshot was taken for"));
	machine_ask("--worst 1");
	expect_late_at(10 * MS);
}

/* The first answer's JSON, and that of the next nine. */
static char *first_ten_answers(const char *options)
{
	const char *json, *end;

	machine_ask(options);
	json = machine.reply.json;
	end = ask_member(json, "next_worst") + 1;
	for (int i = 0; i < 9; i++)
		end = ask_next_item(end);
	end -= end[-1] == ',';
	return new_string("%.*s", (int)(end - json), json);
}

static void delay_victim(int kind, s64 ns)
{
	if (kind == 0) {
		machine_preempt(HOG, ns);
	} else if (kind == 1) {
		machine_interrupt(CARD, ns);
	} else if (kind == 2) {
		machine_sleep(IOCTL);
		machine_wake_by(VICTIM, DISK, machine.ns + ns);
		machine_run(VICTIM, 0);
	}
}

/* Many cycles are attributed during the pass, and a few by a replay of each. */
Test(loop_choice, the_worst_fifty_begin_with_the_worst_ten)
{
	char *replayed, *streamed;

	machine_boot("");
	for (int i = 1; i <= 120; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		machine_run(VICTIM, 100 * US);
		delay_victim(i % 7, (100 + i * 37 % 120) * US);
		machine.ns += 10 * US;
		machine_sleep(SLEEP_UNTIL);
	}
	replayed = first_ten_answers("--thread victim --worst 10");
	cr_expect_eq(machine.reply.answers.count, 10);
	streamed = first_ten_answers("--thread victim --worst 50");
	cr_expect_eq(machine.reply.answers.count, 50);
	cr_expect_str_eq(streamed, replayed);
	free(replayed);
	free(streamed);
}

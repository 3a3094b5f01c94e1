// SPDX-License-Identifier: MIT
/* Other things than its release may end a loop's wait: commands, timeouts, signals. */
#include "tests/unit/loops/machine.h"

TestSuite(event_loops, .init = machine_init, .fini = machine_fini);

/* A normal thread wakes at @ns, and sends a command that takes @work_ns to serve. */
static void send_command(s64 ns, s64 work_ns)
{
	machine_wake_by(NORMAL, LOCAL_TIMER, ns);
	machine_run(NORMAL, 200 * US);
	machine_wake(VICTIM);
	machine_run(VICTIM, work_ns);
	machine_record("wait " POLL);
	machine_switch("sleeping", NORMAL, 5 * US);
	machine_sleep(NULL);
}

static void timer_cycle(int number, s64 work_ns)
{
	machine_wake_by(VICTIM, LOCAL_TIMER, number * MS);
	machine_run(VICTIM, work_ns);
	machine_sleep(POLL);
}

/* The command of cycle 50 comes 400 us before the next timer, and takes @ns. */
static void ask_about_commands(s64 ns, const char *options)
{
	machine_boot("");
	for (int i = 1; i <= 100; i++) {
		bool has_passed = i == 51 && ns > 400 * US;

		if (!has_passed)
			timer_cycle(i, 100 * US);
		if (i == 50)
			send_command(i * MS + 396 * US,
				     ns + (ns > 400 * US) * 100 * US);
		else if (i % 7 == 3 || i % 11 == 5)
			send_command(i * MS + 200 * US + i * US, 20 * US);
	}
	machine_ask(options);
}

Test(event_loops, commands_are_no_cycles_of_the_timer)
{
	ask_about_commands(20 * US, "--deadline 150us");
	expect_healthy();
	expect_that(RANKED("cycles") == 100 && RANKED("missed") == 0);
	expect_that(RANKED("worst_ns") == 102 * US);
	expect_that(machine_says("notes", "Other events ended the same wait"));
}

Test(event_loops, a_long_command_makes_the_timers_cycle_late)
{
	ask_about_commands(700 * US, "--deadline 300us");
	expect_late_at(51 * MS);
	expect_that(RANKED("cycles") == 100 && RANKED("worst_ns") == 398 * US);
}

Test(event_loops, empty_timeouts_do_not_hide_a_late_message)
{
	machine_boot("");
	timer_cycle(0, 5 * US);
	for (int i = 1; i <= 100; i++) {
		machine_wake_by(VICTIM, CARD, i * MS);
		machine_run(VICTIM, i == 70 ? 250 * US : 100 * US);
		machine_sleep(POLL);
		machine_wake_by(VICTIM, LOCAL_TIMER, machine.ns + 600 * US);
		machine_run(VICTIM, 5 * US);
		machine_sleep(POLL);
	}
	machine_ask("");
	expect_late_at(70 * MS);
	expect_that(RANKED("cycles") == 100 && RANKED("median_ns") == 102 * US);
}

/* The victim is asleep, and runs a handler for @ns. */
static void handle_signal(s64 ns)
{
	machine_wake_by(HOG, DISK, machine.ns + 300 * US);
	machine_run(HOG, 0);
	machine_wake(VICTIM);
	machine_record("sigsend sig=10 target=%d", VICTIM);
	machine_switch("sleeping", VICTIM, 0);
	machine_record("sigrecv sig=10 action=handler");
	machine.ns += ns;
	machine_record("sigreturn");
}

/* After its handler the loop does its work, or else only waits again. */
static void ask_about_handler(s64 work_ns)
{
	machine_boot("");
	for (int i = 1; i <= 40; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, machine.ns + 900 * US);
		machine_run(VICTIM, 100 * US + i % 3 * 4 * US);
		machine_sleep(POLL);
		if (i != 20)
			continue;
		handle_signal(1500 * US);
		machine.ns += work_ns;
		machine_sleep(POLL);
	}
	machine_ask("--thread victim");
	expect_that(ANSWER("unusual") == JSON_TRUE);
	expect_that(machine_says("verdict", "its handler for SIGUSR1"));
}

Test(event_loops, a_long_handler_in_a_timeout_makes_a_cycle_late)
{
	ask_about_handler(100 * US);
	expect_that(RANKED("cycles") == 41 && RANKED("worst_ns") == 1600 * US);
	ask_about_handler(2 * US);
	expect_that(RANKED("cycles") == 40);
}

Test(event_loops, a_handler_makes_a_loop_late_that_skips_ahead)
{
	machine_boot("");
	machine_cycles(1, 20, 100 * US);
	handle_signal(2000 * US);
	machine.ns += 100 * US;
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(23, 40, 100 * US);
	machine_ask("--thread victim --deadline 1ms");
	expect_late_at(21 * MS);
	expect_cause("signal");
}

/* The victim has run for @ns when it needs a kernel lock that the normal thread holds. */
static s64 latency_with_lock_after(s64 ns)
{
	machine_boot("");
	machine_cycles(1, 19, 100 * US);
	machine_wake_by(NORMAL, DISK, 19900 * US);
	machine_run(NORMAL, 0);
	machine_wake_by(VICTIM, LOCAL_TIMER, 20 * MS);
	machine_run(VICTIM, ns);
	machine_record("boost target=%d donor=%d old_prio=121 new_prio=50",
		       NORMAL, VICTIM);
	machine_switch("blocked", NORMAL, 200 * US);
	machine_wake(VICTIM);
	machine_switch("sleeping", VICTIM, 100 * US);
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(21, 40, 100 * US);
	machine_ask("--thread victim --latency");
	return RANKED("worst_ns");
}

Test(event_loops, a_kernel_lock_on_the_way_out_of_the_wait_is_latency)
{
	expect_that(latency_with_lock_after(2 * US) == 204 * US);
	expect_that(latency_with_lock_after(30 * US) == 2 * US);
}

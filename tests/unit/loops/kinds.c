// SPDX-License-Identifier: MIT
/* Each kind of loop has its true count of cycles, and its late one is found. */
#include "tests/unit/loops/machine.h"

TestSuite(loop_kinds, .init = machine_init, .fini = machine_fini);

/* The cycle at 20 ms works for 200 us longer than the others. */
static s64 work_of(int cycle)
{
	return cycle == 20 ? 300 * US : 100 * US;
}

static void expect_cycles(int count, s64 worst_at_ns, s64 worst_ns)
{
	expect_late_at(worst_at_ns);
	expect_that(RANKED("tid") == VICTIM);
	expect_that(RANKED("cycles") == count);
	expect_that(RANKED("worst_ns") == worst_ns);
}

Test(loop_kinds, timeouts_of_futexes_whose_address_changes)
{
	machine_boot("");
	for (int i = 1; i <= 80; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		machine_run(VICTIM, work_of(i));
		machine_record("wait " FUTEX_AT("%d"), 64 * i);
		machine_sleep(NULL);
	}
	machine_ask("");
	expect_cycles(80, 20 * MS, 302 * US);
}

/* GStreamer lets a futex time out 500 us early, and sleeps for the rest. */
Test(loop_kinds, a_timeout_and_the_sleep_after_it_are_one_wait)
{
	machine_boot("");
	machine_wake_by(VICTIM, LOCAL_TIMER, 500 * US);
	for (int i = 1; i <= 80; i++) {
		machine_run(VICTIM, 3 * US);
		machine_sleep(SLEEP_UNTIL);
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		machine_run(VICTIM, work_of(i));
		machine_record("wait " FUTEX_AT("%d"), 64 * i);
		machine_sleep(NULL);
		if (i < 80)
			machine_wake_by(VICTIM, LOCAL_TIMER, i * MS + 500 * US);
	}
	machine_ask("");
	expect_cycles(80, 20 * MS, 302 * US);
}

/* The feeder works for @ns, and then hands an item to the victim, which outranks it. */
static void feed(s64 ns, s64 work_ns)
{
	machine.ns += ns;
	machine_wake(VICTIM);
	machine_run(VICTIM, work_ns);
	machine_record("wait " FUTEX_AT("64"));
	machine_switch("sleeping", FEEDER, 0);
}

static void ask_about_batches(int items)
{
	machine_boot("");
	machine.prios[FEEDER] = 60;
	for (int i = 1; i <= 40; i++) {
		machine_wake_by(FEEDER, LOCAL_TIMER, i * MS);
		machine_run(FEEDER, 0);
		for (int item = 1; item <= items; item++)
			feed(50 * US, item == 1 ? work_of(i) : 100 * US);
		machine_sleep(SLEEP_UNTIL);
	}
	machine_ask("--thread victim");
}

Test(loop_kinds, a_producer_is_followed_unless_it_wakes_many_times_a_run)
{
	ask_about_batches(1);
	expect_cycles(40, 20 * MS, 352 * US);
	ask_about_batches(4);
	expect_cycles(160, 20052 * US, 300 * US);
}

Test(loop_kinds, a_producer_that_runs_freely_is_not_followed)
{
	machine_boot("");
	machine.prios[FEEDER] = machine.prios[NORMAL];
	machine_wake_by(FEEDER, DISK, 100 * US);
	machine_run(FEEDER, 0);
	for (int i = 1; i <= 40; i++)
		feed(i * MS - machine.ns, work_of(i));
	machine_ask("");
	expect_cycles(40, 20 * MS, 300 * US);
}

Test(loop_kinds, what_comes_before_a_real_time_policy_is_start_up)
{
	u8 prio;

	machine_boot("");
	prio = machine.prios[VICTIM];
	machine.prios[VICTIM] = machine.prios[NORMAL];
	machine_cycles(1, 4, 100 * US);
	machine_cycle(5 * MS, 900 * US);
	machine_cycles(6, 10, 100 * US);
	machine.prios[VICTIM] = prio;
	for (int i = 11; i <= 40; i++)
		machine_cycle(i * MS, work_of(i));
	machine_ask("");
	expect_cycles(30, 20 * MS, 302 * US);
}

/* Its runtime is 300 us of each millisecond, and the next refill is at @refill_ns. */
static void leave_until_refill(bool has_events, bool yields, s64 refill_ns)
{
	if (yields)
		machine_record("wait " YIELD);
	if (has_events)
		machine_record(
			"deadline runtime_ns=300us deadline_ns=1ms period_ns=1ms throttled yielded=%d due_ns=%" PRId64,
			yields, refill_ns - machine.ns);
	machine_switch(yields ? "runnable" : "preempted", IDLE, 0);
	machine.ns = refill_ns;
	machine_record("tick name=%d", LOCAL_TIMER);
	machine_record("timer function=9 late_ns=0");
	machine.ns += machine.wakeup_ns;
	machine_record("intrexit name=%d", LOCAL_TIMER);
}

/* The cycle at 20 ms uses up its runtime, so that 40 periods hold 39 cycles. */
static void ask_about_deadline_overrun(bool has_events)
{
	machine_boot("");
	script_add(scene.script,
		   "0 note label label=9 kind=function name=dl_task_timer");
	machine.prios[VICTIM] = DEADLINE_PRIO;
	machine_wake_by(VICTIM, LOCAL_TIMER, 10 * US);
	machine_run(VICTIM, 10 * US);
	leave_until_refill(has_events, true, MS);
	for (int i = 1; i < 40; i++) {
		machine_run(VICTIM, work_of(i));
		leave_until_refill(has_events, i != 20, (i + 1) * MS);
	}
	machine_run(VICTIM, 100 * US);
	machine_record("wait " YIELD);
	machine_switch("runnable", IDLE, 0);
	machine_ask("");
	expect_cycles(39, 20 * MS, 1102 * US);
	expect_cause("throttled");
}

Test(loop_kinds, a_deadline_overrun_with_and_without_its_events)
{
	ask_about_deadline_overrun(true);
	expect_that(RANKED("deadline_ns") == MS && RANKED("missed") == 1);
	ask_about_deadline_overrun(false);
	expect_that(RANKED("missed") == JSON_NULL);
}

/* The cycle at 20 ms takes 3.5 ms, so that the next three sleeps are past. */
Test(loop_kinds, each_sleep_that_is_overdue_begins_a_cycle)
{
	machine_boot("fact past_timers yes");
	machine_cycles(1, 19, 100 * US);
	machine_wake_by(VICTIM, LOCAL_TIMER, 20 * MS);
	machine_run(VICTIM, 3500 * US);
	for (int i = 21; i <= 23; i++) {
		machine_record("overdue function=%d late_ns=%" PRId64,
			       SLEEP_TIMER, machine.ns - i * MS);
		machine.ns += 100 * US;
	}
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(24, 40, 100 * US);
	machine_ask("--deadline 1ms");
	expect_cycles(40, 20 * MS, 3502 * US);
	expect_that(RANKED("missed") == 3 && RANKED("skipped") == 0);
	expect_that(machine_says("cycle", "\"inferred\":false"));
}

static void script_deadline_loop(void)
{
	script_add(scene.script,
		   "0 note label label=9 kind=function name=dl_task_timer");
	for (int i = 1; i < 100; i++) {
		machine_run(VICTIM, 100 * US);
		leave_until_refill(true, true, (i + 1) * MS);
	}
}

Test(loop_kinds, a_deadline_threads_yields_are_no_gaps_of_a_poller)
{
	machine_boot("");
	machine.prios[VICTIM] = DEADLINE_PRIO;
	machine_wake_by(VICTIM, LOCAL_TIMER, 10 * US);
	machine_run(VICTIM, 10 * US);
	leave_until_refill(true, true, MS);
	script_deadline_loop();
	machine_ask("--deadline 300us");
	expect_healthy();
	expect_that(RANKED("missed") == 0 && RANKED("median_ns") < 200 * US);
}

Test(loop_kinds, a_deadline_thread_may_begin_a_log_in_its_yield)
{
	machine_boot_snapshot(IDLE);
	machine.prios[VICTIM] = DEADLINE_PRIO;
	script_add(
		scene.script,
		"0 note task tid=%d pid=%d state=runnable cpu=0 policy=deadline prio=%d comm=victim",
		VICTIM, VICTIM, DEADLINE_PRIO);
	machine.ns = MS;
	script_deadline_loop();
	machine_ask("--deadline 300us");
	expect_healthy();
}

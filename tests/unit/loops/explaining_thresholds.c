// SPDX-License-Identifier: MIT
/* What each number for explaining a cycle is there for, on both of its sides. */
#include "tests/unit/loops/machine.h"

TestSuite(explaining_thresholds, .init = machine_init, .fini = machine_fini);

/* Leaves the victim at the end of its usual work, in the cycle at 20 ms. */
static void begin_late_cycle(s64 work_ns)
{
	machine_boot("");
	machine_cycles(1, 19, work_ns);
	machine_wake_by(VICTIM, LOCAL_TIMER, 20 * MS);
	machine_run(VICTIM, work_ns);
}

static void ask_about_late_cycle(s64 work_ns, const char *options)
{
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(21, 30, work_ns);
	machine_ask(options);
	expect_late_at(20 * MS);
}

static void ask_about_miss(s64 work_ns, s64 preempted_ns)
{
	begin_late_cycle(work_ns);
	machine_preempt(HOG, preempted_ns);
	ask_about_late_cycle(work_ns, "--thread victim --deadline 400us");
}

Test(explaining_thresholds, what_grew_is_the_cause_unless_all_cycles_miss_alike)
{
	ask_about_miss(300 * US, 150 * US);
	expect_cause("preempted");
	ask_about_miss(500 * US, 40 * US);
	expect_cause("running");
}

static void ask_about_two_delays(s64 interrupt_ns)
{
	begin_late_cycle(100 * US);
	machine_interrupt(CARD, interrupt_ns);
	machine_preempt(HOG, 300 * US);
	ask_about_late_cycle(100 * US, "--thread victim");
}

Test(explaining_thresholds, a_second_cause_is_told_unless_it_is_small)
{
	ask_about_two_delays(150 * US);
	expect_that(machine_says("verdict", "card"));
	ask_about_two_delays(20 * US);
	expect_that(!machine_says("verdict", "card"));
}

static void ask_about_longer_work(s64 interrupt_ns)
{
	begin_late_cycle(100 * US);
	machine_interrupt(CARD, interrupt_ns);
	machine.ns += 400 * US;
	ask_about_late_cycle(100 * US, "");
}

Test(explaining_thresholds,
     nothing_else_is_to_blame_only_if_the_rest_is_negligible)
{
	ask_about_longer_work(10 * US);
	expect_that(machine_says("verdict", "nothing else"));
	ask_about_longer_work(70 * US);
	expect_that(!machine_says("verdict", "nothing else"));
}

Test(explaining_thresholds, small_parts_share_a_line_and_a_tenth_has_its_own)
{
	begin_late_cycle(100 * US);
	machine_preempt(HOG, 400 * US);
	machine_preempt(RIVAL, 60 * US);
	machine_preempt(FEEDER, 8 * US);
	machine.prios[NORMAL] = 30;
	machine_preempt(NORMAL, 8 * US);
	ask_about_late_cycle(100 * US, "--thread victim");
	expect_that(machine_says("parts", "behind rival"));
	expect_that(!machine_says("parts", "behind feeder"));
}

static void ask_about_endless_faults(int count, s64 apart_ns)
{
	begin_late_cycle(100 * US);
	for (int i = 1; i <= count; i++) {
		machine_record("fault address=%d", i * 4096);
		machine.ns += apart_ns;
	}
	ask_about_late_cycle(100 * US, "");
}

Test(explaining_thresholds, a_fault_without_an_end_takes_tens_of_microseconds)
{
	ask_about_endless_faults(10, 30 * US);
	expect_cause("faults");
	ask_about_endless_faults(1, 400 * US);
	expect_cause("running");
}

static void ask_about_late_timer(s64 delay_ns)
{
	machine_boot("");
	machine_cycles(1, 19, 100 * US);
	machine.ns = 20 * MS + delay_ns;
	machine_wake_by(VICTIM, LOCAL_TIMER, 20 * MS);
	machine_run(VICTIM, 100 * US);
	ask_about_late_cycle(100 * US, "");
}

Test(explaining_thresholds, only_a_slow_way_through_the_kernel_gets_a_remark)
{
	ask_about_late_timer(300 * US);
	expect_that(machine_says("notes", "deep idle state"));
	ask_about_late_timer(40 * US);
	expect_that(!machine_says("notes", "deep idle state"));
}

/* The CPU idles with the victim ready, but for a tick in the middle of that time. */
static void ask_about_idle_cpu(s64 idle_ns)
{
	machine_boot("");
	machine_cycles(1, 19, 100 * US);
	machine_wake_by(VICTIM, LOCAL_TIMER, 20 * MS);
	machine.ns += idle_ns / 2;
	machine_interrupt(LOCAL_TIMER, 2 * US);
	machine.ns += idle_ns / 2;
	machine_run(VICTIM, 100 * US);
	machine_sleep(SLEEP_UNTIL);
	machine_cycles(21 + idle_ns / MS, 40, 100 * US);
	machine_ask("");
	expect_late_at(20 * MS);
}

Test(explaining_thresholds,
     a_cpu_that_idles_through_ticks_is_throttled_and_a_slow_one_is_not)
{
	ask_about_idle_cpu(8 * MS);
	expect_cause("throttled");
	ask_about_idle_cpu(600 * US);
	expect_cause("preempted");
}

static void boot_with_budget(void)
{
	machine_boot("fact rt_runtime_us 420000\nfact rt_period_us 500000\n"
		     "fact rt_throttling yes\nfact fair_server no");
	machine_wake_by(NORMAL, DISK, 0);
	machine_run(NORMAL, 0);
}

/* The victim is passed over for 80 ms, with an interrupt near the end of that. */
static void throttle_victim(void)
{
	machine_wake_by(VICTIM, CARD, 0);
	machine_switch("sleeping", VICTIM, 10 * US);
	machine_run(NORMAL, 70 * MS);
	machine_interrupt(LOCAL_TIMER, 2 * US);
	machine.ns += 10 * MS;
	machine_run(VICTIM, 100 * US);
	machine_switch("sleeping", NORMAL, 0);
}

static void use_budget(enum thread_id thread, s64 ns)
{
	machine_wake(thread);
	machine_switch(machine.current == NORMAL ? "preempted" : "sleeping",
		       thread, ns);
}

Test(explaining_thresholds, each_throttling_has_one_culprit_of_its_own)
{
	boot_with_budget();
	use_budget(HOG, 420 * MS);
	throttle_victim();
	use_budget(RIVAL, 420 * MS);
	throttle_victim();
	machine_ask("--thread victim --from 0.42");
	expect_that(machine_says("parts", "hog"));
	expect_that(machine_says("parts", "rival"));

	/* By the throttling's end, the last 500 ms hold more of the rival's time. */
	boot_with_budget();
	use_budget(HOG, 270 * MS);
	use_budget(RIVAL, 230 * MS);
	throttle_victim();
	machine_ask("--thread victim --from 0.5");
	expect_that(machine_says("parts", "hog") !=
		    machine_says("parts", "rival"));
}

/* A deadline task gives up its runtime at 10 ms, and gets more after @wait_ns. */
static void ask_about_yield(s64 wait_ns)
{
	machine_boot("");
	machine.prios[VICTIM] = DEADLINE_PRIO;
	machine_wake_by(VICTIM, LOCAL_TIMER, 9900 * US);
	machine_run(VICTIM, 98 * US);
	machine_record(
		"deadline runtime_ns=300us deadline_ns=1ms period_ns=1ms throttled yielded due_ns=%" PRId64,
		wait_ns);
	machine_switch("runnable", IDLE, wait_ns);
	machine_run(VICTIM, 100 * US);
	machine_ask("--thread victim --from 0.01");
}

Test(explaining_thresholds,
     a_yield_repays_a_period_unless_the_clocks_only_drifted)
{
	ask_about_yield(MS + 5 * US);
	expect_that(machine_says("parts", "throttled"));
	ask_about_yield(MS + 400);
	expect_that(!machine_says("parts", "throttled"));
}

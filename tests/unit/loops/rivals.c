// SPDX-License-Identifier: MIT
/* Whether a preemption is part of the design depends on who preempts. */
#include "tests/unit/loops/machine.h"

TestSuite(loop_rivals, .init = machine_init, .fini = machine_fini);

/* The hog's timer comes at @ns, and it works for @work_ns. */
static void run_hog(s64 ns, s64 work_ns)
{
	enum thread_id preempted = machine.current;

	machine_wake_by(HOG, LOCAL_TIMER, ns);
	machine_run(HOG, work_ns);
	machine_record("wait " SLEEP_UNTIL);
	machine_switch("sleeping", preempted, 0);
}

static void ask_about_every_tenth(bool is_own_helper)
{
	machine_boot("");
	for (int i = 1; i <= 200; i++) {
		machine_wake_by(VICTIM, LOCAL_TIMER, i * MS);
		machine_run(VICTIM, 50 * US);
		if (i % 10 == 0 && is_own_helper)
			machine_preempt(HOG, 300 * US);
		else if (i % 10 == 0)
			run_hog(machine.ns, 300 * US);
		machine.ns += 50 * US;
		machine_sleep(SLEEP_UNTIL);
	}
	machine_ask("--thread victim");
	expect_cause("preempted");
}

Test(loop_rivals, a_slower_thread_is_no_design_unless_the_loop_wakes_it)
{
	ask_about_every_tenth(false);
	expect_that(ANSWER("unusual") == JSON_TRUE);
	ask_about_every_tenth(true);
	expect_healthy();
}

/* The hog works for 150 us of each millisecond, but for @ns when it meets the victim. */
static void ask_about_one_meeting(s64 ns)
{
	machine_boot("");
	for (int i = 1; i <= 200; i++) {
		bool meets = i == 121;

		run_hog(i * MS, meets ? ns : 150 * US);
		if (meets) {
			machine.ns += 20 * US;
			machine_sleep(SLEEP_UNTIL);
		}
		if (i % 10)
			continue;
		machine_wake_by(VICTIM, LOCAL_TIMER,
				i * MS + (i == 120 ? 980 : 700) * US);
		machine_run(VICTIM, i == 120 ? 18 * US : 38 * US);
		if (i != 120)
			machine_sleep(SLEEP_UNTIL);
	}
	machine_ask("--thread victim");
	expect_cause("preempted");
}

Test(loop_rivals, a_faster_loops_usual_work_is_design_however_rare)
{
	ask_about_one_meeting(150 * US);
	expect_healthy();
	ask_about_one_meeting(400 * US);
	expect_late_at(120980 * US);
}

Test(loop_rivals, work_that_overruns_a_devices_period_is_never_design)
{
	machine_boot("");
	for (int i = 1; i <= 200; i += 1 + (i % 10 == 5)) {
		machine_wake_by(VICTIM, CARD, i * MS);
		machine_run(VICTIM, i % 10 == 5 ? 1300 * US : 100 * US);
		machine_sleep(POLL);
	}
	machine_ask("");
	expect_that(ANSWER("unusual") == JSON_TRUE);
}

Test(loop_rivals, a_normal_thread_that_overran_is_named_beside_an_all_clear)
{
	machine_boot("");
	for (int i = 1; i <= 40; i++) {
		if (i % 4 == 0)
			machine_cycle(i * MS - 200 * US, 50 * US);
		machine_wake_by(NORMAL, LOCAL_TIMER, i * MS);
		machine_run(NORMAL, i == 21 ? 1500 * US : 100 * US);
		machine_sleep(NULL);
	}
	machine_ask("");
	expect_healthy();
	expect_that(machine_says("remark", "normal 14 overran its period"));
}

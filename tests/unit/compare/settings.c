// SPDX-License-Identifier: MIT
/* Which of two logs' facts are differences. */
#include <criterion/criterion.h>

#include "viewer/run/compare_settings.h"
#include "viewer/text/text.h"

#define FACTS(...) ((const struct log_fact[]){ __VA_ARGS__, {} })
#define VIEWS(...) ((const struct machine_view[]){ __VA_ARGS__ })
#define NAMES(...)                                                   \
	{                                                            \
		(struct irq_name[]){ __VA_ARGS__ },                  \
			sizeof((struct irq_name[]){ __VA_ARGS__ }) / \
				sizeof(struct irq_name)              \
	}

/* @expected has "KEY[CPUS IRQS] OLD>NEW;" for each change, and "SIDE lacks KEY;". */
static void expect_changes(const struct machine_view views[RUN_SIDES],
			   const char *expected)
{
	struct setting_changes changes = {};
	struct text text = {};

	compare_machines(&changes, views);
	compare_recordings(&changes, views);
	array_for_each(change, &changes.all) {
		char *cpus = cpulist_format(&change->cpus);

		text_printf(&text, "%s[%s", change->key, cpus);
		array_for_each(irq, &change->irqs)
			text_printf(&text, " %s", *irq);
		text_printf(&text, "] %s>%s;", change->values[OLD_RUN],
			    change->values[NEW_RUN]);
		free(cpus);
	}
	for (int side = 0; side < RUN_SIDES; side++)
		array_for_each(key, &changes.unrecorded[side])
			text_printf(&text, "%s lacks %s;", side ? "new" : "old",
				    *key);
	cr_expect_str_eq(text_string(&text), expected);
	text_free(&text);
	setting_changes_free(&changes);
}

Test(compare_settings, what_differs_in_any_two_runs_is_left_out)
{
	expect_changes(
		VIEWS({ FACTS({ "boot", "1" }, { "command", "rtmond -o a" },
			      { "trigger", "5" }, { "cpu_quota", "7 1 2 /a" },
			      { "frequency",
				"0 900000 800000 3000000 ondemand" },
			      { "cmdline", "quiet ... nosmt" }) },
		      { FACTS({ "boot", "2" }, { "command", "rtmond -o b" },
			      { "trigger", "6" }, { "cpu_quota", "8 1 2 /b" },
			      { "frequency",
				"0 2900000 800000 3000000 ondemand" },
			      { "cmdline", "nosmt  quiet" }) }),
		"");
}

Test(compare_settings, a_command_line_and_the_classes_differ_by_word)
{
	expect_changes(VIEWS({ FACTS({ "cmdline", "quiet isolcpus=1,2 a" },
				     { "classes", "task,timer" }) },
			     { FACTS({ "cmdline", "isolcpus=1 a idle=poll" },
				     { "classes", "task,vm,timer" }) }),
		       "cmdline[] quiet isolcpus=1,2>isolcpus=1 idle=poll;"
		       "classes[] >vm;");
}

Test(compare_settings, a_fact_that_one_log_lacks_is_no_difference)
{
	expect_changes(
		VIEWS({ FACTS({ "kernel", "6.1" }, { "preemption", "rt" },
			      { "hypervisor", "kvm" },
			      { "irq_affinity", "3 0" }) },
		      { FACTS({ "kernel", "6.12" },
			      { "latency_limit", "0 none" }) }),
		"kernel[] 6.1>6.12;old lacks latency_limit;"
		"new lacks preemption;new lacks hypervisor;"
		"new lacks irq_affinity;");
}

Test(compare_settings, some_facts_say_something_by_their_absence)
{
	expect_changes(
		VIEWS({ FACTS({ "cmdline", "" }, { "hypervisor", "kvm" },
			      { "isolated", "" }, { "stacks", "50000" }) },
		      { FACTS({ "cmdline", "" }, { "isolated", "" },
			      { "isolated_cpus", "2-3" }) }),
		"hypervisor[] kvm>none;isolated_cpus[] none>2-3;"
		"stacks[] 50.0 us>off;");
}

Test(compare_settings, cpus_that_changed_alike_are_one_change)
{
	expect_changes(VIEWS({ FACTS({ "online", "0-3" },
				     { "idle_state", "0-3 0 2 on C1" },
				     { "idle_state", "0-3 1 133 on C6" },
				     { "frequency",
				       "0-3 0 800000 3000000 powersave" }) },
			     { FACTS({ "online", "0-7" },
				     { "idle_state", "0-7 0 2 on C1" },
				     { "idle_state", "0,2 1 133 on C6" },
				     { "idle_state", "1,3-7 1 133 off C6" },
				     { "frequency",
				       "0-7 0 800000 3000000 performance" }) }),
		       "online[] 0-3>0-7;"
		       "idle_states[1,3] C1 (2 us), C6 (133 us)>C1 (2 us);"
		       "governor[0-3] powersave>performance;");
}

Test(compare_settings, a_budget_differs_only_where_it_is_enforced)
{
	const struct log_fact *lifted = FACTS({ "rt_runtime_us", "-1" });

	expect_changes(VIEWS({ FACTS({ "rt_runtime_us", "950000" },
				     { "rt_period_us", "1000000" },
				     { "rt_throttling", "yes" }) },
			     { lifted }),
		       "rt_throttling[] 950 ms of every 1.00 s>off;");
	expect_changes(VIEWS({ FACTS({ "rt_runtime_us", "950000" },
				     { "rt_period_us", "1000000" },
				     { "rt_throttling", "no" }) },
			     { lifted }),
		       "");
}

Test(compare_settings, an_interrupt_is_followed_by_its_name)
{
	expect_changes(
		VIEWS({ FACTS({ "irq_affinity", "1,24,26-27 0" },
			      { "irq_affinity", "25 1" }),
			NAMES({ 24, "eth0" }, { 25, "nvme" }, { 27, "usb" }) },
		      { FACTS({ "irq_affinity", "24 1" },
			      { "irq_affinity", "1,25,27,4000000000 2" }),
			NAMES({ 25, "eth0" }, { 24, "nvme" },
			      { 27, "sound" }) }),
		"irq_affinity[ 1 eth0] 0>2;");
}

// SPDX-License-Identifier: MIT
/* What a state history's window can answer, what it forgets, and how it loads. */
#include "tests/unit/state_history/compare.h"

#define VICTIM 10
#define HOG 11

static struct cycle_scan *scan;
static struct state_history history;
static struct parts parts;

static void history_fini(void)
{
	parts_free(&parts);
	state_history_free(&history);
	cycle_scan_free(scan);
	scene_fini();
}

TestSuite(history_window, .init = scene_init, .fini = history_fini);

static void begin_script(const char *facts)
{
	script_add(scene.script,
		   "fact cpus 0-1\n%s\n"
		   "0 note label label=1 kind=tick level=6 name=timer\n"
		   "0 note task tid=10 pid=10 state=sleeping comm=victim\n"
		   "0 note task tid=11 pid=11 state=sleeping comm=hog\n"
		   "0 cpu0 context tid=0\n0 cpu1 context tid=0",
		   facts);
}

/* The victim is woken at @ns, and runs from 10 us to 30 us after that. */
static void add_cycle(s64 ns)
{
	script_add(
		scene.script,
		AT
		" cpu0 waking target=10 prio=50 by=hardirq\n" AT
		" cpu0 switch next=10 next_prio=50 prev_prio=121\n" AT
		" cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping",
		ns, ns + 10 * US, ns + 30 * US);
}

static void open_history(const char *lines)
{
	scene_play(lines);
	scan = scan_whole(scene.model);
	state_history_init(&history, scan);
}

static void ask(s64 from_ns, s64 to_ns)
{
	struct question question = { model_find_task(scene.model, VICTIM, 0),
				     { from_ns, to_ns } };

	parts_clear(&parts);
	parts_attribute(&history, question.task, question.time, &parts);
}

static const struct part *find_part(enum reason reason)
{
	array_for_each(part, &parts.all)
		if (part->finding.is.reason == reason)
			return part;
	cr_assert_fail("no part has reason %d", reason);
	return NULL;
}

Test(history_window, reads_on_for_what_ends_much_later)
{
	begin_script("");
	add_cycle(1 * MS);
	open_history("2ms cpu1 waking target=11 target_cpu=1\n"
		     "2ms cpu1 switch next=11\n"
		     "100ms cpu1 waking target=10 prio=50 by=task\n"
		     "100ms cpu0 switch next=10 next_prio=50 prev_prio=121\n"
		     "101ms cpu0 sigrecv sig=10 action=handler\n"
		     "200ms cpu0 sigreturn\n201ms end");
	ask(3 * MS, 4 * MS);
	cr_assert_eq(find_part(REASON_WAKER)->finding.is.other,
		     model_find_task(scene.model, HOG, 0));
	ask(100 * MS, 103 * MS);
	cr_assert_eq(find_part(REASON_HANDLER)->ns, 2 * MS);
}

/* The hog's switch shows that it had raised its priority, long after the question. */
Test(history_window, does_not_use_what_a_later_question_has_shown)
{
	begin_script("");
	open_history(
		"1ms cpu0 waking target=11 prio=121 by=hardirq\n"
		"1ms cpu0 switch next=11 next_prio=121 prev_prio=121\n"
		"2ms cpu0 waking target=10 prio=50 by=hardirq\n"
		"90ms cpu0 switch next=10 next_prio=50 prev_prio=20 prev_state=sleeping\n"
		"91ms end");
	ask(2 * MS, 90 * MS);
	find_part(REASON_PREEMPTOR);
	check_against_new(
		&history,
		(struct question){ model_find_task(scene.model, VICTIM, 0),
				   { 2 * MS, 3 * MS } },
		0);
}

Test(history_window, finds_the_idle_cpu_and_the_user_of_the_budget)
{
	begin_script("");
	open_history(
		"100ms cpu0 waking target=11 prio=20 by=hardirq\n"
		"100ms cpu0 switch next=11 next_prio=20 prev_prio=121\n"
		"1000ms cpu0 waking target=10 prio=50 by=hardirq\n"
		"1050ms cpu0 switch next=0 next_prio=121 prev_prio=20 prev_state=preempted\n"
		"1100ms cpu0 switch next=10 next_prio=50 prev_prio=121\n"
		"1101ms cpu1 tick name=1");
	/* The budget's period is in the default window, but not in one of a byte. */
	for (size_t bytes = 0; bytes <= 1; bytes++) {
		state_history_free(&history);
		state_history_init(&history, scan);
		history.window_bytes = bytes;
		ask(1000 * MS, 1100 * MS);
		cr_assert_eq(find_part(REASON_PREEMPTOR)->idle_cpu, 1);
		cr_assert_eq(find_part(REASON_RT_BANDWIDTH)->finding.is.other,
			     model_find_task(scene.model, HOG, 0));
		cr_assert_eq(find_part(REASON_RT_BANDWIDTH)->finding.other_ns,
			     950 * MS);
	}
}

#define SHORT_LIVES 600

/* The hog forks a process, which is sent a signal, runs and dies. */
static void add_short_life(s64 ns, int tid)
{
	script_add(scene.script,
		   AT " cpu1 fork child=%d thread=0 birth=%d comm=child\n" AT
		      " cpu1 sigsend sig=10 target=%d\n" AT
		      " cpu1 switch next=%d prev_state=preempted\n" AT
		      " cpu1 switch next=11 prev_state=dead",
		   ns, tid, tid, ns, tid, ns + 10 * US, tid, ns + 20 * US);
}

Test(history_window, forgets_old_times_and_dead_tasks)
{
	size_t tasks = 0, phases = 0;

	begin_script("");
	script_add(scene.script, "1us cpu1 waking target=11 target_cpu=1\n"
				 "1us cpu1 switch next=11");
	for (int i = 1; i <= SHORT_LIVES; i++) {
		add_cycle(i * MS);
		add_short_life(i * MS + 100 * US, 100 + i);
	}
	open_history("");
	history.window_bytes = SMALL_WINDOW;
	ask((SHORT_LIVES - 1) * MS, SHORT_LIVES * MS);
	cr_assert_eq(find_part(REASON_RUNNING)->ns, 20 * US);
	array_for_each(own, &history.tasks) {
		tasks += !!*own;
		phases += *own ? (*own)->phases.capacity : 0;
	}
	cr_assert_lt(tasks, SHORT_LIVES / 10);
	cr_assert_lt(history.changed_tasks.count, SHORT_LIVES / 10);
	cr_assert_lt(history.signals.count, SHORT_LIVES / 10);
	cr_assert_lt(phases * sizeof(struct task_phase), 2 * SMALL_WINDOW);
	ask(1 * MS, 2 * MS);
	cr_assert_eq(find_part(REASON_RUNNING)->ns, 20 * US);
}

Test(history_window, loads_rising_intervals_with_one_replay)
{
	const struct replay *replay = NULL;

	begin_script("");
	for (int i = 1; i <= 5; i++)
		add_cycle(i * NSEC_PER_SEC);
	open_history("");
	for (s64 ns = NSEC_PER_SEC; ns < 5 * NSEC_PER_SEC; ns += NSEC_PER_SEC) {
		ask(ns, ns + 30 * US);
		cr_assert_eq(find_part(REASON_RUNNING)->ns, 20 * US);
		cr_assert(!replay || replay == history.replay);
		replay = history.replay;
	}
}

/* The victim's sleep outlasts many slices, in which the hog comes and goes. */
Test(history_window, loads_a_long_interval_in_slices)
{
	begin_script("");
	add_cycle(1 * MS);
	script_add(scene.script, "2ms cpu1 waking target=11 target_cpu=1\n"
				 "2ms cpu1 switch next=11");
	for (int i = 3; i < 150; i++)
		add_short_life(i * MS, 100 + i);
	open_history("150ms cpu1 waking target=10 prio=50 by=task\n"
		     "151ms cpu0 switch next=10 next_prio=50 prev_prio=121");
	history.window_bytes = 1000;
	check_against_new(
		&history,
		(struct question){ model_find_task(scene.model, VICTIM, 0),
				   { 500 * US, 160 * MS } },
		0);
	cr_assert_gt(history.slice.from_ns, 100 * MS);
}

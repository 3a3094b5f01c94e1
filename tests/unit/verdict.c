// SPDX-License-Identifier: MIT
/* What a verdict tells of long chains, shared waits and many rivals, and its size. */
#include "tests/unit/scene.h"
#include "viewer/text/why/phrase.h"

#define VICTIM 10
#define HOLDER 11
#define FIRST_OTHER 100
#define AT "%" PRId64

static struct cycle_scan *scan;
static struct symbols *symbols;
static struct explanation explanation;
static struct answer answer;
static s64 now;

static void verdict_fini(void)
{
	answer_free(&answer);
	explanation_free(&explanation);
	symbols_close(symbols);
	cycle_scan_free(scan);
	scene_fini();
}

TestSuite(verdict, .init = scene_init, .fini = verdict_fini);

static void add_task(int tid, const char *name)
{
	script_add(scene.script,
		   "0 note task tid=%d pid=%d state=sleeping comm=%s", tid, tid,
		   name);
}

/* The victim has the CPU at 1 ms, where the explained time begins. */
static void begin(const char *victim, const char *name, int others)
{
	script_add(
		scene.script,
		"fact cpus 0\n0 note label label=1 kind=device irq=9 name=card");
	add_task(VICTIM, victim);
	add_task(HOLDER, "holder");
	for (int i = 0; i < others; i++)
		add_task(FIRST_OTHER + i, name);
	script_add(scene.script,
		   "0 cpu0 context tid=0\n"
		   "0.5ms cpu0 waking target=10 prio=50 by=hardirq\n"
		   "0.5ms cpu0 switch next=10 next_prio=50");
	now = MS;
}

static int prio_of(int tid)
{
	return tid == VICTIM ? 50 : tid == HOLDER ? 90 : 70;
}

static void switch_to(int tid, const char *state, s64 run_ns)
{
	script_add(scene.script,
		   AT " cpu0 switch next=%d next_prio=%d prev_state=%s", now,
		   tid, prio_of(tid), state);
	now += run_ns;
}

static void wake(int tid)
{
	script_add(scene.script, AT " cpu0 waking target=%d prio=%d", now, tid,
		   prio_of(tid));
}

/* The running task wakes @tid, and then sleeps or is preempted. */
static void hand_to(int tid, const char *state, s64 run_ns)
{
	wake(tid);
	switch_to(tid, state, run_ns);
}

/* The victim waits for the lock of the holder, which then runs. */
static void block(s64 run_ns)
{
	script_add(scene.script,
		   AT " cpu0 syscall_begin nr=202 args=4096,128,2", now);
	hand_to(HOLDER, "sleeping", run_ns);
}

/* @count others have the CPU in turn, while @tid is ready. */
static void preempt(int tid, int count, s64 run_ns)
{
	for (int i = 0; i < count; i++)
		hand_to(FIRST_OTHER + i, i ? "sleeping" : "preempted", run_ns);
	switch_to(tid, "sleeping", 0);
}

static int count_lines(const char *words)
{
	int lines = 1;

	for (size_t column = 0, size; *words; words += size + !!words[size]) {
		size = strcspn(words, " ");
		cr_assert_leq(size, 80);
		if (column + size > 80) {
			lines++;
			column = 0;
		}
		column += size + 1;
	}
	return lines;
}

static void expect_table_adds_up(void)
{
	s64 left[MAX_PATH] = { interval_ns(explanation.time) };
	int depth = 0;

	array_for_each(line, &answer.lines) {
		if (line->depth > depth)
			left[++depth] = line[-1].ns;
		for (; depth > line->depth; depth--)
			cr_expect_eq(left[depth], 0, "before %s", line->text);
		left[depth] -= line->ns;
	}
	for (; depth >= 0; depth--)
		cr_expect_eq(left[depth], 0);
}

static void explain(enum cause cause, int culprit)
{
	struct cycle_options options = { .to_ns = END_OF_TIME, .worst = 1 };

	switch_to(0, "sleeping", 0);
	scene_play("");
	scan = cycle_scan_new(scene.model, &options);
	cr_assert(cycle_scan_work(scan, UINT64_MAX));
	explain_interval(&explanation, scan,
			 model_find_task(scene.model, VICTIM, END_OF_TIME),
			 (struct interval){ MS, now });
	symbols = symbols_open(model_log(scene.model), NULL);
	answer_write(&answer, &explanation, symbols, false);
	cr_expect_eq(explanation.cause, cause, "%s", answer.verdict);
	cr_expect_eq(explanation.culprit,
		     culprit ? model_find_task(scene.model, culprit,
					       END_OF_TIME) :
			       NO_TASK,
		     "%s", answer.verdict);
	cr_expect_leq(count_lines(answer.verdict), 3, "%s", answer.verdict);
	cr_expect_leq(answer_rows(&answer), 20);
	expect_table_adds_up();
}

static void expect(const char *words)
{
	cr_expect(strstr(answer.verdict, words), "%s", answer.verdict);
}

static void expect_line(const char *words)
{
	bool found = false;

	array_for_each(line, &answer.lines)
		found |= strstr(line->text, words) != NULL;
	cr_expect(found, "%s", words);
}

/* The first of the others runs for 5 ms, and a wake-up goes through all the rest. */
static void explain_chain(const char *victim, const char *name, int length)
{
	begin(victim, name, length);
	for (int i = 0; i < length; i++)
		hand_to(FIRST_OTHER + i, "sleeping", i ? US : 5 * MS);
	hand_to(VICTIM, "sleeping", 0);
	explain(CAUSE_WAITING, FIRST_OTHER);
}

Test(verdict, a_long_chain_loses_its_middle)
{
	explain_chain("victim", "stage", 40);
	expect("it waited 5.04 ms for stage 139, and through 36 other tasks for stage 102, which waited 5.00 ms for stage 101, which waited 5.00 ms for stage 100, which ran for 5.00 ms.");
	expect_line("other tasks, stage 100 ran on CPU 0");
}

Test(verdict, a_chain_that_fits_a_screen_is_whole_in_the_table)
{
	explain_chain("victim", "stage", 8);
	expect("other tasks for stage 10");
	expect_line("stage 104 waited for stage 103");
}

#define FIVE_ESCAPES "\\x1b\\x1b\\x1b\\x1b\\x1b"

Test(verdict, names_of_escapes_are_cut_between_escapes)
{
	const char *name = FIVE_ESCAPES FIVE_ESCAPES FIVE_ESCAPES;

	explain_chain(name, name, 5);
	expect("5.00 ms");
	expect("\\x1b... 100");
	expect_line(name);
}

Test(verdict, a_wait_with_two_causes_is_told_once)
{
	begin("victim", "rival", 1);
	block(1500 * US);
	preempt(HOLDER, 1, 1200 * US);
	hand_to(VICTIM, "sleeping", 0);
	explain(CAUSE_LOCK, HOLDER);
	expect("it was blocked for 2.70 ms on plain futex 0x1000, held by holder 11 (inferred), which ran for 1.50 ms on CPU 0 and was ready for 1.20 ms behind rival 100");
}

Test(verdict, many_rivals_are_summed)
{
	begin("victim", "rival", 200);
	preempt(VICTIM, 200, 4 * US);
	explain(CAUSE_PREEMPTED, FIRST_OTHER);
	expect("it was ready for 800 us behind 200 tasks, the longest rival 100 (4.00 us).");
	expect_line("behind rival 100");
}

Test(verdict, twenty_rivals_do_not_fill_the_table)
{
	begin("victim", "rival", 20);
	preempt(VICTIM, 20, 40 * US);
	explain(CAUSE_PREEMPTED, FIRST_OTHER);
	expect("800 us behind 20 tasks");
}

Test(verdict, many_rivals_of_a_waker_are_told_though_none_is_the_culprit)
{
	begin("victim", "rival", 100);
	hand_to(HOLDER, "sleeping", MS);
	preempt(HOLDER, 100, 30 * US);
	hand_to(VICTIM, "sleeping", 0);
	explain(CAUSE_WAITING, HOLDER);
	expect("it waited 4.00 ms for holder 11, which ran for 1.00 ms on CPU 0 and was ready for 3.00 ms behind 100 tasks");
}

Test(verdict, many_wakers_are_summed)
{
	begin("victim", "worker", 30);
	for (int i = 0; i < 30; i++) {
		hand_to(FIRST_OTHER + i, "sleeping",
			i == 7 ? 200 * US : 100 * US);
		hand_to(VICTIM, "sleeping", 0);
	}
	explain(CAUSE_WAITING, FIRST_OTHER + 7);
	expect("it waited 3.10 ms for 30 tasks, the longest worker 107 (200 us), which ran");
}

Test(verdict, many_holders_are_summed)
{
	begin("victim", "worker", 30);
	for (int i = 0; i < 30; i++) {
		script_add(scene.script,
			   AT " cpu0 syscall_begin nr=202 args=4096,128,2",
			   now);
		hand_to(FIRST_OTHER + i, "sleeping", 100 * US);
		hand_to(VICTIM, "sleeping", 0);
		script_add(scene.script, AT " cpu0 syscall_end nr=202", now);
	}
	explain(CAUSE_LOCK, FIRST_OTHER);
	expect("it was blocked for 3.00 ms on locks held by 30 tasks, the longest worker 100 (100 us, inferred), which ran");
}

/* The first rival runs for 1 ms, and ten more for @others_ns in all. */
static void explain_unequal_rivals(s64 others_ns)
{
	begin("victim", "rival", 11);
	hand_to(HOLDER, "preempted", MS);
	for (int i = 0; i < 10; i++)
		hand_to(FIRST_OTHER + i, "sleeping", others_ns / 10);
	switch_to(VICTIM, "sleeping", 0);
	explain(CAUSE_PREEMPTED, HOLDER);
}

Test(verdict, a_rival_with_nearly_all_of_the_time_is_told_alone)
{
	explain_unequal_rivals(200 * US);
	expect("it was ready for 1.00 ms behind holder 11");
}

Test(verdict, a_rival_with_less_is_told_in_a_sum)
{
	explain_unequal_rivals(300 * US);
	expect("1.30 ms behind 11 tasks, the longest holder 11 (1.00 ms)");
}

static void interrupt(int label, s64 ns)
{
	script_add(scene.script, AT " cpu0 intrentry name=%d", now, label);
	now += ns;
}

Test(verdict, many_interrupts_are_summed)
{
	begin("victim", "", 0);
	for (int label = 2; label < 32; label++) {
		script_add(scene.script,
			   AT
			   " note label label=%d kind=device irq=%d name=queue",
			   now, label, 20 + label);
		interrupt(label, 10 * US);
		script_add(scene.script, AT " cpu0 intrexit name=%d", now,
			   label);
	}
	explain(CAUSE_INTERRUPT, 0);
	expect("it was held up for 300 us by 30 different interrupts, the longest irq 22 queue (10.0 us).");
}

Test(verdict, the_interrupt_that_ends_a_wait_is_not_the_devices_time)
{
	begin("victim", "", 0);
	switch_to(0, "sleeping", 100 * US);
	interrupt(1, 400 * US);
	script_add(scene.script,
		   AT " cpu0 waking target=10 prio=50 by=hardirq\n" AT
		      " cpu0 intrexit name=1",
		   now, now);
	switch_to(VICTIM, "runnable", 0);
	explain(CAUSE_INTERRUPT, 0);
	expect("it was held up for 400 us by irq 9 card");
	expect_line("waited for irq 9 card");
}

Test(verdict, an_interrupt_thread_leads_from_its_interrupt_to_its_rival)
{
	begin("victim", "rival", 1);
	script_add(
		scene.script,
		"0.5ms note task tid=13 pid=13 state=sleeping kernel comm=irq/9-card");
	now -= 100 * US;
	hand_to(FIRST_OTHER, "sleeping", 100 * US);
	interrupt(1, 5 * US);
	script_add(scene.script,
		   AT " cpu0 waking target=13 prio=70 by=hardirq\n" AT
		      " cpu0 intrexit name=1",
		   now, now);
	now += 800 * US;
	switch_to(13, "sleeping", 0);
	hand_to(VICTIM, "sleeping", 0);
	explain(CAUSE_WAITING, FIRST_OTHER);
	expect("for irq/9-card 13, which was ready for 800 us behind rival 100");
	cr_expect_eq(explanation.parts.all.at->children.count, 2);
	cr_expect_eq(part_child(&explanation.parts, explanation.parts.all.at, 1)
			     ->finding.is.cause,
		     CAUSE_INTERRUPT);
}

Test(verdict, a_long_name_is_cut_and_is_whole_in_the_table)
{
	begin("victim", "", 0);
	script_add(scene.script,
		   AT " note label label=2 kind=device irq=5 name=%090d", now,
		   7);
	interrupt(2, MS);
	script_add(scene.script, AT " cpu0 intrexit name=2", now);
	explain(CAUSE_INTERRUPT, 0);
	expect("for 1.00 ms by irq 5 0000000000000000000000000000000...");
	expect_line("0007 on CPU 0");
}

/* However little room is left, the cause's time and the culprit stay. */
Test(verdict, any_opening_and_ending_leave_three_lines)
{
	struct text before = {};

	explain_chain("victim", "fifteen_letters", 6);
	for (int words = 0; words < 60; words++) {
		text_add(&before, "word ");
		free(answer.verdict);
		answer_write_blame(&answer, text_string(&before),
				   ". But: a doubt");
		cr_expect_leq(count_lines(answer.verdict), 3, "%s",
			      answer.verdict);
		if (words > 25)
			continue;
		expect("5.0");
		expect("fifteen_letters 100");
		expect(". But: a doubt.");
	}
	cr_expect(strstr(answer.notes.at[answer.notes.count - 1], "a doubt"));
	text_free(&before);
}

// SPDX-License-Identifier: MIT
/* Cycles and their explanations, in scripted logs and in random ones. */
#include "tests/unit/chaos.h"
#include "tests/unit/scene.h"
#include "viewer/text/why/phrase.h"

#define VICTIM 10
#define PERIOD (10 * MS)
#define AT "%" PRId64

static struct cycle_scan *scan;
static struct symbols *symbols;
static struct explanation explanation;
static struct answer answer;

static void forget(void)
{
	answer_free(&answer);
	explanation_free(&explanation);
	symbols_close(symbols);
	answer = (struct answer){};
	explanation = (struct explanation){};
	symbols = NULL;
}

static void write_answer(void)
{
	symbols = symbols_open(model_log(scene.model), NULL);
	answer_write(&answer, &explanation, symbols, false);
}

static void why_fini(void)
{
	forget();
	cycle_scan_free(scan);
	scene_fini();
}

TestSuite(why, .init = scene_init, .fini = why_fini);

static void begin(const char *facts)
{
	script_add(
		scene.script,
		"fact cpus 0-1\n%s\n"
		"0 note label label=1 kind=tick level=6 name=timer\n"
		"0 note label label=2 kind=function name=hrtimer_wakeup\n"
		"0 note label label=3 kind=device irq=9 name=card\n"
		"0 note task tid=10 pid=10 state=sleeping comm=victim\n"
		"0 note task tid=11 pid=11 state=sleeping comm=other\n"
		"0 note task tid=12 pid=12 state=sleeping comm=third\n"
		"0 note task tid=13 pid=13 state=sleeping kernel comm=irq/9-card\n"
		"0 cpu0 context tid=0\n0 cpu1 context tid=0",
		facts);
}

static void timer_wakes(s64 ns, s64 late_ns)
{
	script_add(scene.script,
		   AT " cpu0 tick name=1\n" AT
		      " cpu0 timer function=2 late_ns=" AT "\n" AT
		      " cpu0 waking target=10 prio=50 by=hardirq\n" AT
		      " cpu0 intrexit name=1",
		   ns, ns, late_ns, ns, ns);
}

static void card_wakes(s64 ns, s64 unused)
{
	script_add(scene.script,
		   AT " cpu0 intrentry name=3\n" AT
		      " cpu0 waking target=10 prio=50 by=hardirq\n" AT
		      " cpu0 intrexit name=3",
		   ns, ns, ns);
}

/* Cycles @first to @last, in each of which the victim runs for 1 ms. */
static void punctual(void (*wake)(s64, s64), int first, int last)
{
	for (s64 ns = first * PERIOD; ns <= last * PERIOD; ns += PERIOD) {
		wake(ns, 0);
		script_add(
			scene.script,
			AT
			" cpu0 switch next=10 next_prio=50 prev_prio=121\n" AT
			" cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping",
			ns, ns + MS);
	}
}

static u32 task_with(u32 tid)
{
	return model_find_task(scene.model, tid, END_OF_TIME);
}

static void run_scan(struct cycle_options options)
{
	options.to_ns = END_OF_TIME;
	options.worst = 5;
	scene_play("");
	scan = cycle_scan_new(scene.model, &options);
	cr_assert(cycle_scan_work(scan, UINT64_MAX));
}

static const struct loop *explain_worst(struct cycle_options options)
{
	const struct loop *loop;

	run_scan(options);
	loop = cycle_scan_loop(scan, task_with(VICTIM));
	cr_assert(loop);
	explain_cycle(&explanation, scan, task_with(VICTIM), loop->worst.at);
	write_answer();
	return loop;
}

/* Puts @lines, which begin at 50 ms, among punctual cycles up to 200 ms. */
static const struct loop *explain_incident(const char *lines)
{
	punctual(timer_wakes, 1, 4);
	script_add(scene.script, "%s", lines);
	punctual(timer_wakes, 10, 20);
	return explain_worst((struct cycle_options){});
}

static void expect(enum cause cause, u32 culprit, s64 from_ns, s64 to_ns,
		   const char *words)
{
	cr_expect_eq(explanation.cause, cause, "%s", answer.verdict);
	cr_expect_eq(explanation.culprit,
		     culprit ? task_with(culprit) : NO_TASK, "%s",
		     answer.verdict);
	cr_expect_eq(explanation.time.from_ns, from_ns, "%s", answer.verdict);
	cr_expect_eq(explanation.time.to_ns, to_ns, "%s", answer.verdict);
	cr_expect(strstr(answer.verdict, words), "%s", answer.verdict);
}

#define WOKEN                                             \
	"50ms cpu0 tick name=1\n"                         \
	"50ms cpu0 timer function=2\n"                    \
	"50ms cpu0 waking target=10 prio=50 by=hardirq\n" \
	"50ms cpu0 intrexit name=1\n"
#define RUNS WOKEN "50ms cpu0 switch next=10 next_prio=50 prev_prio=121\n"
#define SLEEPS \
	" cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping\n"

Test(why, a_punctual_thread_is_nothing_unusual)
{
	begin("");
	punctual(timer_wakes, 1, 20);
	cr_expect_eq(explain_worst((struct cycle_options){})->cycles, 20);
	cr_expect_eq(explanation.loop->period_ns, PERIOD);
	cr_expect(!explanation.unusual &&
		  strstr(answer.verdict, "nothing unusual"));
}

Test(why, a_hog_that_raised_its_own_priority_outranks)
{
	begin("");
	explain_incident(
		"45ms cpu0 switch next=11 next_prio=121 prev_prio=121\n" WOKEN
		"80ms cpu0 switch next=10 next_prio=50 prev_prio=20 prev_state=sleeping\n"
		"81ms" SLEEPS);
	expect(CAUSE_PREEMPTED, 11, 50 * MS, 81 * MS,
	       "30.0 ms behind other 11 (RT 80 > 50)");
}

Test(why, the_cause_is_what_grew_and_not_what_is_largest)
{
	begin("");
	for (int n = 1; n < 10; n++) {
		s64 ns = 100 * MS * n;

		timer_wakes(ns + (n == 5 ? 20 * MS : 0), n == 5 ? 20 * MS : 0);
		ns += n == 5 ? 20 * MS : 0;
		script_add(scene.script,
			   AT " cpu0 switch next=10 next_prio=50\n" AT SLEEPS,
			   ns, ns + 40 * MS);
	}
	explain_worst((struct cycle_options){});
	expect(CAUSE_TIMER, 0, 500 * MS, 560 * MS, "overdue timer");
}

Test(why, sleeps_that_do_not_block_are_one_overrun)
{
	const struct loop *loop;

	begin("");
	punctual(timer_wakes, 1, 4);
	script_add(scene.script, RUNS);
	timer_wakes(75 * MS, 15 * MS);
	timer_wakes(76 * MS, 6 * MS);
	script_add(scene.script, "77ms" SLEEPS);
	punctual(timer_wakes, 8, 20);
	loop = explain_worst((struct cycle_options){ .deadline_ns = 5 * MS });
	expect(CAUSE_RUNNING, VICTIM, 50 * MS, 75 * MS,
	       "against the usual 1.00 ms");
	cr_expect_eq(loop->cycles, 20);
	cr_expect_eq(loop->missed, 3);
	cr_expect_eq(explanation.cycle.followers, 2);
	cr_expect_eq(cycle_ns(&loop->worst.at[1]), MS);
}

static void sleep_until_begins(s64 ns)
{
	script_add(scene.script, AT " cpu0 syscall_begin nr=230 args=1,1", ns);
}

static void sleep_until_ends(s64 ns)
{
	script_add(scene.script, AT " cpu0 syscall_end nr=230", ns);
}

/* The victim works for @work_ns, and then finds @missed periods gone. */
static void absolute_cycle(s64 ns, s64 work_ns, int missed)
{
	timer_wakes(ns, 0);
	script_add(scene.script,
		   AT " cpu0 switch next=10 next_prio=50 prev_prio=121", ns);
	sleep_until_ends(ns);
	for (ns += work_ns; missed--; ns += MS) {
		sleep_until_begins(ns);
		sleep_until_ends(ns);
	}
	sleep_until_begins(ns);
	script_add(scene.script, AT SLEEPS, ns);
}

Test(why, an_overrun_is_the_same_where_a_past_time_sets_no_timer)
{
	const struct loop *loop;

	begin("");
	for (s64 cycle = 1; cycle <= 20; cycle++)
		if (cycle == 10)
			absolute_cycle(cycle * PERIOD, 25 * MS, 2);
		else if (cycle < 10 || cycle > 12)
			absolute_cycle(cycle * PERIOD, MS, 0);
	loop = explain_worst((struct cycle_options){ .deadline_ns = 5 * MS });
	expect(CAUSE_RUNNING, VICTIM, 100 * MS, 125 * MS,
	       "against the usual 1.00 ms");
	cr_expect_eq(loop->missed, 3);
	cr_expect_eq(explanation.cycle.followers, 2);
}

Test(why, a_wake_up_in_an_interrupt_is_not_the_interrupted_tasks)
{
	begin("");
	explain_incident(
		RUNS
		"51ms cpu0 switch next=11 next_prio=121 prev_prio=50 prev_state=sleeping\n"
		"80ms cpu0 intrentry name=3\n"
		"80ms cpu0 waking target=10 prio=50 by=hardirq\n"
		"80ms cpu0 intrexit name=3\n"
		"80ms cpu0 switch next=10 next_prio=50 prev_prio=121\n"
		"81ms" SLEEPS);
	expect(CAUSE_IO, 0, 50 * MS, 81 * MS, "for irq 9 card");
}

Test(why, a_starved_interrupt_thread_leads_to_who_starved_it)
{
	begin("");
	explain_incident(
		RUNS
		"51ms" SLEEPS "51ms cpu1 switch next=12 next_prio=30\n"
		"52ms cpu1 intrentry name=3\n52ms cpu1 intrexit name=3\n"
		"52ms cpu1 waking target=13 prio=50 target_cpu=1 by=hardirq\n"
		"80ms cpu1 switch next=13 next_prio=50 prev_prio=30 prev_state=sleeping\n"
		"80ms cpu1 waking target=10 prio=50\n"
		"80ms cpu1 switch next=0 prev_prio=50 prev_state=sleeping\n"
		"80ms cpu0 switch next=10 next_prio=50\n81ms" SLEEPS);
	expect(CAUSE_WAITING, 12, 50 * MS, 81 * MS, "behind third 12");
}

Test(why, a_wake_up_before_the_switch_out_is_no_sleep)
{
	begin("");
	explain_incident(
		RUNS
		"51ms cpu1 waking target=10 prio=50 by=hardirq\n"
		"51.01ms cpu0 switch next=11 next_prio=20 prev_prio=50 prev_state=sleeping\n"
		"80ms cpu0 switch next=10 next_prio=50 prev_prio=20 prev_state=sleeping\n"
		"81ms" SLEEPS);
	expect(CAUSE_PREEMPTED, 11, 50 * MS, 81 * MS, "behind other");
}

Test(why, spinning_for_a_pi_lock_is_not_running)
{
	begin("");
	explain_incident(
		"45ms cpu1 switch next=11 next_prio=90\n" RUNS
		"50.5ms cpu0 boost target=11 old_prio=90 new_prio=50 donor=10\n"
		"80.5ms cpu1 boost target=11 old_prio=50 new_prio=90\n"
		"81ms" SLEEPS);
	expect(CAUSE_LOCK, 11, 50 * MS, 81 * MS, "spun for 30.0 ms");
}

Test(why, throttling_can_begin_as_the_thread_sleeps)
{
	begin("");
	explain_incident(
		"42ms cpu0 switch next=11 next_prio=60\n"
		"45ms cpu0 switch next=12 next_prio=20 prev_prio=60\n"
		"46ms cpu0 switch next=0 next_prio=121 prev_prio=20 prev_state=sleeping\n" WOKEN
		"80ms cpu0 switch next=10 next_prio=50 prev_prio=121\n"
		"81ms cpu0 switch next=11 next_prio=60 prev_prio=50 prev_state=sleeping\n"
		"82ms" SLEEPS);
	cr_expect_eq(explanation.cause, CAUSE_THROTTLED, "%s", answer.verdict);
	cr_expect(strstr(answer.verdict, "bandwidth limit") &&
		  strstr(answer.verdict, "(inferred)"));
}

Test(why, a_lower_task_that_lingers_is_not_throttling)
{
	begin("");
	explain_incident(
		"45ms cpu0 switch next=11 next_prio=121\n" WOKEN
		"80ms cpu0 switch next=10 next_prio=50 prev_prio=121 prev_state=preempted\n"
		"81ms" SLEEPS);
	expect(CAUSE_PREEMPTED, 11, 50 * MS, 81 * MS,
	       "until that could be preempted");
}

Test(why, faults_without_ends_are_inferred)
{
	begin("");
	punctual(timer_wakes, 1, 4);
	script_add(scene.script, RUNS);
	for (int n = 0; n < 1000; n++)
		script_add(scene.script, AT " cpu0 fault address=%d",
			   50 * MS + 20 * US * n, 4096 * n);
	script_add(scene.script, "71ms" SLEEPS);
	punctual(timer_wakes, 10, 20);
	explain_worst((struct cycle_options){});
	expect(CAUSE_FAULTS, VICTIM, 50 * MS, 71 * MS,
	       "1,000 page faults over 0x0-0x3e7000 (inferred)");
}

Test(why, an_interrupt_can_set_the_pace)
{
	begin("");
	punctual(card_wakes, 1, 4);
	card_wakes(50 * MS, 0);
	script_add(scene.script,
		   "50ms cpu0 switch next=10 next_prio=50\n58ms" SLEEPS);
	punctual(card_wakes, 6, 20);
	cr_expect_eq(explain_worst((struct cycle_options){})->cycles, 20);
	expect(CAUSE_RUNNING, VICTIM, 50 * MS, 58 * MS, "ran for 8.00 ms");
}

Test(why, a_device_that_pauses_makes_no_late_cycle)
{
	begin("");
	punctual(card_wakes, 1, 10);
	punctual(card_wakes, 15, 20);
	cr_expect_eq(explain_worst((struct cycle_options){})->lateness,
		     NOT_LATE);
	cr_expect(strstr(answer.notes.at[answer.notes.count - 1],
			 "50.0 ms between releases"));
}

static void start_victim(void)
{
	begin("");
	script_add(
		scene.script,
		"1ms cpu1 switch next=11\n1ms cpu1 fork child=10 comm=victim\n1ms cpu1 switch next=0 prev_state=sleeping\n"
		"1ms cpu0 waking target=10\n1ms cpu0 switch next=10 next_prio=50");
}

Test(why, a_backlog_from_start_up_is_left_out)
{
	start_victim();
	for (s64 n = 1; n <= 4; n++)
		timer_wakes((44 + n) * MS, (44 + n) * MS - n * PERIOD);
	script_add(scene.script, "49ms" SLEEPS);
	punctual(timer_wakes, 5, 20);
	explain_worst((struct cycle_options){});
	cr_expect(!explanation.unusual, "%s", answer.verdict);
}

Test(why, a_backlog_that_grows_is_an_overload)
{
	start_victim();
	for (s64 n = 1; n <= 10; n++)
		timer_wakes(12 * MS * n, 2 * MS * n);
	script_add(scene.script, "132ms" SLEEPS);
	explain_worst((struct cycle_options){});
	expect(CAUSE_RUNNING, VICTIM, 100 * MS, 132 * MS, "ran for 32.0 ms");
}

Test(why, a_thread_that_never_runs_again_is_late_to_the_end)
{
	begin("");
	punctual(timer_wakes, 1, 4);
	script_add(scene.script,
		   "45ms cpu0 switch next=11 next_prio=20\n" WOKEN "90ms end");
	explain_worst((struct cycle_options){});
	expect(CAUSE_PREEMPTED, 11, 50 * MS, 90 * MS, "at least 40.0 ms");
}

Test(why, lost_time_is_unknown_and_makes_no_cycle)
{
	const struct loop *loop;

	begin("");
	loop = explain_incident(RUNS "51ms cpu0 dropped count=99 to_ns=95ms\n"
				     "95ms cpu0 context tid=0");
	cr_expect_eq(loop->losses, 1);
	cr_expect(!explanation.unusual, "%s", answer.verdict);
	forget();
	explain_interval(&explanation, scan, task_with(VICTIM),
			 (struct interval){ 50 * MS, 95 * MS });
	write_answer();
	expect(CAUSE_UNKNOWN, 0, 50 * MS, 95 * MS, "44.0 ms");
}

static void add_user_cycles(void)
{
	begin("");
	script_add(scene.script, "0 cpu0 switch next=10 next_prio=50");
	for (s64 ns = PERIOD; ns < 10 * PERIOD; ns += PERIOD)
		script_add(scene.script,
			   AT " user10.10 user id=1\n" AT
			      " user10.10 span_begin name=step\n" AT
			      " user10.10 span_end\n" AT
			      " user10.10 mark name=done",
			   ns, ns + MS, ns + (ns == 5 * PERIOD ? 8 : 2) * MS,
			   ns + (ns == 7 * PERIOD ? 9 : 8) * MS);
}

Test(why, spans_are_the_cycles_of_a_thread_that_never_sleeps)
{
	add_user_cycles();
	explain_worst((struct cycle_options){});
	expect(CAUSE_RUNNING, VICTIM, 51 * MS, 58 * MS, "usually 1.00 ms");
}

Test(why, a_pair_of_user_events_bounds_a_cycle)
{
	add_user_cycles();
	explain_worst((struct cycle_options){
		.marks = { .begin = "1", .end = "done" },
		.deadline_ns = 8 * MS });
	expect(CAUSE_RUNNING, VICTIM, 70 * MS, 79 * MS, "usually 8.00 ms");
}

/* More than one slice of history, and than one stride of checkpoints. */
Test(why, a_long_wait_is_followed_across_slices)
{
	const s64 interrupts = 300000, end_ns = 51 * MS + interrupts * 10 * US;

	begin("");
	punctual(timer_wakes, 1, 4);
	script_add(scene.script,
		   RUNS "51ms" SLEEPS "51ms cpu1 switch next=11 next_prio=121");
	for (s64 ns = 51 * MS; ns < end_ns; ns += 10 * US)
		script_add(scene.script,
			   AT " cpu1 intrentry name=3\n" AT
			      " cpu1 intrexit name=3",
			   ns, ns + US);
	script_add(scene.script,
		   AT " cpu1 waking target=10 prio=50\n" AT
		      " cpu0 switch next=10 next_prio=50\n" AT SLEEPS,
		   end_ns, end_ns, end_ns + MS);
	punctual(timer_wakes, 400, 410);
	explain_worst((struct cycle_options){});
	expect(CAUSE_WAITING, 11, 50 * MS, end_ns + MS,
	       "waited 3.00 s for other 11, which ran for 2.70 s");
	cr_assert_gt(answer.lines.count, 2);
	cr_expect(strstr(answer.lines.at[2].text, "300,000 times"), "%s",
		  answer.lines.at[2].text);
}

static void expect_parts_to_add_up(const struct parts *parts, s64 whole_ns)
{
	cr_assert_eq(parts->all.at->ns, whole_ns);
	array_for_each(part, &parts->all) {
		s64 ns = 0;

		for (size_t i = 0; i < part->children.count; i++)
			ns += part_child(parts, part, i)->ns;
		if (part->ns <= 0 || (part->children.count && ns != part->ns))
			cr_assert_fail("%s", answer.verdict);
	}
}

/* Returns the sums of the lines at @depth from *@at on, exact and as shown. */
static struct answer_line add_lines(size_t *at, int depth)
{
	struct answer_line sum = {};

	while (*at < answer.lines.count &&
	       answer.lines.at[*at].depth == depth) {
		const struct answer_line *line = &answer.lines.at[(*at)++];
		struct answer_line inner = add_lines(at, depth + 1);

		if (inner.ns &&
		    (inner.ns != line->ns || inner.shown != line->shown))
			cr_assert_fail("%s", line->text);
		sum.ns += line->ns;
		sum.shown += line->shown;
	}
	return sum;
}

static void expect_all_to_add_up(void)
{
	struct text verdict = {};
	size_t at = 0;

	write_answer();
	text_add(&verdict, answer.verdict);
	cr_assert(verdict_fits(&verdict), "%s", answer.verdict);
	text_free(&verdict);
	expect_parts_to_add_up(&explanation.parts,
			       interval_ns(explanation.time));
	cr_assert_eq(add_lines(&at, 0).ns, interval_ns(explanation.time));
	cr_assert_eq(at, answer.lines.count);
	if (explanation.compared)
		expect_parts_to_add_up(&explanation.usual,
				       cycle_ns(&explanation.loop->usual));
	forget();
}

/* Chaos has no timers, and no calls that sleep. */
static void add_chaotic_timers(struct chaos *chaos)
{
	script_add(scene.script,
		   AT " cpu0 timer late_ns=%d slack_ns=%d\n" AT
		      " cpu0 waking target=%d by=hardirq\n" AT
		      " cpu1 wait nr=%d args=8,%d,2",
		   chaos->ns, (int)chaos_below(chaos, 99 * chaos->pace_ns),
		   (int)chaos_below(chaos, 9 * chaos->pace_ns), chaos->ns,
		   1 + (int)chaos_below(chaos, 24), chaos->ns,
		   (int[]){ 202, 230, 24, 7 }[chaos_below(chaos, 4)],
		   (int)chaos_below(chaos, 10));
}

static void parts_add_up(u64 seed, const char *classes)
{
	struct chaos chaos = { seed };
	int cycles = 0;

	chaos_begin(&chaos, scene.script, classes);
	for (int i = 0; i < 400; i++) {
		chaos_add(&chaos, scene.script, 20);
		add_chaotic_timers(&chaos);
	}
	run_scan((struct cycle_options){});
	for (u32 task = 0; task < model_task_count(scene.model); task++) {
		const struct loop *loop = cycle_scan_loop(scan, task);
		s64 from_ns = (s64)chaos_below(&chaos, chaos.ns);

		if (loop) {
			explain_cycle(&explanation, scan, task, loop->worst.at);
			expect_all_to_add_up();
			cycles++;
		}
		explain_interval(
			&explanation, scan, task,
			(struct interval){
				from_ns,
				from_ns + 1 +
					(s64)chaos_below(&chaos, chaos.ns) });
		expect_all_to_add_up();
	}
	cr_expect_gt(cycles, 0);
}

Test(why, parts_add_up_whatever_the_log)
{
	static const char *const classes[] = { "intr,task,timer,syscall,vm",
					       "task", "intr,user" };

	for (u64 seed = 1; seed <= 9; seed++) {
		parts_add_up(seed, classes[seed % ARRAY_SIZE(classes)]);
		why_fini();
		scan = NULL;
		scene_init();
	}
}

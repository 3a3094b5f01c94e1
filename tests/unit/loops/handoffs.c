// SPDX-License-Identifier: MIT
/* How a chain's response is divided among its stages. */
#include "lib/cycles/scan.h"
#include "tests/unit/loops/machine.h"
#include "viewer/run/stages.h"

static struct stages stages;

static void fini(void)
{
	stages_free(&stages);
	machine_fini();
}

TestSuite(loop_stages, .init = machine_init, .fini = fini);

static bool keeps(void *arg, const struct loop_info *loop)
{
	return true;
}

static void take_cycle(void *arg, const struct loop *loop,
		       const struct cycle *cycle)
{
	const struct stage_source *source = arg;

	if (model_task(source->model, loop->info.task)->tid == VICTIM)
		stages_add(&stages, source, loop, cycle);
}

/* Adds the victim's cycles to the stages, as those of a run's log @part. */
static void read_log(size_t part)
{
	struct cycle_options options = { .to_ns = END_OF_TIME,
					 .deadline_ns = 400 * US,
					 .worst = 1,
					 .keeps = keeps };
	struct stage_source source = { .part = part,
				       .start_ns = (s64)part * NSEC_PER_SEC };
	struct cycle_scan *scan;
	struct model *model;
	struct error err;

	machine_halt();
	cr_assert_eq(model_open(scene.path, false, &model, &err), 0);
	source.model = model;
	scan = cycle_scan_new(model, &options);
	cycle_scan_work(scan, UINT64_MAX);
	cr_assert_eq(cycle_scan_read(scan, (struct interval){ 0, END_OF_TIME },
				     take_cycle, &source, &err),
		     0);
	cycle_scan_free(scan);
	model_close(model);
}

static void pass_to(enum thread_id next, s64 ns)
{
	machine_wake(next);
	machine_switch("sleeping", next, ns);
}

/* The rival feeds the feeder, and every @nth time that feeds the victim. */
static void pipeline(int label, int nth, int slow_round)
{
	machine_boot("");
	for (int i = 1; i <= 200; i++) {
		machine_wake_by(RIVAL, label, i * MS);
		machine_run(RIVAL, 18 * US);
		pass_to(FEEDER, 50 * US);
		if (i == slow_round)
			machine_preempt(HOG, 400 * US);
		if (i % nth == 0)
			pass_to(VICTIM, 30 * US);
		machine_sleep(POLL);
	}
}

static void expect_stage(size_t at, const char *words, s64 usual_ns,
			 s64 worst_ns, int late_share)
{
	const struct stage *stage = &stages.all.at[at];
	struct text text = {};

	text_stage(&text, stage);
	cr_expect_str_eq(text_string(&text), words);
	cr_expect_eq(stages_usual_ns(&stages, stage), usual_ns, "%s", words);
	cr_expect_eq(stage->worst_ns, worst_ns, "%s", words);
	cr_expect_eq(stages_share(&stages, stage, OF_LATE), late_share, "%s",
		     words);
	cr_expect_not(stage->is_inferred);
	text_free(&text);
}

static void expect_slow_feeder(const char *release)
{
	cr_assert_eq(stages.all.count, 4);
	expect_stage(0, release, 1 * US, 1 * US, 2);
	expect_stage(1, "rival 13", 19 * US, 19 * US, 38);
	expect_stage(2, "feeder 11", 50 * US, 450 * US, 900);
	expect_stage(3, "victim 10", 30 * US, 30 * US, 60);
}

Test(loop_stages, a_delay_is_its_stages_even_while_the_loop_is_learned)
{
	pipeline(LOCAL_TIMER, 1, 20);
	read_log(0);
	expect_slow_feeder("timer");
	cr_expect_eq(stages.cycles[OF_USUAL], 199);
	cr_expect_eq(stages.all.at[2].worst_at_ns, 20 * MS);
}

Test(loop_stages, an_interrupt_may_begin_the_chain)
{
	pipeline(CARD, 1, 100);
	read_log(0);
	expect_slow_feeder("interrupt card");
}

Test(loop_stages, a_stage_may_run_on_every_nth_release)
{
	pipeline(LOCAL_TIMER, 4, 100);
	read_log(0);
	expect_slow_feeder("timer");
	cr_expect_eq(stages.cycles[OF_USUAL], 49);
}

Test(loop_stages, several_logs_have_the_same_stages)
{
	pipeline(LOCAL_TIMER, 1, 0);
	read_log(0);
	cr_expect_eq(stages_share(&stages, stages.all.at, OF_LATE), -1);
	pipeline(LOCAL_TIMER, 1, 100);
	read_log(1);
	expect_slow_feeder("timer");
	cr_expect_eq(stages.all.at[2].worst_at_ns, NSEC_PER_SEC + 100 * MS);
}

Test(loop_stages, a_thread_on_its_own_timer_has_none)
{
	machine_boot("");
	machine_cycles(1, 100, 50 * US);
	read_log(0);
	cr_expect_eq(stages.all.count, 0);
}

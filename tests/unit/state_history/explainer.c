// SPDX-License-Identifier: MIT
/* An explainer must say of each cycle what explain_cycle() says of it alone. */
#include "viewer/why/explainer.h"

#include "tests/unit/causes/stacks.h"
#include "tests/unit/chaos.h"
#include "tests/unit/state_history/compare.h"
#include "viewer/why/causes.h"

/* These have events enough for a few checkpoints. */
#define CYCLES 20000
#define COMPARED_SHARE 8

static ARRAY(struct cycle) cycles;

TestSuite(explainer, .init = machine_init, .fini = machine_fini);

static void stall_timer(s64 due_ns, const char *stack, const char *counts)
{
	run_normal_before(due_ns);
	machine.ns = due_ns + 500 * US;
	fire_timer(due_ns, stack);
	finish_cycle();
	if (counts)
		machine_record("stolen %s", counts);
}

/* The feeder has slept since its last turn, which may be before the checkpoint. */
static void wait_for_feeder(void)
{
	machine_sleep(FUTEX_AT("4096"));
	machine_wake_by(FEEDER, DISK, machine.ns + 300 * US);
	machine_run(FEEDER, 50 * US);
	machine_wake(VICTIM);
	machine_record("wait " POLL);
	machine_switch("sleeping", VICTIM, 10 * US);
}

static void add_cycle(struct chaos *chaos, s64 ns)
{
	static const char *const stacks[] = {
		"moment=late_timer mode=kernel frames=\"" IOCTL_FRAMES "\"",
		"moment=late_timer mode=user", NULL, NULL
	};
	u64 dice = chaos_below(chaos, 400);

	if (dice < ARRAY_SIZE(stacks)) {
		stall_timer(ns, stacks[dice],
			    dice == 3 ? "window_ns=900000 smis=1" : NULL);
		return;
	}
	machine_wake_by(VICTIM, LOCAL_TIMER, ns);
	machine_run(VICTIM, dice == 4 ? 600 * US : USUAL_WORK);
	if (dice == 4)
		machine_record("fault_count count=200");
	else if (dice == 5)
		machine_preempt(HOG, 400 * US);
	else if (dice == 6)
		wait_for_feeder();
	machine_sleep(SLEEP_UNTIL);
}

static bool keeps_all(void *arg, const struct loop_info *loop)
{
	return true;
}

static void take_late_cycle(void *task, const struct loop *loop,
			    const struct cycle *cycle)
{
	if (loop->info.task == *(u32 *)task && lateness_of_cycle(loop, cycle))
		*array_push(&cycles) = *cycle;
}

/* Returns the reason at the end of the chain. */
static enum reason check_alone(const struct explanation *shared)
{
	const struct chain *chain = &shared->chains[0];
	const struct finding *a = &chain->links[chain->count - 1]->finding, *b;
	struct explanation alone = {};
	const char *difference;

	explain_cycle_of(&alone, shared->scan, shared->loop, &shared->cycle);
	difference = compare_trees(&alone.parts, &shared->parts) ?:
			     compare_trees(&alone.usual, &shared->usual);
	cr_assert_null(difference, "%s differs at " AT, difference,
		       shared->cycle.from_ns);
	cr_assert_eq(alone.cause, shared->cause);
	cr_assert_eq(alone.culprit, shared->culprit);
	cr_assert_eq(alone.chains[0].count, chain->count);
	b = &alone.chains[0].links[chain->count - 1]->finding;
	cr_assert(!memcmp(&a->is, &b->is, sizeof(a->is)));
	cr_assert_eq(a->stack ? a->stack->ns : 0, b->stack ? b->stack->ns : 0);
	explanation_free(&alone);
	return a->is.reason;
}

/* Most cycles come in their order, but some from anywhere, and some by their latency. */
static void explain_all(const struct cycle_scan *scan, u32 task,
			struct chaos *chaos)
{
	struct explainer *explainer = explainer_new(scan);
	u64 reasons = 0;

	array_for_each(cycle, &cycles) {
		const struct cycle *asked =
			chaos_below(chaos, 40) ?
				cycle :
				&cycles.at[chaos_below(chaos, cycles.count)];
		const struct explanation *shared = explainer_explain(
			explainer, cycle_scan_loop(scan, task), asked,
			chaos_below(chaos, 5) ? BY_RESPONSE : BY_LATENCY);

		if (!chaos_below(chaos, COMPARED_SHARE))
			reasons |= 1ULL << check_alone(shared);
	}
	cr_assert_geq(__builtin_popcountll(reasons), 5);
	explainer_free(explainer);
}

Test(explainer, answers_do_not_depend_on_earlier_ones)
{
	struct chaos chaos = { 1 };
	struct cycle_scan *scan;
	struct error err;
	u32 task;

	machine_boot(DEFAULT_CLASSES);
	for (int i = 1; i <= CYCLES; i++)
		add_cycle(&chaos, i * MS);
	machine_halt();
	cr_assert_eq(model_open(scene.path, false, &scene.model, &err), 0);
	scan = cycle_scan_new(scene.model,
			      &(struct cycle_options){ .to_ns = END_OF_TIME,
						       .worst = 1,
						       .keeps = keeps_all });
	cycle_scan_work(scan, UINT64_MAX);
	cr_assert_gt(cycle_scan_checkpoint_ns(scan, END_OF_TIME),
		     cycle_scan_checkpoint_ns(scan, CYCLES / 2 * MS));
	task = model_find_task(scene.model, VICTIM, 0);
	cr_assert_eq(cycle_scan_read(scan, (struct interval){ 0, END_OF_TIME },
				     take_late_cycle, &task, &err),
		     0);
	explain_all(scan, task, &chaos);
	free(cycles.at);
	cycle_scan_free(scan);
}

// SPDX-License-Identifier: MIT
/* The task that starved rtmond is found in what a full buffer has kept. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#include "rtmond/recorder/hog_search.h"

/* No real task has such an id, and no real thread is on such a CPU. */
enum { HOG = 5000001, BYSTANDER, CPU = 9999 };

#define WAIT_FROM 1000000
#define WAIT_TO 2000000

static struct hog_search search;
static struct run_builder builder;

static void begin_search(void)
{
	hog_search_begin(&search, RTMON_CLOCK_MONOTONIC, WAIT_FROM, WAIT_TO,
			 (int[]){ CPU, CPU });
}

static void fini(void)
{
	hog_search_free(&search);
	run_free(&builder);
}

TestSuite(hog, .init = begin_search, .fini = fini);

static void show_run(void)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_MONOTONIC, CPU, NO_TID,
				 NO_TID };
	struct run run = run_built(&builder);

	hog_search_run(&search, &origin, &run);
	run_clear(&builder);
}

static void task_runs(u32 tid, const char *name, u64 from, u64 to)
{
	for (int i = 0; i < 2; i++) {
		struct rec_context *context =
			run_add(&builder, EV_CONTEXT, i ? to : from);

		context->tid = tid;
		snprintf(context->comm, sizeof(context->comm), "%s", name);
	}
}

/* A source writes a loss as a run of its own. */
static void events_are_lost(u64 from, u64 to)
{
	struct rec_dropped *loss;

	show_run();
	loss = run_add(&builder, EV_DROPPED, from);
	loss->to_ns = to;
	show_run();
}

static void expect_hog(const char *words)
{
	char *found;

	show_run();
	found = hog_search_result(&search, WAIT_TO - WAIT_FROM);
	cr_expect_str_eq(found ?: "nobody", words);
	free(found);
	hog_search_free(&search);
	begin_search();
}

Test(hog, is_the_task_before_a_loss_of_the_newest_events)
{
	task_runs(BYSTANDER, "shell", 1000000, 1001000);
	task_runs(HOG, "hog", 1001000, 1020000);
	events_are_lost(1020000, 2000500);
	task_runs(BYSTANDER, "shell", 2000500, 2100000);
	expect_hog("probably hog 5000001 had CPU 9999");
}

/* ftrace keeps the page that was being read, and then the newest. */
Test(hog, is_the_task_after_a_loss_of_older_events)
{
	u32 earlier[] = { 0, gettid(), BYSTANDER };

	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++) {
		task_runs(earlier[i], "earlier", 1000000, 1001000);
		events_are_lost(1001000, 1970000);
		task_runs(HOG, "hog", 1970000, 1999000);
		task_runs(gettid(), "rtmond", 1999000, 2000000);
		expect_hog("probably hog 5000001 had CPU 9999");
	}
}

Test(hog, is_not_a_task_that_ran_only_after_the_wait)
{
	task_runs(0, "idle", 1000000, 1001000);
	events_are_lost(1001000, 2000500);
	task_runs(BYSTANDER, "shell", 2000500, 2100000);
	expect_hog("nobody");
}

// SPDX-License-Identifier: MIT
/* Which threads of two runs are taken for one, and which causes. */
#include <criterion/criterion.h>

#include "viewer/run/compare.h"
#include "viewer/text/text.h"

#define MOST_THREADS 4

struct thread_sketch {
	const char *comm; /* NULL ends a list */
	u8 prio;
	s64 period_ms;
};

#define THREADS(...) ((const struct thread_sketch[]){ __VA_ARGS__, {} })

/* @expected has "OLD>NEW " for each pair, and then the rest.  Tids count from 1. */
static void expect_pairs(const struct thread_sketch *old,
			 const struct thread_sketch *new, const char *expected)
{
	const struct thread_sketch *sketches[] = { old, new };
	struct run_thread threads[RUN_SIDES][MOST_THREADS];
	struct compared_thread compared[RUN_SIDES][MOST_THREADS];
	struct run_comparison comparison = {};
	struct text text = {};

	for (size_t side = 0; side < RUN_SIDES; side++)
		for (size_t i = 0; sketches[side][i].comm; i++) {
			const struct thread_sketch *sketch = &sketches[side][i];
			struct compared_run *run = &comparison.runs[side];

			threads[side][i] = (struct run_thread){
				i,
				(char *)sketch->comm,
				i + 1,
				sketch->prio,
				.period_ns = sketch->period_ms * NSEC_PER_MSEC,
				.keeps_period = sketch->period_ms
			};
			compared[side][i] =
				(struct compared_thread){ &threads[side][i] };
			*array_push(&run->run.threads) = &threads[side][i];
			*array_push(&run->threads) = &compared[side][i];
		}
	compare_match_threads(&comparison);
	for (u32 tid = 1; tid <= MOST_THREADS; tid++)
		array_for_each(pair, &comparison.pairs)
			if (pair_thread(pair, OLD_RUN)->tid == tid)
				text_printf(&text, "%u>%u ", tid,
					    pair_thread(pair, NEW_RUN)->tid);
	for (size_t side = 0; side < RUN_SIDES; side++) {
		array_for_each(thread, &comparison.unmatched[side])
			text_printf(&text, side ? ">%u " : "%u> ",
				    (*thread)->tid);
		free(comparison.unmatched[side].at);
		free(comparison.runs[side].run.threads.at);
		free(comparison.runs[side].threads.at);
	}
	cr_expect_str_eq(text_string(&text), expected);
	free(comparison.pairs.at);
	text_free(&text);
}

Test(compare_matching, names_come_first_and_then_priorities)
{
	expect_pairs(THREADS({ "a", 10, 1 }, { "b", 20, 1 }, { "c", 30, 1 }),
		     THREADS({ "b", 10, 1 }, { "a", 20, 2 }, { "d", 30, 1 }),
		     "1>2 2>1 3> >3 ");
	expect_pairs(THREADS({ "a", 10, 1 }, { "a", 20, 1 }),
		     THREADS({ "a", 20, 1 }, { "a", 10, 1 }), "1>2 2>1 ");
	expect_pairs(THREADS({ "a", 10 }, { "a", 50 }), THREADS({ "a", 45 }),
		     "2>1 1> ");
}

Test(compare_matching, a_fix_may_swap_or_raise_the_priorities_of_namesakes)
{
	expect_pairs(THREADS({ "a", 10, 10 }, { "a", 20, 1 }),
		     THREADS({ "a", 20, 10 }, { "a", 10, 1 }), "1>1 2>2 ");
	expect_pairs(THREADS({ "a", 20, 1 }, { "a", 21, 1 }),
		     THREADS({ "a", 10, 1 }, { "a", 11, 1 }), "1>1 2>2 ");
	expect_pairs(THREADS({ "a", 50, 1 }, { "a", 50, 1 }, { "a", 50, 1 }),
		     THREADS({ "a", 50, 1 }, { "a", 20, 1 }, { "a", 50, 1 }),
		     "1>1 2>2 3>3 ");
}

Test(compare_matching, an_interrupts_thread_may_be_renumbered)
{
	expect_pairs(THREADS({ "irq/41-eth0", 50 }, { "irq/42-eth1", 50 },
			     { "irq/99-enp3s0-r", 50 }, { "irq/7-spi", 50 }),
		     THREADS({ "irq/41-eth1", 50 }, { "irq/42-eth0", 50 },
			     { "irq/100-enp3s0-", 50 }, { "irq/7-spi1", 50 }),
		     "1>2 2>1 3>3 4> >4 ");
}

#define GROUP(who, source, code, stack)                               \
	&(struct tail_group)                                          \
	{                                                             \
		"preempted\tmasked\t" who "\t" source "\t" code,      \
			.cycles = 1, .incidents = 1,                  \
			.where = "\"where\":{\"stack\":[" stack "]}," \
	}

static bool is_one_cause(struct tail_group *old, struct tail_group *new,
			 const char *new_kernel)
{
	struct run_thread threads[] = { { .tail.groups = { &old, 1 } },
					{ .tail.groups = { &new, 1 } } };
	struct compared_thread sides[] = { { &threads[0] }, { &threads[1] } };
	struct thread_pair pair = { { &sides[0], &sides[1] } };
	struct run_comparison comparison = {
		.runs[OLD_RUN].machine.facts =
			(const struct log_fact[]){ { "kernel", "6.1" }, {} },
		.runs[NEW_RUN].machine.facts =
			(const struct log_fact[]){ { "kernel", new_kernel },
						   {} },
	};

	compare_causes(&comparison, &pair);
	free(pair.causes.at);
	return pair.causes.count == 1;
}

Test(compare_matching, a_cause_outlasts_the_numbers_of_a_boot)
{
	cr_expect(is_one_cause(GROUP("kworker/0:1", "", "f", ""),
			       GROUP("kworker/u8:2", "", "f", ""), "6.1"));
	cr_expect(is_one_cause(GROUP("ksoftirqd/0", "", "", ""),
			       GROUP("ksoftirqd/3", "", "", ""), "6.1"));
	cr_expect(is_one_cause(GROUP("irq/41-eth0", "", "", ""),
			       GROUP("irq/58-eth0", "", "", ""), "6.1"));
	cr_expect(is_one_cause(GROUP("", "irq 41 eth0", "", ""),
			       GROUP("", "irq 58 eth0", "", ""), "6.1"));
	cr_expect_not(is_one_cause(GROUP("", "irq 41 eth0", "", ""),
				   GROUP("", "irq 41 nvme", "", ""), "6.1"));
	cr_expect_not(is_one_cause(GROUP("hog1", "", "", ""),
				   GROUP("hog2", "", "", ""), "6.1"));
	cr_expect_not(is_one_cause(GROUP("kworker/0:1", "", "f", ""),
				   GROUP("kworker/0:1", "", "g", ""), "6.12"));
}

Test(compare_matching, a_cause_outlasts_what_a_compiler_does_to_its_function)
{
	struct tail_group *inner = GROUP("net", "", "poll [card]",
					 "\"poll+0x1c [card]\",\"ioctl+0x40\"");

	cr_expect(is_one_cause(
		inner, GROUP("net", "", "poll.isra.0 [card]", ""), "6.1"));
	cr_expect(is_one_cause(inner, GROUP("net", "", "", ""), "6.1"));
	cr_expect(is_one_cause(inner, GROUP("net", "", "ioctl", ""), "6.12"));
	cr_expect(is_one_cause(GROUP("net", "", "ioctl", ""), inner, "6.12"));
	cr_expect_not(
		is_one_cause(inner, GROUP("net", "", "ioctl", ""), "6.1"));
	cr_expect_not(is_one_cause(inner, GROUP("net", "", "io", ""), "6.12"));
}

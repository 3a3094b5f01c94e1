// SPDX-License-Identifier: MIT
/*
 * The rule on simulated loops: how often it calls like runs changed, and what it finds.
 * COMPARE_PAIRS=N tries more pairs, and prints the rates.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "tests/unit/chaos.h"
#include "viewer/run/compare_rule.h"

#define US 1000.0
#define PERIOD (1000 * US)
#define WORK (50 * US)
#define NOISE (40 * NSEC_PER_USEC)

struct simulation {
	struct chaos chaos;
	bool is_busy;
};

/* Gives the next cycle's latency. */
typedef double latency_fn(struct simulation *simulation);

struct workload {
	latency_fn *latency;
	int cycles;
	double shift_ns; /* of every cycle */
	/* This many cycles, evenly spread, are delayed by so much more. */
	int delays;
	double delay_ns;
	double deadline_ns;
	bool is_stretch; /* the delayed cycles are the last ones instead */
};

static struct simulation simulation = { { 1 } };

static double uniform(struct simulation *s)
{
	return ((double)chaos_below(&s->chaos, 1 << 30) + 0.5) / (1 << 30);
}

static double steady(struct simulation *s)
{
	return 4 * US + US * uniform(s);
}

static double exponential(struct simulation *s)
{
	return 4 * US - 10 * US * log(uniform(s));
}

static double log_normal(struct simulation *s)
{
	double radius = sqrt(-2 * log(uniform(s)));

	return 20 * US * exp(radius * cos(2 * M_PI * uniform(s)));
}

static double pareto(struct simulation *s)
{
	return 5 * US * pow(uniform(s), -1 / 1.5);
}

/* Its mean is infinite, and its longest delays are overruns of many periods. */
static double wild(struct simulation *s)
{
	return 5 * US / uniform(s);
}

static double preempted(struct simulation *s)
{
	return steady(s) + (uniform(s) < 0.01 ? 800 * US * uniform(s) : 0);
}

/* Half of its cycles are of each kind, so its median is either by chance. */
static double two_kinds(struct simulation *s)
{
	return steady(s) + (uniform(s) < 0.5 ? 100 * US : 0);
}

/* The load comes and goes, about every hundred cycles. */
static double bursty(struct simulation *s)
{
	s->is_busy ^= uniform(s) < 0.01;
	return exponential(s) * (s->is_busy ? 5 : 1);
}

static void simulate(struct run_sample *sample, struct workload load)
{
	int every = load.delays ? load.cycles / load.delays : 0;
	struct histogram all[CYCLE_MEASURES] = {};
	double backlog_ns = 0;

	*sample = (struct run_sample){ .noise_ns = { NOISE, NOISE } };
	for (int i = 0; i < load.cycles; i++) {
		double ns = backlog_ns ?:
				    load.latency(&simulation) + load.shift_ns;

		if (load.is_stretch ? i >= load.cycles - load.delays :
				      every && i % every == every / 2)
			ns += load.delay_ns;
		run_sample_add(sample,
			       (s64[]){ [BY_LATENCY] = (s64)ns,
					[BY_RESPONSE] = (s64)(ns + WORK) },
			       backlog_ns > 0,
			       load.deadline_ns &&
				       ns + WORK > load.deadline_ns);
		histogram_add(&all[BY_LATENCY], (s64)ns);
		histogram_add(&all[BY_RESPONSE], (s64)(ns + WORK));
		backlog_ns = MAX(ns + WORK - PERIOD, 0);
	}
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		run_sample_finish(sample, m, &all[m]);
		histogram_free(&all[m]);
	}
}

/* It also checks that to swap the runs swaps the answer. */
static struct sample_changes compare(struct workload old, struct workload new)
{
	struct sample_changes changes, swapped;
	struct run_sample samples[RUN_SIDES];

	simulate(&samples[0], old);
	simulate(&samples[1], new);
	changes = compare_samples(&(struct sample_pair){
		{ &samples[0], &samples[1] }, BY_RESPONSE, true });
	swapped = compare_samples(&(struct sample_pair){
		{ &samples[1], &samples[0] }, BY_RESPONSE, true });
	if (changes.whole != -swapped.whole ||
	    changes.has_rare_delay != swapped.has_rare_delay ||
	    changes.unproven_misses != -swapped.unproven_misses ||
	    changes.is_contested != swapped.is_contested ||
	    changes.is_mixed != swapped.is_mixed)
		cr_assert_fail("the rule is not symmetric");
	run_sample_free(&samples[0]);
	run_sample_free(&samples[1]);
	return changes;
}

/* The percentage of pairs in which the new run is called @change, or else changed. */
static double percent_called(const char *name, struct workload old,
			     struct workload new, enum run_change change)
{
	const char *asked = getenv("COMPARE_PAIRS");
	long pairs = asked ? strtol(asked, NULL, 10) : 100, count = 0;

	for (long i = 0; i < pairs; i++) {
		enum run_change whole = compare(old, new).whole;

		count += change ? whole == change : whole != STAYED_SAME;
	}
	if (asked)
		fprintf(stderr, "%-18s %5d against %5d cycles: %.1f%%\n", name,
			old.cycles, new.cycles,
			100.0 * (double)count / (double)pairs);
	return 100.0 * (double)count / (double)pairs;
}

static void expect_few_alarms(const char *name, latency_fn *latency, int cycles)
{
	static const int factors[][RUN_SIDES] = { { 1, 1 },
						  { 1, 10 },
						  { 5, 5 } };

	for (size_t i = 0; i < ARRAY_SIZE(factors); i++) {
		struct workload old = { latency, cycles * factors[i][OLD_RUN],
					.deadline_ns = 200 * US };
		struct workload new = old;

		new.cycles = cycles *factors[i][NEW_RUN];
		cr_expect_leq(percent_called(name, old, new, STAYED_SAME),
			      latency == wild ? 10 : 4, "%s", name);
	}
}

Test(compare_rule, like_runs_are_the_same)
{
	expect_few_alarms("steady", steady, 1000);
	expect_few_alarms("exponential", exponential, 1000);
	expect_few_alarms("two kinds", two_kinds, 1000);
	expect_few_alarms("bursty", bursty, 1000);
	expect_few_alarms("preempted", preempted, 1000);
}

Test(compare_rule, like_runs_with_heavy_tails_are_the_same)
{
	expect_few_alarms("log-normal", log_normal, 1000);
	expect_few_alarms("Pareto 1.5", pareto, 1000);
	expect_few_alarms("Pareto 1", wild, 1000);
}

/* A run that has one such delay beside a run that has none is just like a real change. */
Test(compare_rule, a_verdict_on_delays_that_a_run_may_lack_says_so)
{
	struct workload load = { preempted, 200 };
	int alarms = 0, unmarked = 0;

	for (int i = 0; i < 200; i++) {
		struct sample_changes changes = compare(load, load);

		alarms += !!changes.whole;
		unmarked += changes.whole && !changes.rests_on_outliers;
	}
	cr_expect_gt(alarms, 0);
	cr_expect_leq(unmarked, 2);
	percent_called("seldom preempted", load, load, STAYED_SAME);
}

static void expect_worse(const char *name, struct workload old,
			 struct workload new)
{
	cr_expect_geq(percent_called(name, old, new, GOT_WORSE), 95, "%s",
		      name);
}

Test(compare_rule, one_long_delay_in_a_quiet_run_is_a_change)
{
	expect_worse("one 2 ms, steady", (struct workload){ steady, 1000 },
		     (struct workload){ steady, 1000, 0, 1, 2000 * US });
	expect_worse("one 2 ms, jitter", (struct workload){ exponential, 1000 },
		     (struct workload){ exponential, 1000, 0, 1, 2000 * US });
	expect_worse("one 300 us", (struct workload){ steady, 200 },
		     (struct workload){ steady, 200, 0, 1, 300 * US });
	expect_worse("one after work",
		     (struct workload){ steady, 1000, 600 * US },
		     (struct workload){ steady, 1000, 600 * US, 1, 300 * US });
}

Test(compare_rule, a_median_that_moves_is_a_change)
{
	expect_worse("50 to 80 us", (struct workload){ steady, 200, 45 * US },
		     (struct workload){ steady, 200, 75 * US });
	expect_worse("50 to 80, heavy",
		     (struct workload){ pareto, 1000, 42 * US },
		     (struct workload){ pareto, 3000, 72 * US });
}

Test(compare_rule, delays_that_grow_or_multiply_are_a_change)
{
	expect_worse("5 grow",
		     (struct workload){ steady, 1000, 0, 5, 200 * US },
		     (struct workload){ steady, 1000, 0, 5, 2000 * US });
	expect_worse("5 become 50",
		     (struct workload){ steady, 2000, 0, 5, 500 * US },
		     (struct workload){ steady, 2000, 0, 50, 500 * US });
}

Test(compare_rule, what_is_within_the_noise_is_no_change_however_sure)
{
	struct workload old = { steady, 20000, 500 * US }, new = old;

	new.shift_ns += 20 * US;
	cr_expect_eq(compare(old, new).whole, STAYED_SAME);
	new = old = (struct workload){ steady, 20000 };
	new.delays = 2000;
	new.delay_ns = 15 * US;
	cr_expect_eq(compare(old, new).whole, STAYED_SAME);
}

/* A few page faults in every tenth cycle are such a change. */
Test(compare_rule, what_is_noise_in_one_cycle_is_a_change_in_many)
{
	struct workload quiet = { steady, 200 };

	expect_worse("every tenth", quiet,
		     (struct workload){ steady, 200, 0, 20, 30 * US });
	cr_expect_eq(compare(quiet,
			     (struct workload){ steady, 200, 0, 1, 30 * US })
			     .whole,
		     STAYED_SAME);
}

Test(compare_rule, the_worst_case_decides_a_mixed_result)
{
	struct sample_changes changes =
		compare((struct workload){ steady, 2000, 0, 10, 800 * US },
			(struct workload){ steady, 2000, 10 * US });

	cr_expect_eq(changes.whole, GOT_BETTER);
	cr_expect_eq(figure_change_proven(
			     changes.figures[BY_LATENCY][FIGURE_MEDIAN]),
		     GOT_WORSE);
	cr_expect(changes.is_mixed);
}

Test(compare_rule, an_outlier_does_not_outrank_as_large_a_change_in_every_cycle)
{
	struct workload once = { steady, 1000, 0, 1, 900 * US };
	struct sample_changes changes =
		compare(once, (struct workload){ steady, 1000, 10 * US });

	cr_expect_eq(changes.whole, GOT_BETTER);
	cr_expect(changes.is_mixed && !changes.is_contested);
	once.delay_ns = 1500 * US;
	changes = compare(once, (struct workload){ steady, 1000, 800 * US });
	cr_expect_eq(changes.whole, GOT_WORSE);
}

Test(compare_rule, a_lasting_stretch_is_no_burst)
{
	struct workload old = { steady, 2000, 0, 1, 300 * US, 200 * US };
	struct workload new = { steady, 2000, 0, 0, 300 * US, 200 * US, true };

	for (new.delays = 100; new.delays < new.cycles; new.delays *= 2) {
		struct sample_changes changes = compare(old, new);

		cr_expect_eq(changes.misses, GOT_WORSE, "%d", new.delays);
		cr_expect_eq(changes.figures[BY_RESPONSE][FIGURE_P99].proof,
			     PROVEN_BY_RATE);
	}
}

Test(compare_rule, misses_in_one_burst_are_neither_a_change_nor_the_same)
{
	struct workload once = { steady, 2000, 0, 1, 300 * US, 200 * US };
	struct workload burst = {
		steady, 2000, 0, 50, 300 * US, 200 * US, true
	};
	struct workload brief = { steady, 400, .deadline_ns = 200 * US };
	struct sample_changes changes = compare(once, burst);

	cr_expect_eq(changes.misses, STAYED_SAME);
	cr_expect_eq(changes.unproven_misses, GOT_WORSE);
	burst.delays = 100;
	changes = compare(burst, brief);
	cr_expect_eq(changes.misses, STAYED_SAME);
	cr_expect_eq(changes.unproven_misses, GOT_BETTER);
}

Test(compare_rule, short_runs_show_a_delay_far_above_the_rest)
{
	for (int cycles = 20; cycles < 200; cycles *= 2) {
		struct workload late = { steady, cycles, 0, 1, 800 * US };
		struct sample_changes changes = compare(
			(struct workload){ steady, cycles, 0, 1, 150 * US },
			late);

		expect_worse("one 800 us", (struct workload){ steady, cycles },
			     late);
		cr_expect(changes.whole == GOT_WORSE || changes.has_rare_delay,
			  "%d", cycles);
	}
}

Test(compare_rule, like_short_runs_are_the_same)
{
	expect_few_alarms("steady", steady, 20);
	expect_few_alarms("exponential", exponential, 20);
	expect_few_alarms("two kinds", two_kinds, 20);
	expect_few_alarms("log-normal", log_normal, 20);
}

Test(compare_rule, misses_are_rates_and_come_first)
{
	struct workload old = { steady, 2000, 0, 200, 300 * US, 200 * US };
	struct workload longer = { steady, 20000, 0, 2000, 300 * US, 200 * US };
	struct workload once = { steady, 2000, 0, 1, 4000 * US, 200 * US };
	struct sample_changes changes = compare(old, once);

	cr_expect_eq(compare(old, longer).whole, STAYED_SAME);
	cr_expect_eq(changes.misses, GOT_BETTER);
	cr_expect_eq(
		figure_change_proven(changes.figures[BY_RESPONSE][FIGURE_MAX]),
		GOT_WORSE);
	cr_expect_eq(changes.whole, GOT_BETTER);
}

Test(compare_rule, a_short_run_does_not_show_that_a_rare_delay_is_gone)
{
	struct sample_changes changes =
		compare((struct workload){ steady, 6000, 0, 1, 5000 * US },
			(struct workload){ steady, 1000 });

	cr_expect_eq(changes.whole, STAYED_SAME);
	cr_expect(changes.has_rare_delay);
	cr_expect_eq(rare_delay_side(&changes), OLD_RUN);
}

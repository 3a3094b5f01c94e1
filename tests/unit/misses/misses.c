// SPDX-License-Identifier: MIT
/*
 * No option, loss or cut turns a miss into an all-clear.  A simulated machine
 * knows the truth, and `rtview why --json` is judged against it.
 *
 *   MISSES_SEED=N    tries only that seed
 *   MISSES_SEEDS=N   tries so many, and reports each that fails
 *   MISSES_KEEP=DIR  keeps there the logs of the last seed that was tried
 */
#include "tests/unit/misses/trial.h"
#include "tests/unit/scratch.h"
#include "tests/unit/seeds.h"

#define USUAL_SEEDS (2UL * LOOP_SHAPES)
#define OPTION_MIXES 2
#define DEADLINE_DRAWS 20
/* With fewer cycles than this, a log need not show what is usual. */
#define CYCLES_TO_COMPARE 10

static s64 draw(struct trial *trial, s64 least, s64 most)
{
	return draw_between(&trial->chaos, least, most);
}

static bool one_in(struct trial *trial, u64 count)
{
	return draw_one_in(&trial->chaos, count);
}

static bool is_healthy(const struct trial *trial)
{
	return !trial->scenario.delay_count;
}

/* The least response that a whole log may give for the worst cycle. */
static s64 sure_worst_ns(const struct trial *trial)
{
	return true_response_ns(trial->worst) -
	       trial_error_ns(trial, trial->worst);
}

static bool has_delay(const struct trial *trial)
{
	return trial_is_delayed(trial, true_response_ns(trial->worst));
}

/* Returns -1 if a response is too near the deadline to say. */
static int count_misses(const struct trial *trial, s64 deadline_ns)
{
	int count = 0;

	array_for_each(cycle, &trial->sim.cycles) {
		s64 excess_ns = true_response_ns(cycle) - deadline_ns;

		if (llabs(excess_ns) <= trial_error_ns(trial, cycle))
			return -1;
		count += excess_ns > 0;
	}
	return count;
}

/* The deadline is one that only delays miss, and is clear of every response. */
static s64 draw_deadline(struct trial *trial)
{
	for (int i = 0; has_delay(trial) && i < DEADLINE_DRAWS; i++) {
		s64 ns = draw(trial, trial->median_ns + SHORTEST_DELAY_NS / 2,
			      sure_worst_ns(trial));

		if (count_misses(trial, ns) > 0)
			return ns;
	}
	return true_response_ns(trial->worst) + trial->median_ns +
	       draw(trial, 2 * MARK_ERROR_NS, SHORTEST_DELAY_NS);
}

static void add_thread_option(struct trial *trial)
{
	static const char *const patterns[] = { "con*", "*rol", "c*l" };

	if (one_in(trial, 3))
		text_printf(&trial->options, " --thread %u",
			    trial->victim->tid);
	else
		text_printf(&trial->options, " --thread %s",
			    one_in(trial, 2) ?
				    trial->victim->comm :
				    patterns[draw(trial, 0,
						  ARRAY_SIZE(patterns) - 1)]);
}

/* The whole log */

/* Returns NULL if no cycle was released when the first answer begins. */
static const struct true_cycle *explained_cycle(const struct trial *trial)
{
	const struct explained_cycle *answer = trial->reply.answers.at;
	const struct true_cycle *nearest = NULL;
	s64 least_ns = MARK_ERROR_NS;

	array_for_each(cycle, &trial->sim.cycles) {
		s64 ns = llabs(cycle->release_ns - answer->from_ns);

		if (ns <= least_ns) {
			least_ns = ns;
			nearest = cycle;
		}
	}
	return nearest;
}

static bool ranks_victim_first(struct trial *trial)
{
	const struct reply *reply = &trial->reply;

	if (reply->threads.count &&
	    reply->threads.at->tid == trial->victim->tid &&
	    reply->answers.at->tid == trial->victim->tid)
		return true;
	trial_fail(trial, "the victim's cycles do not come first");
	return false;
}

/* Two gaps of a poller that nearly touch may be counted as one. */
static s64 fewest_cycles(const struct trial *trial)
{
	const struct true_cycle *cycles = trial->sim.cycles.at;
	size_t count = trial->sim.cycles.count;

	for (size_t i = 1; trial->scenario.shape == SHAPE_POLLER &&
			   i < trial->sim.cycles.count;
	     i++)
		count -= cycles[i].release_ns - cycles[i - 1].end_ns <
			 MARK_ERROR_NS;
	return count;
}

static void check_worst_cycle(struct trial *trial)
{
	const struct ranked_thread *thread = trial->reply.threads.at;
	const struct true_cycle *cycle = explained_cycle(trial);

	if (thread->worst_ns < sure_worst_ns(trial))
		trial_fail(trial, "worst_ns is below the truth: %" PRId64,
			   thread->worst_ns);
	if (!cycle || true_response_ns(cycle) + trial_error_ns(trial, cycle) <
			      sure_worst_ns(trial))
		trial_fail(trial, "the first answer is not the worst cycle");
	if (thread->cycles < fewest_cycles(trial) ||
	    thread->cycles > (s64)trial->sim.cycles.count)
		trial_fail(trial, "the count of cycles is wrong: %" PRId64,
			   thread->cycles);
}

static void check_unusual(struct trial *trial, bool is_late)
{
	if (reply_unusual(&trial->reply) != (is_late ? JSON_TRUE : JSON_FALSE))
		trial_fail(trial, is_late ? "a miss is not called late" :
					    "a healthy run gets no all-clear");
}

static void check_counts(struct trial *trial)
{
	s64 deadline_ns = draw_deadline(trial);
	int misses = count_misses(trial, deadline_ns);

	add_thread_option(trial);
	trial_ask(trial, deadline_ns);
	if (!ranks_victim_first(trial))
		return;
	if (misses > 0 || is_healthy(trial))
		check_unusual(trial, misses);
	check_worst_cycle(trial);
	if (misses >= 0 && trial_victim_missed(trial) != misses)
		trial_fail(trial, "missed is wrong: %" PRId64 ", not %d",
			   MAX(trial_victim_missed(trial), -1), misses);
}

static bool explains_a_culprit(const struct trial *trial)
{
	const struct explained_cycle *answer = trial->reply.answers.at;

	for (int i = 0; answer && i < trial->sim.thread_count; i++)
		if (trial->sim.threads[i].spec.tid == answer->tid)
			return trial->sim.threads[i].delay;
	return false;
}

static void check_without_deadline(struct trial *trial)
{
	if (one_in(trial, 2))
		add_thread_option(trial);
	trial_ask(trial, NO_DEADLINE);
	if (has_delay(trial) || is_healthy(trial))
		check_unusual(trial, has_delay(trial));
	if (has_delay(trial) && explains_a_culprit(trial))
		trial_fail(trial, "the culprit is explained, and not the loop");
}

/* Options */

/* No event shows when queued work starts, so it sets no standard. */
static void check_latency_ranking(struct trial *trial)
{
	const struct true_cycle *cycle;
	s64 worst_ns = 0;

	array_for_each(each, &trial->sim.cycles)
		if (!each->was_queued)
			worst_ns = MAX(worst_ns,
				       each->start_ns - each->release_ns);
	text_add(&trial->options, " --latency");
	trial_ask_of_victim(trial, NO_DEADLINE);
	if (!ranks_victim_first(trial))
		return;
	cycle = explained_cycle(trial);
	if (!cycle ||
	    cycle->start_ns - cycle->release_ns + MARK_ERROR_NS +
			    (cycle->was_queued ? trial->median_ns : 0) <
		    worst_ns)
		trial_fail(trial, "the first answer has not the worst latency");
}

static s64 draw_margin(struct trial *trial)
{
	return one_in(trial, 2) ? 0 :
				  draw(trial, 0, 8 * trial->scenario.period_ns);
}

/* Every selection includes the worst cycle. */
static void add_selection(struct trial *trial)
{
	struct text *options = &trial->options;

	if (one_in(trial, 3))
		text_printf(options, " --cpu %d", trial->victim->cpu);
	if (one_in(trial, 3)) {
		s64 ns = trial->worst->release_ns - draw_margin(trial);

		text_printf(options, " --from %" PRId64 "ns", MAX(ns, 0));
	}
	if (one_in(trial, 3))
		text_printf(options, " --to %" PRId64 "ns",
			    trial->worst->end_ns + draw_margin(trial));
}

static void check_option_mix(struct trial *trial)
{
	s64 most_ns = sure_worst_ns(trial) - 1;
	s64 deadline_ns = one_in(trial, 2) ? most_ns : draw(trial, 1, most_ns);

	if (!one_in(trial, 4))
		add_thread_option(trial);
	if (one_in(trial, 3))
		text_printf(&trial->options, " --worst %d",
			    (int)draw(trial, 1, 4));
	add_selection(trial);
	if (one_in(trial, 3))
		text_add(&trial->options, " --latency");
	else if (has_delay(trial) && one_in(trial, 3))
		deadline_ns = NO_DEADLINE;
	/* Only a healthy poller's worst response is too short to miss anything. */
	if (most_ns < 1)
		deadline_ns = NO_DEADLINE;
	trial_ask(trial, deadline_ns);
	if (most_ns >= 1)
		trial_expect_no_all_clear(trial, "the selection has a miss");
}

static void check_options(struct trial *trial)
{
	for (int i = 0; i < OPTION_MIXES; i++)
		check_option_mix(trial);
	trial_expect_response_is_counted(trial);
	if (one_in(trial, 3))
		check_latency_ranking(trial);
}

/* Losses and cuts */

/* Returns the worst cycle, or any in a healthy run. */
static const struct true_cycle *draw_target(struct trial *trial)
{
	return has_delay(trial) ?
		       trial->worst :
		       &trial->sim.cycles.at[draw(trial, 0,
						  trial->sim.cycles.count - 1)];
}

/* Returns a time in @cycle, near it or anywhere, but not after the last event. */
static s64 draw_time(struct trial *trial, const struct true_cycle *cycle)
{
	const struct simulation *sim = &trial->sim;
	s64 reach_ns = one_in(trial, 2) ? 0 :
		       one_in(trial, 3) ? sim->ns :
					  2 * trial->scenario.period_ns;
	s64 last_ns = sim->events.at[sim->events.count - 1].ns;

	return draw(trial, MAX(cycle->release_ns - reach_ns, 1),
		    MIN(cycle->end_ns + reach_ns, last_ns));
}

static void ask_of_damaged_log(struct trial *trial)
{
	s64 deadline_ns = one_in(trial, 4) ? NO_DEADLINE : draw_deadline(trial);

	if (!one_in(trial, 4))
		add_thread_option(trial);
	trial_ask(trial, deadline_ns);
	if (is_healthy(trial))
		trial_expect_not_late(trial);
}

static bool loses_victims_time(const struct trial *trial)
{
	const struct coverage *coverage = &trial->coverage;

	if (!coverage_loses_cpu(coverage, trial->victim->cpu))
		return false;
	array_for_each(event, &trial->sim.events)
		if (event->cpu == trial->victim->cpu &&
		    event->ns >= coverage->lost_from_ns &&
		    event->ns < coverage->lost_to_ns)
			return true;
	return false;
}

static void check_loss(struct trial *trial)
{
	const struct true_cycle *target = draw_target(trial);
	s64 one_ns = draw_time(trial, target);
	s64 other_ns = draw_time(trial, target);
	struct coverage coverage = {
		.to_ns = trial->sim.ns,
		.lost_from_ns = MIN(one_ns, other_ns),
		.lost_to_ns = MAX(one_ns, other_ns) + 1,
	};

	coverage.lost_cpu =
		draw(trial, ALL_CPUS, trial->scenario.cpu_count - 1);
	coverage.notes_follow_loss = one_in(trial, 2);
	trial_write_log(trial, "loss", &coverage);
	ask_of_damaged_log(trial);
	if (trial->deadline_ns ? trial->deadline_ns < sure_worst_ns(trial) :
				 has_delay(trial))
		trial_expect_no_all_clear(trial, "a miss is lost or is left");
	if (loses_victims_time(trial))
		trial_expect_no_all_clear(trial, "the victim's time is lost");
	if (one_in(trial, 2))
		trial_expect_response_is_counted(trial);
}

static bool cuts_cycle(s64 edge_ns, const struct true_cycle *cycle)
{
	return cycle->release_ns + MARK_ERROR_NS < edge_ns &&
	       edge_ns < cycle->end_ns - MARK_ERROR_NS;
}

static bool admits_doubt(const char *verdict)
{
	return strcasestr(verdict, "at least") ||
	       strcasestr(verdict, "cannot tell") ||
	       strcasestr(verdict, "unknown");
}

/* A log with no end mark shows each CPU only until its last event. */
static s64 shown_until_ns(const struct trial *trial)
{
	s64 until_ns = trial->coverage.to_ns;

	for (int cpu = 0; trial->coverage.lacks_end_mark &&
			  cpu < trial->sim.scenario->cpu_count;
	     cpu++) {
		s64 ns = 0;

		array_for_each(event, &trial->sim.events)
			if (event->cpu == cpu &&
			    event->ns <= trial->coverage.to_ns)
				ns = event->ns;
		until_ns = MIN(until_ns, ns);
	}
	return until_ns;
}

/* A cycle counts from its release, so an overdue thread's does too. */
static void check_what_remains(struct trial *trial)
{
	const struct coverage *coverage = &trial->coverage;
	s64 longest_ns = 0, to_ns = shown_until_ns(trial);
	bool is_cut = false;
	int count = 0;

	array_for_each(cycle, &trial->sim.cycles) {
		s64 ns = MIN(cycle->end_ns, to_ns) -
			 MAX(cycle->release_ns, coverage->from_ns);

		count += ns > 0 &&
			 !trial_is_delayed(trial, true_response_ns(cycle));
		longest_ns = MAX(longest_ns, ns - trial_error_ns(trial, cycle));
		is_cut |= cuts_cycle(coverage->from_ns, cycle) ||
			  (cuts_cycle(coverage->to_ns, cycle) &&
			   cuts_cycle(to_ns, cycle));
	}
	if (trial->deadline_ns ? longest_ns > trial->deadline_ns :
				 count >= CYCLES_TO_COMPARE &&
					 trial_is_delayed(trial, longest_ns))
		trial_expect_no_all_clear(trial, "what is left is a miss");
	if (is_cut && !trial_victim_missed(trial) &&
	    trial->reply.answers.at->tid == trial->victim->tid &&
	    !admits_doubt(trial->reply.answers.at->verdict))
		trial_fail(trial, "missed is 0, with no word of a cut cycle");
}

static void check_cut(struct trial *trial)
{
	s64 edge_ns = draw_time(trial, draw_target(trial));
	struct coverage coverage = { .to_ns = trial->sim.ns };

	if (one_in(trial, 2)) {
		coverage.from_ns = edge_ns;
		coverage.is_snapshot = !one_in(trial, 3);
	} else {
		coverage.to_ns = edge_ns;
		coverage.lacks_end_mark = one_in(trial, 3);
	}
	trial_write_log(trial, "cut", &coverage);
	ask_of_damaged_log(trial);
	check_what_remains(trial);
	if (one_in(trial, 2))
		trial_expect_response_is_counted(trial);
}

static bool try_seed(u64 seed, const char *scratch_path)
{
	static void (*const checks[])(struct trial *) = {
		check_counts, check_without_deadline, check_options, check_loss,
		check_cut,
	};
	struct trial trial;
	struct chaos seeds;

	trial_begin(&trial, seed, scratch_path, getenv("MISSES_KEEP"));
	trial_write_log(&trial, "whole",
			&(struct coverage){ .to_ns = trial.sim.ns });
	/* A check may stop early, which must not change what the next one draws. */
	seeds = trial.chaos;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		trial.chaos.seed = chaos_below(&seeds, UINT64_MAX);
		trial.check_failed = false;
		checks[i](&trial);
	}
	trial_end(&trial);
	return !trial.failed;
}

/*
 * rtview rightly warns of the cut logs.  Only the stream is replaced, so that a
 * sanitizer can still report on descriptor 2.
 */
static void hide_warnings(void)
{
	stderr = must(fopen("/dev/null", "we"));
}

Test(misses, are_never_hidden, .init = hide_warnings)
{
	struct seeds seeds =
		seeds_to_try("MISSES_SEED", "MISSES_SEEDS", USUAL_SEEDS);
	struct scratch scratch = scratch_new();

	for (u64 seed = seeds.first; seed < seeds.end; seed++)
		seeds.failed += !try_seed(seed, scratch.path);
	seeds_check_none_failed(&seeds);
}

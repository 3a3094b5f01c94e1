// SPDX-License-Identifier: MIT
#include "tests/unit/misses/trial.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/base/sorted.h"

/* A verdict is three lines of a terminal at most. */
#define VERDICT_COLUMNS 240
/* A planted delay may lose a little of its length to what the loop does anyway. */
#define LEAST_EXCESS_NS (SHORTEST_DELAY_NS * 9 / 10)

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const s64 *)left, *(const s64 *)right);
}

static void find_worst_and_median(struct trial *trial)
{
	const struct true_cycle *cycles = trial->sim.cycles.at;
	size_t count = trial->sim.cycles.count;
	s64 *responses = new_zeroed(s64, count);

	trial->worst = cycles;
	for (size_t i = 0; i < count; i++) {
		responses[i] = true_response_ns(&cycles[i]);
		if (responses[i] > true_response_ns(trial->worst))
			trial->worst = &cycles[i];
	}
	qsort(responses, count, sizeof(*responses), compare_times);
	trial->median_ns = responses[count / 2];
	free(responses);
}

void trial_begin(struct trial *trial, u64 seed, const char *scratch_path,
		 const char *keep_directory)
{
	*trial = (struct trial){ .seed = seed,
				 .chaos = { seed },
				 .scratch_path = scratch_path,
				 .keep_directory = keep_directory };
	scenario_draw(&trial->scenario, seed % LOOP_SHAPES, &trial->chaos);
	simulation_run(&trial->sim, &trial->scenario, &trial->chaos);
	trial->victim = &trial->scenario.stages[trial->scenario.victim];
	find_worst_and_median(trial);
}

void trial_end(struct trial *trial)
{
	ask_free(&trial->reply);
	text_free(&trial->options);
	free(trial->question);
	free(trial->path);
	simulation_free(&trial->sim);
}

void trial_write_log(struct trial *trial, const char *name,
		     const struct coverage *coverage)
{
	free(trial->path);
	trial->path =
		trial->keep_directory ?
			new_string("%s/%s.rtm", trial->keep_directory, name) :
			must(strdup(trial->scratch_path));
	trial->log_name = name;
	trial->coverage = *coverage;
	logs_write(trial->path, &trial->sim, coverage);
}

/* An end that no event shows is inferred, to within one usual cycle. */
s64 trial_error_ns(const struct trial *trial, const struct true_cycle *cycle)
{
	return MARK_ERROR_NS +
	       (cycle->end_ns < cycle->run_end_ns ? trial->median_ns : 0);
}

bool trial_is_delayed(const struct trial *trial, s64 response_ns)
{
	return trial->scenario.delay_count &&
	       response_ns > trial->median_ns + LEAST_EXCESS_NS;
}

static bool is_whole(const struct trial *trial)
{
	return !trial->coverage.from_ns && !trial->coverage.lost_to_ns &&
	       trial->coverage.to_ns == trial->sim.ns;
}

/* What showed that work was queued may be lost, and then a run seems one cycle. */
static s64 longest_figure_ns(const struct trial *trial,
			     const struct true_cycle *cycle)
{
	s64 ns = true_response_ns(cycle) + trial_error_ns(trial, cycle);

	return is_whole(trial) ? ns :
				 MAX(ns, cycle->run_end_ns - cycle->release_ns +
						 MARK_ERROR_NS);
}

static void put_log_time(const struct trial *trial, struct text *out,
			 const char *before, s64 ns)
{
	text_printf(out, "%s%.6f", before,
		    (double)(ns - trial->coverage.from_ns) / NSEC_PER_SEC);
}

static void describe_truth(const struct trial *trial, struct text *out)
{
	const struct coverage *coverage = &trial->coverage;

	text_printf(out, "\n  truth: %zu cycles, median ",
		    trial->sim.cycles.count);
	text_duration(out, trial->median_ns);
	text_add(out, ", worst ");
	text_duration(out, true_response_ns(trial->worst));
	put_log_time(trial, out, " from ", trial->worst->release_ns);
	put_log_time(trial, out, " to ", trial->worst->end_ns);
	put_log_time(trial, out, "; the log ends at ", coverage->to_ns);
	if (!coverage->lost_to_ns)
		return;
	put_log_time(trial, out, ", and loses ", coverage->lost_from_ns);
	put_log_time(trial, out, " to ", coverage->lost_to_ns);
	if (coverage->lost_cpu != ALL_CPUS)
		text_printf(out, " on CPU %d", coverage->lost_cpu);
}

void trial_fail(struct trial *trial, const char *format, ...)
{
	struct text story = {};
	va_list args;

	if (trial->check_failed)
		return;
	trial->failed = trial->check_failed = true;
	printf("MISSES_SEED=%" PRIu64 ", %s: ", trial->seed, trial->log_name);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	scenario_describe(&trial->scenario, &story);
	describe_truth(trial, &story);
	printf("\n  %s\n  rtview why %s.rtm%s\n  %s\n", text_string(&story),
	       trial->log_name, trial->question,
	       trial->reply.refusal ?: trial->reply.answers.at->verdict);
	fflush(stdout);
	text_free(&story);
}

static const struct ranked_thread *ranked_victim(const struct trial *trial)
{
	array_for_each(thread, &trial->reply.threads)
		if (thread->tid == trial->victim->tid)
			return thread;
	return NULL;
}

s64 trial_victim_missed(const struct trial *trial)
{
	const struct ranked_thread *victim = ranked_victim(trial);

	return victim ? victim->missed : JSON_NULL;
}

/* The simulator's names are ASCII, and so is the rest of a verdict. */
static void check_widths(struct trial *trial)
{
	array_for_each(answer, &trial->reply.answers)
		if (strlen(answer->verdict) > VERDICT_COLUMNS)
			trial_fail(trial, "a verdict is too long: %s",
				   answer->verdict);
}

/* Without a ranking, the answer is about an interval and not a cycle. */
static bool states_a_response(const struct trial *trial,
			      const struct explained_cycle *answer)
{
	return trial->reply.threads.count &&
	       !strstr(answer->verdict, "may have");
}

static void check_response(struct trial *trial,
			   const struct explained_cycle *answer)
{
	s64 shift_ns = trial->coverage.from_ns, most_ns = 0;

	array_for_each(cycle, &trial->sim.cycles)
		if (cycle->release_ns <= answer->to_ns + shift_ns &&
		    cycle->run_end_ns >= answer->from_ns + shift_ns)
			most_ns = MAX(most_ns, longest_figure_ns(trial, cycle));
	if (answer->to_ns - answer->from_ns > MAX(most_ns, MARK_ERROR_NS))
		trial_fail(trial,
			   "a response is above the truth: %" PRId64
			   " ns from %" PRId64 ", not %" PRId64 " or less",
			   answer->to_ns - answer->from_ns, answer->from_ns,
			   most_ns);
}

static void check_ranking(struct trial *trial,
			  const struct ranked_thread *victim)
{
	s64 most_ns = 0, most_missed = 0;

	array_for_each(cycle, &trial->sim.cycles) {
		s64 ns = longest_figure_ns(trial, cycle);

		most_ns = MAX(most_ns, ns);
		most_missed += ns > trial->deadline_ns;
	}
	if (victim->worst_ns > most_ns)
		trial_fail(trial, "worst_ns is above the truth: %" PRId64,
			   victim->worst_ns);
	if (victim->missed > most_missed)
		trial_fail(trial,
			   "missed is above the truth: %" PRId64
			   ", not %" PRId64 " or less",
			   victim->missed, most_missed);
}

void trial_ask(struct trial *trial, s64 deadline_ns)
{
	struct reply *reply = &trial->reply;

	if (deadline_ns)
		text_printf(&trial->options, " --deadline %" PRId64 "ns",
			    deadline_ns);
	trial->deadline_ns = deadline_ns;
	free(trial->question);
	trial->question = must(strdup(text_string(&trial->options)));
	text_clear(&trial->options);
	ask_free(reply);
	ask_why(reply, trial->path, trial->question);
	/* A loss or a cut may leave nothing to explain, which is no all-clear. */
	if (reply->is_misuse || (reply->refusal && is_whole(trial)))
		trial_fail(trial, "the question is refused");
	check_widths(trial);
	array_for_each(answer, &reply->answers)
		if (answer->tid == trial->victim->tid &&
		    states_a_response(trial, answer))
			check_response(trial, answer);
	if (ranked_victim(trial))
		check_ranking(trial, ranked_victim(trial));
}

void trial_ask_of_victim(struct trial *trial, s64 deadline_ns)
{
	text_printf(&trial->options, " --thread %u", trial->victim->tid);
	trial_ask(trial, deadline_ns);
}

void trial_expect_no_all_clear(struct trial *trial, const char *because)
{
	const struct reply *reply = &trial->reply;

	if (reply_unusual(reply) == JSON_FALSE)
		trial_fail(trial, "unusual is false, though %s", because);
	if (!trial_victim_missed(trial) ||
	    (is_whole(trial) && reply->threads.count &&
	     !reply->threads.at->missed))
		trial_fail(trial, "missed is 0, though %s", because);
}

void trial_expect_not_late(struct trial *trial)
{
	if (reply_unusual(&trial->reply) == JSON_TRUE)
		trial_fail(trial, "a healthy run is called late");
}

void trial_expect_response_is_counted(struct trial *trial)
{
	const struct reply *reply = &trial->reply;
	const struct explained_cycle *answer = reply->answers.at;
	s64 deadline_ns;

	if (!answer || !states_a_response(trial, answer))
		return;
	deadline_ns = answer->to_ns - answer->from_ns - 1;
	if (deadline_ns < 1)
		return;
	text_printf(&trial->options, " --thread %" PRId64, answer->tid);
	trial_ask(trial, deadline_ns);
	if (!reply->threads.count || reply->threads.at->missed < 1)
		trial_fail(trial,
			   "a reported response is not counted as a miss");
}

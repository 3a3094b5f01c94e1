// SPDX-License-Identifier: MIT
/*
 * Degrades complete recordings, and has each state judged against the truth.
 *
 *   STATES_SEED=N     tries only that seed
 *   STATES_SEEDS=N    tries so many, and reports each that fails
 *   STATES_KEEP=FILE  keeps the text of the last trace that was tried
 */
#include "tests/unit/scratch.h"
#include "tests/unit/seeds.h"
#include "tests/unit/states/judge.h"
#include "tests/unit/states/sim.h"

#define SIMULATED_LINES 2500
/* Simulating takes longer than judging, so neighbouring seeds share a run. */
#define SEEDS_PER_RUN 8
/* A filter can leave so little that there is no trace to import. */
#define FEWEST_LINES 10

/* Each run is judged once with nothing lost, and then with losses of each sort. */
static unsigned int degradations_of(u64 seed)
{
	static const unsigned int losses[SEEDS_PER_RUN] = {
		0,
		REMOVE_KINDS,
		FILTER_TASKS,
		REMOVE_KINDS,
		FILTER_CPUS,
		FILTER_TASKS | REMOVE_KINDS,
		REMOVE_KINDS,
		REMOVE_KINDS | FILTER_CPUS,
	};
	unsigned int degradations = losses[seed % SEEDS_PER_RUN];
	struct chaos chaos = { ~seed };

	if (!degradations)
		return seed / SEEDS_PER_RUN % 4 &
		       (MIX_IN_UNRELATED | DROP_FLAGS);
	if (chaos_below(&chaos, 2))
		degradations |= MIX_IN_UNRELATED;
	if (!chaos_below(&chaos, 3))
		degradations |= DROP_FLAGS;
	if (!chaos_below(&chaos, 10))
		degradations |= FILTER_TASKS;
	return degradations;
}

static size_t count_related_lines(const struct degraded *trace)
{
	const struct recording *recording = trace->recording;
	size_t count = 0;

	for (size_t i = 0; i < recording->lines.count && count < FEWEST_LINES;
	     i++)
		count += trace->kept[i] &&
			 degraded_role(
				 recording->kinds
					 .at[recording->lines.at[i].kind]) !=
				 ROLE_UNRELATED;
	return count;
}

static void keep_text(const struct degraded *trace, const char *path)
{
	FILE *file;

	if (!path)
		return;
	file = fopen(path, "we");
	check(file, "cannot write %s", path);
	degraded_write(trace, file);
	fclose(file);
}

static bool try_seed(struct recording *recording, const char *test, u64 seed)
{
	struct chaos draws = { seed };
	struct playback playback;
	struct text report = {};
	struct degraded trace;
	bool passed;

	for (;;) {
		degraded_init(&trace, recording, degradations_of(seed),
			      chaos_below(&draws, UINT64_MAX));
		if (count_related_lines(&trace) >= FEWEST_LINES)
			break;
		degraded_free(&trace);
	}
	keep_text(&trace, getenv("STATES_KEEP"));
	playback_open(&playback, &trace);
	passed = judge_trace(&trace, &playback, &report);
	if (!passed)
		printf("STATES_SEED=%" PRIu64
		       " make test-unit ONLY=states/%s\n%s%s\n",
		       seed, test, text_string(&trace.story),
		       text_string(&report));
	fflush(stdout);
	playback_close(&playback);
	degraded_free(&trace);
	text_free(&report);
	return passed;
}

/*
 * The importer rightly warns of many of these traces.  Only the stream is
 * replaced, so that a sanitizer can still report on descriptor 2.
 */
static void hide_warnings(void)
{
	stderr = must(fopen("/dev/null", "we"));
}

TestSuite(states, .init = hide_warnings);

Test(states, simulated)
{
	struct seeds seeds = seeds_to_try("STATES_SEED", "STATES_SEEDS", 64);
	struct recording recording = {};

	for (u64 seed = seeds.first; seed < seeds.end; seed++) {
		if (seed == seeds.first || seed % SEEDS_PER_RUN == 0) {
			recording_free(&recording);
			recording = (struct recording){};
			sim_record(&recording, seed / SEEDS_PER_RUN,
				   SIMULATED_LINES);
		}
		seeds.failed += !try_seed(&recording, "simulated", seed);
	}
	recording_free(&recording);
	seeds_check_none_failed(&seeds);
}

static struct true_state truth_of_cpu(struct shown_state shown,
				      struct true_state before)
{
	if (shown.activity == ACT_INTERRUPT)
		return (struct true_state){ before.activity, true, before.who };
	if (shown.who == NO_WHO)
		return (struct true_state){ ACT_UNKNOWN };
	return (struct true_state){ shown.who ? ACT_RUNNING : ACT_IDLE, false,
				    shown.who };
}

/* No tid is reused in the recording.  A task is unknown until the model has it. */
static struct true_state truth_of_task(struct shown_state shown,
				       struct true_state before)
{
	if (activity_is_asleep(shown.activity))
		return (struct true_state){ ACT_BLOCKED };
	if (shown.activity == ACT_NONE && before.activity != ACT_UNKNOWN)
		return (struct true_state){ ACT_NONE };
	if (shown.activity == ACT_NONE || shown.activity == ACT_UNKNOWN ||
	    shown.who == NO_WHO)
		return (struct true_state){ ACT_UNKNOWN };
	return (struct true_state){ shown.activity == ACT_READY ? ACT_READY :
								  ACT_RUNNING,
				    shown.activity == ACT_INTERRUPT,
				    shown.who };
}

static void take_model_as_truth(struct recording *recording)
{
	struct playback playback;
	struct degraded complete;
	struct moment now = {};

	for (int cpu = 0; cpu < MOST_CPUS; cpu++)
		now.cpus[cpu].activity = ACT_UNKNOWN;
	for (int slot = 0; slot < MOST_TIDS; slot++)
		now.tasks[slot].activity = ACT_UNKNOWN;
	degraded_init(&complete, recording, 0, 0);
	playback_open(&playback, &complete);
	array_for_each(line, &recording->lines) {
		playback_advance(&playback, line->ns + NSEC_PER_USEC - 1);
		for (int cpu = 0; cpu < MOST_CPUS; cpu++)
			now.cpus[cpu] =
				truth_of_cpu(playback.cpus[cpu], now.cpus[cpu]);
		array_for_each(task, &playback.tasks)
			if (task->slot < MOST_TIDS)
				now.tasks[task->slot] = truth_of_task(
					task->state, now.tasks[task->slot]);
		*array_push(&recording->truth) = now;
	}
	playback_close(&playback);
	degraded_free(&complete);
}

Test(states, recorded)
{
	char *path = new_string("%s/tests/unit/states/guest.txt.gz",
				getenv("RTMON_TOP") ?: ".");
	struct seeds seeds = seeds_to_try("STATES_SEED", "STATES_SEEDS", 16);
	struct recording recording = {};

	recording_read(&recording, path);
	take_model_as_truth(&recording);
	for (u64 seed = seeds.first; seed < seeds.end; seed++)
		seeds.failed += !try_seed(&recording, "recorded", seed);
	recording_free(&recording);
	free(path);
	seeds_check_none_failed(&seeds);
}

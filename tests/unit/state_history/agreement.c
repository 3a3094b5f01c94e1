// SPDX-License-Identifier: MIT
/*
 * A history that has answered other questions must give the same parts as a new one.
 *
 *   HISTORY_SEEDS=N   tries so many seeds
 *   HISTORY_LOG=FILE  tries that log in place of the committed one
 */
#include "tests/unit/state_history/compare.h"
#include "tests/unit/states/playback.h"
#include "tests/unit/states/sim.h"

#define RECENT_EVENTS 128

struct quiz {
	struct chaos chaos;
	struct event recent[RECENT_EVENTS];
	ARRAY(struct question) questions;
};

static size_t answered;

TestSuite(state_history, .init = scene_init, .fini = scene_fini);

static const struct event *any_recent(struct quiz *quiz)
{
	return &quiz->recent[chaos_below(&quiz->chaos, RECENT_EVENTS)];
}

/* Intervals begin and end at events, as cycles do, or just beside them. */
static s64 any_time(struct quiz *quiz)
{
	s64 ns = any_recent(quiz)->record.ns;

	return chaos_below(&quiz->chaos, 2) ?
		       ns :
		       ns + (s64)chaos_below(&quiz->chaos, 2000);
}

static void add_question(struct quiz *quiz)
{
	const struct event *event = any_recent(quiz);
	s64 a = any_time(quiz), b = any_time(quiz);
	struct question question = { event->other == NO_TASK ? event->task :
							       event->other,
				     { MIN(a, b), MAX(a, b) } };

	if (question.task != NO_TASK && interval_ns(question.time) > 0)
		*array_push(&quiz->questions) = question;
}

/* The questions come roughly in the order of time.  One in @one_in events brings one. */
static void compare_ways(struct model *model, u64 seed, u64 one_in)
{
	struct cycle_scan *scan = scan_whole(model);
	struct replay *replay = replay_new(model);
	struct quiz quiz = { { seed } };
	struct state_history history;
	const struct event *event;

	while ((event = replay_next(replay))) {
		quiz.recent[event->seq % RECENT_EVENTS] = *event;
		if (event->seq >= RECENT_EVENTS &&
		    !chaos_below(&quiz.chaos, one_in))
			add_question(&quiz);
	}
	state_history_init(&history, scan);
	history.window_bytes = seed % 2 ? 0 : 4 * SMALL_WINDOW;
	array_for_each(question, &quiz.questions)
		check_against_new(&history, *question, seed);
	answered += quiz.questions.count;
	state_history_free(&history);
	replay_free(replay);
	cycle_scan_free(scan);
	free(quiz.questions.at);
}

static u64 seeds_to_try(u64 usual_count)
{
	const char *count = getenv("HISTORY_SEEDS");

	return count ? strtoull(count, NULL, 10) : usual_count;
}

/* Random records have none of these. */
static void add_rare_record(struct chaos *chaos)
{
	static const char *const records[] = {
		"timer function=1 late_ns=500",
		"sample_user address=4096",
		"timer function=4 late_ns=500",
		"idle_enter state=1",
		"idle_exit",
		"frequency target_cpu=0 khz=800000",
		"frequency target_cpu=0 khz=900000",
		"fault_count count=3",
		"freeze frozen=1 path=/app",
		"freeze frozen=0 path=/app",
		"switch next=3 prev_state=preempted prev_prio=30 next_prio=121",
		"switch next=0 prev_state=runnable prev_prio=30 next_prio=121",
	};
	u64 cpu = chaos_below(chaos, 3);

	script_add(scene.script, AT " cpu%" PRIu64 " %s", chaos->ns, cpu,
		   records[chaos_below(chaos, ARRAY_SIZE(records))]);
}

Test(state_history, ways_agree_on_random_records)
{
	for (u64 seed = 0; seed < seeds_to_try(2); seed++) {
		struct chaos chaos = { seed };

		script_add(scene.script, "fact idle_state 0-2 1 100 on C6");
		chaos_begin(&chaos, scene.script, "task,intr,syscall");
		script_add(
			scene.script,
			"0 note label label=4 kind=function name=sched_cfs_period_timer");
		for (int i = 0; i < 200; i++) {
			chaos_add(&chaos, scene.script, 5);
			add_rare_record(&chaos);
			add_rare_record(&chaos);
			add_rare_record(&chaos);
		}
		scene_play("");
		compare_ways(scene.model, seed, 20);
		scene_fini();
		scene_init();
	}
	cr_assert_gt(answered, 20);
}

static void compare_on_trace(struct recording *recording, u64 seed, u64 one_in)
{
	static const unsigned int losses[] = { 0, REMOVE_KINDS, FILTER_TASKS,
					       FILTER_CPUS | DROP_FLAGS,
					       REMOVE_KINDS | DROP_FLAGS };
	struct playback playback;
	struct degraded trace;
	size_t kept = 0;

	degraded_init(&trace, recording, losses[seed % ARRAY_SIZE(losses)],
		      seed);
	for (size_t i = 0; i < recording->lines.count; i++)
		kept += trace.kept[i];
	if (kept > RECENT_EVENTS) {
		playback_open(&playback, &trace);
		compare_ways(playback.model, seed, one_in);
		playback_close(&playback);
	}
	degraded_free(&trace);
}

Test(state_history, ways_agree_on_simulated_traces)
{
	/* The importer rightly warns of many of these. */
	stderr = must(fopen("/dev/null", "we"));
	for (u64 seed = 0; seed < seeds_to_try(5); seed++) {
		struct recording recording = {};

		sim_record(&recording, seed, 1000);
		compare_on_trace(&recording, seed, 20);
		recording_free(&recording);
	}
	cr_assert_gt(answered, 20);
}

Test(state_history, ways_agree_on_a_recorded_trace)
{
	char *path = new_string("%s/tests/unit/states/guest.txt.gz",
				getenv("RTMON_TOP"));
	struct recording recording = {};

	stderr = must(fopen("/dev/null", "we"));
	recording_read(&recording, path);
	for (u64 seed = 0; seed < seeds_to_try(1); seed++)
		compare_on_trace(&recording, seed, 100);
	recording_free(&recording);
	free(path);
	cr_assert_gt(answered, 10);
}

Test(state_history, ways_agree_on_a_recorded_log)
{
	char *path = new_string("%s/tests/fixtures/v1/plain.rtm",
				getenv("RTMON_TOP"));
	struct model *model;
	struct error err;

	for (u64 seed = 0; seed < seeds_to_try(1); seed++) {
		cr_assert_eq(model_open(getenv("HISTORY_LOG") ?: path, false,
					&model, &err),
			     0, "%s", err.text);
		compare_ways(model, seed, 200);
		model_close(model);
	}
	free(path);
	cr_assert_gt(answered, 10);
}

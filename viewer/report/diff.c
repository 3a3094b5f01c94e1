// SPDX-License-Identifier: MIT
/* `rtview diff`, and its JSON. */
#include "viewer/report/diff.h"

#include <errno.h>

#include "viewer/report/run_commands.h"
#include "viewer/text/why/answer.h"

static void json_change(struct text *out, const char *key,
			enum run_change change)
{
	json_string(out, key, run_change_name(change));
}

static void json_settings(struct text *out, const char *key,
			  const struct setting_changes *changes)
{
	json_open(out, key, '[');
	array_for_each(change, &changes->all) {
		char *cpus = cpulist_format(&change->cpus);

		json_open(out, NULL, '{');
		json_string(out, "key", change->key);
		json_string(out, "cpus", *cpus ? cpus : NULL);
		json_open(out, "irqs", '[');
		array_for_each(irq, &change->irqs)
			json_string(out, NULL, *irq);
		json_close(out, ']');
		for (enum run_side side = 0; side < RUN_SIDES; side++)
			json_string(out, run_side_name(side),
				    change->values[side]);
		json_close(out, '}');
		free(cpus);
	}
	json_close(out, ']');
}

static void json_seen(struct text *out, const struct thread_pair *pair)
{
	static const char *const figures[FIGURES] = {
		[FIGURE_MAX] = "max",
		[FIGURE_P999] = "p999",
		[FIGURE_P99] = "p99",
		[FIGURE_MEDIAN] = "median",
	};

	json_open(out, "seen", '{');
	json_change(out, "change", pair->seen.whole);
	json_string(out, "missed",
		    pair->has_limit ? run_change_name(pair->seen.misses) :
				      NULL);
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		json_open(out, m == BY_LATENCY ? "latency" : "response", '{');
		for (size_t f = FIGURES; f--;)
			json_change(
				out, figures[f],
				figure_change_proven(pair->seen.figures[m][f]));
		json_close(out, '}');
	}
	json_close(out, '}');
}

static void json_cause_side(struct text *out, const char *key,
			    const struct cause_side *side)
{
	if (!side->worst) {
		json_null(out, key);
		return;
	}
	json_open(out, key, '{');
	json_string(out, "culprit", side->worst->culprit);
	json_string(out, "function", side->worst->function);
	json_unsigned(out, "cycles", side->cycles);
	json_signed(out, "worst_ns", side->worst->worst_ns);
	json_close(out, '}');
}

static void json_cause(struct text *out, const struct compared_cause *cause)
{
	static const char *const fates[] = {
		[CAUSE_WENT] = "went",	       [CAUSE_CAME] = "came",
		[CAUSE_ONLY_OLD] = "only_old", [CAUSE_ONLY_NEW] = "only_new",
		[CAUSE_STAYED] = "stayed",
	};
	const struct tail_group *worst = compared_cause_worst(cause);

	json_open(out, NULL, '{');
	json_string(out, "fate", fates[cause->fate]);
	json_string(out, "cause", cause_name(worst->cause));
	json_string(out, "reason", worst->reason);
	json_string(out, "text", worst->words);
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		json_cause_side(out, run_side_name(side), &cause->sides[side]);
	json_close(out, '}');
}

static void json_thread(struct text *out, const char *key,
			const struct whole_run *run, struct run_thread *thread)
{
	json_open(out, key, '{');
	json_run_thread(out, run, thread);
	json_close(out, '}');
}

static void json_pair(struct text *out, const struct run_comparison *comparison,
		      const struct thread_pair *pair)
{
	struct text verdict = {};

	diff_text_verdict(&verdict, pair);
	json_open(out, NULL, '{');
	json_string(out, "comm", pair_thread(pair, NEW_RUN)->comm);
	json_change(out, "change", pair->change);
	json_bool(out, "cannot_tell", pair->doubt);
	json_bool(out, "mixed", pair->seen.is_mixed);
	json_string(out, "verdict", text_string(&verdict));
	json_seen(out, pair);
	json_open(out, "causes", '[');
	array_for_each(cause, &pair->causes)
		json_cause(out, cause);
	json_close(out, ']');
	json_settings(out, "settings", &pair->settings);
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		json_thread(out, run_side_name(side),
			    &comparison->runs[side].run,
			    pair_thread(pair, side));
	json_close(out, '}');
	text_free(&verdict);
}

static void json_side(struct text *out, const struct run_comparison *comparison,
		      enum run_side side)
{
	const struct compared_run *run = &comparison->runs[side];

	json_open(out, side == OLD_RUN ? "only_old" : "only_new", '[');
	array_for_each(thread, &comparison->unmatched[side])
		json_thread(out, NULL, &run->run, *thread);
	json_close(out, ']');
	json_open(out, run_side_name(side), '{');
	json_run_logs(out, &run->run);
	json_open(out, "not_recorded", '[');
	array_for_each(key, &comparison->machine.unrecorded[side])
		json_string(out, NULL, *key);
	json_close(out, ']');
	json_settings(out, "varying", &run->drift);
	json_close(out, '}');
}

static void json_comparison(struct text *out,
			    const struct run_comparison *comparison)
{
	json_open(out, NULL, '{');
	json_open(out, "threads", '[');
	array_for_each(pair, &comparison->pairs)
		json_pair(out, comparison, pair);
	json_close(out, ']');
	json_settings(out, "settings", &comparison->machine);
	json_settings(out, "recording", &comparison->recording);
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		json_side(out, comparison, side);
	json_close(out, '}');
	json_finish(out);
}

/* An empty list of threads would pass a script that looks for a worse one. */
static int check_threads(const struct run_comparison *comparison,
			 struct error *err)
{
	const struct whole_run *old = &comparison->runs[OLD_RUN].run;
	const struct whole_run *new = &comparison->runs[NEW_RUN].run;
	struct text reason = {};
	int ret;

	if (old->threads.count || new->threads.count)
		return 0;
	text_run_choice(&reason, old->has_named_thread ? old : new);
	ret = error_set(err, -ENOENT, "neither run has a thread to compare. %s",
			text_string(&reason));
	text_free(&reason);
	return ret;
}

int report_diff(struct run_command *command, struct error *err)
{
	struct run_comparison comparison = {};
	int ret = comparison_make(&comparison, command->logs, command->input,
				  &command->options, err);

	ret = ret ?: check_threads(&comparison, err);
	if (!ret && command->request->json)
		json_comparison(&command->out, &comparison);
	else if (!ret)
		diff_print(&command->out, &comparison);
	comparison_free(&comparison);
	return ret;
}

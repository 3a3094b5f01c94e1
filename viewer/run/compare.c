// SPDX-License-Identifier: MIT
/* Gives each pair of threads its verdict, and withholds one that the logs cannot bear. */
#include "viewer/run/compare.h"

#include "lib/base/sorted.h"
#include "viewer/text/describe.h"

bool pair_side_is_doubted(const struct run_comparison *comparison,
			  const struct thread_pair *pair, enum run_side side)
{
	enum loop_doubt doubt = pair_thread(pair, side)->doubt;

	array_for_each(part, &comparison->runs[side].run.parts)
		if (part->flaws.hides_losses || part->flaws.is_cut ||
		    part->flaws.is_damaged || part->flaws.is_partial)
			return true;
	/* Its times then lack a part that the other run's times have. */
	if (pair_thread(pair, side)->lacks_timers &&
	    !pair_thread(pair, other_side(side))->lacks_timers)
		return true;
	return doubt != DOUBT_NONE && doubt != DOUBT_RESPONSE;
}

/* A thread that starves has no other cycles, and that is worse than any loop. */
static bool kinds_differ(const struct thread_pair *pair)
{
	enum cycle_kind old = pair_thread(pair, OLD_RUN)->kind;
	enum cycle_kind new = pair_thread(pair, NEW_RUN)->kind;

	return old != new &&old != CYCLE_BY_STARVATION &&new !=
	       CYCLE_BY_STARVATION;
}

/* What a log hides can only make it worse, so a doubt about the worse run does not count. */
static enum pair_doubt doubt_of_side(const struct run_comparison *comparison,
				     const struct thread_pair *pair,
				     enum run_side side)
{
	enum run_change in_favour = side == NEW_RUN ? GOT_BETTER : GOT_WORSE;

	if (pair->seen.whole == -in_favour)
		return PAIR_CERTAIN;
	if (pair_side_is_doubted(comparison, pair, side))
		return PAIR_HIDDEN;
	if (!pair->seen.whole &&
	    pair->sides[side]->sample.cycles <= BRIEF_CYCLES)
		return PAIR_SHORT;
	return PAIR_CERTAIN;
}

static enum pair_doubt doubt_of_changes(const struct sample_changes *seen)
{
	if (seen->is_contested)
		return PAIR_CONTESTED;
	if (seen->unproven_misses && seen->unproven_misses != seen->whole)
		return PAIR_MISSES;
	return !seen->whole && seen->has_rare_delay ? PAIR_RARE : PAIR_CERTAIN;
}

/* If both runs are in doubt, what matters is the doubt about the one that looks better. */
static enum run_side better_looking(const struct sample_changes *seen)
{
	struct figure_change maximum =
		seen->figures[seen->decider.measure][FIGURE_MAX];

	return maximum.direction == GOT_BETTER ? NEW_RUN : OLD_RUN;
}

static void judge(const struct run_comparison *comparison,
		  struct thread_pair *pair)
{
	struct sample_pair samples = {
		.first = comparison->runs->run.options.measure,
		.has_limit = pair->has_limit,
	};

	for (enum run_side side = 0; side < RUN_SIDES; side++) {
		samples.sides[side] = &pair->sides[side]->sample;
		samples.has_background[side] =
			compare_has_background(comparison, pair, side);
	}
	pair->seen = compare_samples(&samples);
	if (kinds_differ(pair))
		pair->doubt = PAIR_UNLIKE;
	for (size_t i = 0; i < RUN_SIDES && !pair->doubt; i++) {
		pair->doubted = (better_looking(&pair->seen) + i) % RUN_SIDES;
		pair->doubt = doubt_of_side(comparison, pair, pair->doubted);
	}
	if (!pair->doubt)
		pair->doubt = doubt_of_changes(&pair->seen);
	pair->change = pair->doubt ? STAYED_SAME : pair->seen.whole;
}

static bool has_limit(const struct run_comparison *comparison,
		      const struct thread_pair *pair)
{
	const struct run_thread *old = pair_thread(pair, OLD_RUN);
	const struct run_thread *new = pair_thread(pair, NEW_RUN);

	return comparison->runs->run.options.max_latency_ns ||
	       (old->deadline_ns && new->deadline_ns) ||
	       (old->kind == CYCLE_BY_FRAME && new->kind == CYCLE_BY_FRAME);
}

static char *policy_of(const struct run_thread *thread)
{
	struct text text = {};
	char *policy;

	if (thread->prio == UNKNOWN_8)
		return NULL;
	text_policy(&text, thread->policy, thread->prio);
	policy = must(strdup(text_string(&text)));
	text_free(&text);
	return policy;
}

static char *copy(const char *string)
{
	return string ? must(strdup(string)) : NULL;
}

static char *deadline_of(const struct run_thread *thread)
{
	return thread->deadline_ns ? setting_of_duration(thread->deadline_ns) :
				     copy("none");
}

static void compare_thread_settings(struct thread_pair *pair)
{
	const struct compared_thread *old = pair->sides[OLD_RUN];
	const struct compared_thread *new = pair->sides[NEW_RUN];
	const struct run_thread *was = old->thread, *is = new->thread;

	/* An import may know a priority, but not whether it is FIFO or RR. */
	if (was->prio != is->prio ||
	    (was->policy != UNKNOWN_8 && is->policy != UNKNOWN_8))
		setting_changes_add(&pair->settings, "priority", policy_of(was),
				    policy_of(is));
	if (was->keeps_period && is->keeps_period &&
	    !compare_periods_match(was, is))
		setting_changes_add(&pair->settings, "period",
				    setting_of_duration(was->period_ns),
				    setting_of_duration(is->period_ns));
	setting_changes_add(&pair->settings, "deadline", deadline_of(was),
			    deadline_of(is));
	if (old->runtime_ns && new->runtime_ns)
		setting_changes_add(&pair->settings, "runtime",
				    setting_of_duration(old->runtime_ns),
				    setting_of_duration(new->runtime_ns));
	setting_changes_add(&pair->settings, "affinity", copy(old->affinity),
			    copy(new->affinity));
	setting_changes_add(&pair->settings, "cpu_quota", copy(old->quota),
			    copy(new->quota));
}

static u8 highest_prio(const struct thread_pair *pair)
{
	return MIN(pair_thread(pair, OLD_RUN)->prio,
		   pair_thread(pair, NEW_RUN)->prio);
}

static int urgency(const struct thread_pair *pair)
{
	if (pair->change == GOT_WORSE)
		return 3;
	return pair->doubt ? 2 : pair->change == GOT_BETTER;
}

static int by_urgency(const void *a, const void *b)
{
	return COMPARE(prio_is_realtime(highest_prio(b)),
		       prio_is_realtime(highest_prio(a))) ?:
	       COMPARE(urgency(b), urgency(a)) ?:
	       COMPARE(highest_prio(a), highest_prio(b)) ?:
	       COMPARE(pair_thread(a, NEW_RUN)->tid, pair_thread(b, NEW_RUN)->tid) ?:
	       COMPARE(pair_thread(a, NEW_RUN)->number, pair_thread(b, NEW_RUN)->number);
}

int comparison_make(struct run_comparison *comparison,
		    char *const names[RUN_SIDES],
		    const struct input_options *input,
		    const struct run_options *options, struct error *err)
{
	int ret = compare_read(comparison, names, input, options, err);
	const struct machine_view views[] = {
		comparison->runs[OLD_RUN].machine,
		comparison->runs[NEW_RUN].machine,
	};

	if (ret < 0)
		return ret;
	compare_machines(&comparison->machine, views);
	compare_recordings(&comparison->recording, views);
	array_for_each(pair, &comparison->pairs) {
		pair->has_limit = has_limit(comparison, pair);
		compare_thread_settings(pair);
		judge(comparison, pair);
		compare_causes(comparison, pair);
	}
	array_sort(&comparison->pairs, by_urgency);
	return 0;
}

void comparison_free(struct run_comparison *comparison)
{
	array_for_each(pair, &comparison->pairs) {
		free(pair->causes.at);
		setting_changes_free(&pair->settings);
	}
	free(comparison->pairs.at);
	for (size_t side = 0; side < RUN_SIDES; side++) {
		free(comparison->unmatched[side].at);
		compared_run_free(&comparison->runs[side]);
	}
	setting_changes_free(&comparison->machine);
	setting_changes_free(&comparison->recording);
}

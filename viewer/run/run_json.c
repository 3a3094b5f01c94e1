// SPDX-License-Identifier: MIT
#include "viewer/run/run_text.h"

#include <math.h>

#include "viewer/text/why/answer.h"

static void json_percentile(struct text *out, const char *key,
			    struct histogram *all, unsigned int per_mille)
{
	json_signed(out, key, histogram_percentile(all, per_mille));
}

static void json_times(struct text *out, const char *key,
		       const struct whole_run *run, struct run_times *times)
{
	static const char *const keys[] = { "min_ns",	"mean_ns", "median_ns",
					    "p99_ns",	"p999_ns", "max_ns",
					    "max_at_ns" };
	struct histogram *all = &times->all;

	json_open(out, key, '{');
	if (all->count) {
		json_signed(out, "min_ns", times->min_ns);
		json_signed(out, "mean_ns",
			    llround(times->sum_ns / (double)all->count));
		json_percentile(out, "median_ns", all, 500);
		json_percentile(out, "p99_ns", all, 990);
		json_percentile(out, "p999_ns", all, 999);
		json_signed(out, "max_ns", all->max_ns);
		json_signed(out, "max_at_ns",
			    run_place_ns(run, &times->longest));
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			json_null(out, keys[i]);
	}
	json_close(out, '}');
}

static void json_group(struct text *out, const struct whole_run *run,
		       const struct run_thread *thread,
		       const struct tail_group *group)
{
	json_open(out, NULL, '{');
	json_string(out, "cause", cause_name(group->cause));
	json_string(out, "reason", group->reason);
	if (group->culprit_tid == NO_TID) {
		json_null(out, "culprit");
	} else {
		json_open(out, "culprit", '{');
		json_unsigned(out, "tid", group->culprit_tid);
		json_string(out, "comm", group->culprit);
		json_close(out, '}');
	}
	text_add(out, group->where);
	json_string(out, "text", group->words);
	json_unsigned(out, "cycles", group->cycles);
	json_unsigned(out, "incidents", group->incidents);
	json_unsigned(out, "inferred", group->inferred);
	json_signed(out, "worst_ns", group->worst_ns);
	json_signed(out, "worst_at_ns", run_place_ns(run, &group->worst));
	json_optional(out, "every_ns", run_group_period_ns(thread, group), 0);
	json_close(out, '}');
}

static void json_sentences(struct text *out, const char *key, struct text *text)
{
	json_string(out, key, text->count ? text_string(text) : NULL);
	text_clear(text);
}

void json_run_thread(struct text *out, const struct whole_run *run,
		     struct run_thread *thread)
{
	struct text words = {};

	json_unsigned(out, "tid", thread->tid);
	json_string(out, "comm", thread->comm);
	if (thread->prio != UNKNOWN_8)
		text_policy(&words, thread->policy, thread->prio);
	json_sentences(out, "priority", &words);
	json_optional(out, "period_ns",
		      thread->keeps_period ? thread->period_ns : 0, 0);
	json_optional(out, "deadline_ns", thread->deadline_ns, 0);
	json_unsigned(out, "cycles", thread->cycles);
	json_optional(out, "missed",
		      run_thread_has_limit(run, thread) ? (s64)thread->missed :
							  -1,
		      -1);
	json_unsigned(out, "late", thread->late);
	json_unsigned(out, "unknown", thread->unknown);
	json_unsigned(out, "skipped", thread->skipped);
	text_run_doubt(&words, run, thread);
	json_sentences(out, "doubt", &words);
	text_run_remarks(&words, run, thread);
	json_sentences(out, "remarks", &words);
	json_times(out, "latency", run, &thread->times[BY_LATENCY]);
	json_times(out, "response", run, &thread->times[BY_RESPONSE]);
	json_open(out, "causes", '[');
	array_for_each(group, &thread->tail.groups)
		json_group(out, run, thread, *group);
	json_close(out, ']');
	json_stages(out, &thread->stages, thread->cycles);
	text_free(&words);
}

void json_run_threads(struct text *out, const struct whole_run *run)
{
	json_open(out, "threads", '[');
	array_for_each(thread, &run->threads) {
		json_open(out, NULL, '{');
		json_run_thread(out, run, *thread);
		json_close(out, '}');
	}
	json_close(out, ']');
}

void json_run_logs(struct text *out, const struct whole_run *run)
{
	json_open(out, "logs", '[');
	array_for_each(part, &run->parts) {
		const struct log_fact *facts = facts_list(&part->facts);

		json_open(out, NULL, '{');
		json_string(out, "path", part->input->log.path);
		json_string(out, "host", fact_find(facts, "host"));
		json_string(out, "kernel", fact_find(facts, "kernel"));
		json_signed(out, "from_ns", part->input->start_ns);
		json_signed(out, "to_ns", part->input->end_ns);
		json_unsigned(out, "dropped", part->flaws.dropped);
		json_bool(out, "whole", !run_part_is_flawed(part));
		json_close(out, '}');
	}
	json_close(out, ']');
}

// SPDX-License-Identifier: MIT
#include "viewer/report/html/worst.h"

#include "lib/base/sorted.h"
#include "viewer/report/html/explained.h"
#include "viewer/report/html/redaction.h"

/* Cycles that were not late are explained only to make up this many. */
#define FEW_EXPLAINED 3

/* Each late thread's worst comes before any thread's second cause. */
static int by_importance(const void *left, const void *right)
{
	const struct html_explained *a = left, *b = right;
	int order = COMPARE(!a->group, !b->group) ?: COMPARE(a->rank, b->rank);

	return order ?: run_thread_compare(a->thread, b->thread);
}

static int by_thread(const void *left, const void *right)
{
	const struct html_explained *a = left, *b = right;
	int order = run_thread_compare(a->thread, b->thread);

	return order ?: COMPARE(a->rank, b->rank);
}

static void add_candidates(struct html_worst *wanted,
			   const struct whole_run *run,
			   const struct run_thread *thread)
{
	const struct run_times *times = &thread->times[run->options.measure];
	const struct tail *tail = &thread->tail;

	if (!thread->late && times->all.count)
		*array_push(&wanted->cycles) =
			(struct html_explained){ thread,
						 .place = times->longest };
	for (size_t i = 0; i < MIN(tail->groups.count, HTML_MOST_EXPLAINED);
	     i++)
		*array_push(&wanted->cycles) =
			(struct html_explained){ thread, tail->groups.at[i], i,
						 tail->groups.at[i]->worst };
}

static void choose(struct html_worst *wanted, const struct whole_run *run)
{
	size_t count;

	array_for_each(thread, &run->threads)
		add_candidates(wanted, run, *thread);
	array_sort(&wanted->cycles, by_importance);
	count = MIN(wanted->cycles.count, HTML_MOST_EXPLAINED);
	while (count > FEW_EXPLAINED && !wanted->cycles.at[count - 1].group)
		count--;
	wanted->cycles.count = count;
	array_sort(&wanted->cycles, by_thread);
}

/* Moves the words of @wanted, which is of an earlier log, out of @worst. */
static bool take_earlier(struct html_worst *worst,
			 struct html_explained *wanted)
{
	array_for_each(earlier, &worst->cycles) {
		if (earlier->thread != wanted->thread ||
		    earlier->group != wanted->group ||
		    earlier->place.part != wanted->place.part)
			continue;
		earlier->rank = wanted->rank;
		*wanted = *earlier;
		*earlier = (struct html_explained){};
		return true;
	}
	return false;
}

static int explain(struct html_explained *wanted, const struct whole_run *run,
		   const struct run_part *part, struct html_redacted_log *copy,
		   struct error *err)
{
	const struct explanation *explanation =
		run_explain(part, &wanted->place);
	struct html_sources sources = { explanation, part->symbols, explanation,
					part->symbols, true };

	wanted->tid = model_task(part->model, wanted->place.task)->tid;
	if (copy && !copy->scan) {
		int ret = html_redacted_log_open(copy, part, err);

		if (ret < 0)
			return ret;
	}
	if (copy)
		html_redacted_log_explain(copy, &wanted->place, &sources);
	html_explained_write(wanted, &run->options, &sources);
	return 0;
}

int html_worst_update(struct html_worst *worst, const struct whole_run *run,
		      const struct run_part *part, bool redact,
		      struct error *err)
{
	struct html_worst wanted = {}, kept = {};
	struct html_redacted_log copy = {};
	int ret = 0;

	choose(&wanted, run);
	array_for_each(cycle, &wanted.cycles) {
		if (cycle->place.part == run_part_number(run, part))
			ret = explain(cycle, run, part, redact ? &copy : NULL,
				      err);
		else if (!take_earlier(worst, cycle))
			continue;
		if (ret < 0)
			break;
		*array_push(&kept.cycles) = *cycle;
	}
	html_redacted_log_close(&copy);
	free(wanted.cycles.at);
	html_worst_free(worst);
	*worst = kept;
	return ret;
}

const struct html_explained *html_worst_find(const struct html_worst *worst,
					     const struct run_thread *thread,
					     const struct tail_group *group)
{
	array_for_each(cycle, &worst->cycles)
		if (cycle->thread == thread && cycle->group == group)
			return cycle;
	return NULL;
}

void html_worst_free(struct html_worst *worst)
{
	array_for_each(cycle, &worst->cycles) {
		text_free(&cycle->verdict);
		text_free(&cycle->best_advice);
		text_free(&cycle->details);
	}
	free(worst->cycles.at);
}

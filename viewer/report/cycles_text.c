// SPDX-License-Identifier: MIT
#include "viewer/report/cycles.h"

#include "viewer/text/describe.h"
#include "viewer/text/wrap.h"

#define INDENT "    "
#define TIME_COLUMNS 10
/* More of these would push the first off a terminal. */
#define GROUPS_LISTED 10
#define NORMAL_THREADS_LISTED 10
/* Longer words do not push the other rows' times to the right. */
#define ALIGNED_WORDS 44

struct tail_columns {
	int count;
	int name;
	int words;
};

static void put_sentences(struct text *out, const char *indent,
			  struct text *words)
{
	if (words->count) {
		text_add(out, indent);
		wrap_line(out, text_string(words), wrap_output_width());
	}
	text_free(words);
}

static void put_heading(struct text *out, const struct whole_run *run,
			const struct run_thread *thread)
{
	struct text line = {};

	text_run_thread(out, thread);
	text_add(out, "   ");
	if (thread->prio != UNKNOWN_8) {
		text_policy(&line, thread->policy, thread->prio);
		text_add(&line, "   ");
	}
	text_run_cycles(&line, thread);
	text_add(&line, "   ");
	text_run_verdict(&line, run, thread);
	if (thread->unknown) {
		text_add(&line, "   ");
		text_grouped(&line, thread->unknown);
		text_add(&line, " unknown");
	}
	put_sentences(out, "", &line);
}

static void put_time(struct text *out, s64 ns)
{
	struct text time = {};

	text_duration(&time, ns);
	text_printf(out, "%*s", TIME_COLUMNS, text_string(&time));
	text_free(&time);
}

static void put_times(struct text *out, const struct whole_run *run,
		      const char *name, struct run_times *times)
{
	const struct cycle *longest = &times->longest.cycle;
	struct text place = {};

	if (!times->all.count)
		return;
	text_printf(out, INDENT "%-8s", name);
	put_time(out, histogram_percentile(&times->all, 500));
	put_time(out, histogram_percentile(&times->all, 990));
	put_time(out, histogram_percentile(&times->all, 999));
	put_time(out, times->all.max_ns);
	if (!cycle_is_whole(longest) && longest->end != ENDS_WITH_LOOP &&
	    (longest->release == RELEASE_UNSEEN ||
	     times->all.max_ns == cycle_ns(longest)))
		text_add(&place, "or more, ");
	else if (longest->inferences & (INFERS_QUEUE | INFERS_PERIOD))
		text_add(&place, "(inferred) ");
	text_add(&place, "at ");
	text_run_place(&place, run, &times->longest);
	put_sentences(out, " ", &place);
}

static int columns_of(const char *words)
{
	return wrap_columns(words, strlen(words));
}

static struct tail_columns measure_tail(const struct run_thread *thread)
{
	struct tail_columns columns = {};
	struct text count = {};

	text_grouped(&count, thread->late);
	columns.count = (int)count.count;
	text_free(&count);
	for (size_t i = 0; i < MIN(thread->tail.groups.count, GROUPS_LISTED);
	     i++) {
		const struct tail_group *group = thread->tail.groups.at[i];
		int words = columns_of(group->words);

		columns.name =
			MAX(columns.name, columns_of(tail_group_name(group)));
		if (words <= ALIGNED_WORDS)
			columns.words = MAX(columns.words, words);
	}
	return columns;
}

static void put_count(struct text *out, u64 count, int columns)
{
	struct text digits = {};

	text_grouped(&digits, count);
	text_printf(out, INDENT "%*s  ", columns, text_string(&digits));
	text_free(&digits);
}

static void text_worst(struct text *text, const struct whole_run *run,
		       const struct run_thread *thread,
		       const struct tail_group *group)
{
	s64 period_ns = run_group_period_ns(thread, group);

	text_add(text, "worst ");
	text_duration(text, group->worst_ns);
	if (group->worst.measure != run->options.measure)
		text_add(text, group->worst.measure == BY_LATENCY ?
				       " (latency)" :
				       " (response)");
	text_add(text, " at ");
	text_run_place(text, run, &group->worst);
	if (period_ns) {
		text_add(text, "   every ");
		text_period(text, period_ns);
	}
	if (group->inferred >= group->incidents) {
		text_add(text, "   (blame inferred)");
	} else if (group->inferred) {
		text_add(text, "   (blame inferred for ");
		text_grouped(text, group->inferred);
		text_char(text, ')');
	}
}

static void put_group(struct text *out, const struct whole_run *run,
		      const struct run_thread *thread,
		      const struct tail_group *group,
		      const struct tail_columns *columns)
{
	int start = (int)strlen(INDENT) + columns->count + columns->name + 4;
	int words = columns_of(group->words);
	int padding = MAX(columns->words - words, 0) + 3;
	struct text worst = {};

	text_worst(&worst, run, thread, group);
	put_count(out, group->cycles, columns->count);
	text_printf(out, "%-*s  ", columns->name, tail_group_name(group));
	if (words && start + words + padding + columns_of(text_string(&worst)) >
			     wrap_output_width()) {
		wrap_line(out, group->words, wrap_output_width());
		text_printf(out, "%*s", start + 2, "");
	} else {
		text_printf(out, "%s%*s", group->words, padding, "");
	}
	put_sentences(out, "", &worst);
}

static void put_tail(struct text *out, const struct whole_run *run,
		     const struct run_thread *thread)
{
	struct tail_columns columns = measure_tail(thread);
	size_t count = thread->tail.groups.count;
	u64 unlisted = thread->late;
	struct text rest = {};

	for (size_t i = 0; i < MIN(count, GROUPS_LISTED); i++) {
		put_group(out, run, thread, thread->tail.groups.at[i],
			  &columns);
		unlisted -= thread->tail.groups.at[i]->cycles;
	}
	if (!unlisted)
		return;
	put_count(out, unlisted, columns.count);
	text_printf(&rest, "in %zu more groups, which --json lists   worst ",
		    count - GROUPS_LISTED);
	text_duration(&rest, thread->tail.groups.at[GROUPS_LISTED]->worst_ns);
	put_sentences(out, "", &rest);
}

void cycles_text_thread(struct text *out, const struct whole_run *run,
			struct run_thread *thread)
{
	struct text notes = {};

	put_heading(out, run, thread);
	if (thread->times[BY_RESPONSE].all.count)
		text_printf(out, INDENT "%8s%*s%*s%*s%*s\n", "", TIME_COLUMNS,
			    "median", TIME_COLUMNS, "99%", TIME_COLUMNS,
			    "99.9%", TIME_COLUMNS, "max");
	if (thread->kind != CYCLE_BY_GAP)
		put_times(out, run, "latency", &thread->times[BY_LATENCY]);
	put_times(out, run, thread->kind == CYCLE_BY_GAP ? "gap" : "response",
		  &thread->times[BY_RESPONSE]);
	put_tail(out, run, thread);
	text_run_doubt(&notes, run, thread);
	text_run_remarks(&notes, run, thread);
	put_sentences(out, INDENT, &notes);
	cycles_put_stages(out, run, thread, INDENT);
}

static void text_unlisted(struct text *text, const struct whole_run *run,
			  size_t listed)
{
	size_t late = 0;

	if (listed == run->threads.count)
		return;
	for (size_t i = listed; i < run->threads.count; i++)
		late += !!run->threads.at[i]->late;
	text_printf(text, " --json has %zu more, of which %zu %s late.",
		    run->threads.count - listed, late,
		    late == 1 ? "was" : "were");
}

/* A loss comes first, since it bears on all that follows. */
void cycles_put_text(struct text *out, struct whole_run *run)
{
	size_t listed = run->choice == RUN_NORMAL ?
				MIN(run->threads.count, NORMAL_THREADS_LISTED) :
				run->threads.count;
	struct text words = {};

	text_run_flaws(&words, run);
	put_sentences(out, "", &words);
	for (size_t i = 0; i < listed; i++) {
		text_add(out, out->count ? "\n" : "");
		cycles_text_thread(out, run, run->threads.at[i]);
	}
	text_run_choice(&words, run);
	text_unlisted(&words, run, listed);
	text_run_logs(&words, run);
	text_add(out, words.count && out->count ? "\n" : "");
	put_sentences(out, "", &words);
}

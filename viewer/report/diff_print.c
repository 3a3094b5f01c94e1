// SPDX-License-Identifier: MIT
/* The text of `rtview diff`: the verdicts, then their figures and causes, then the settings. */
#include "viewer/report/diff.h"
#include "viewer/text/wrap.h"

#define WIDEST 80
/* These keep the text to a screen or two.  The JSON has everything. */
#define DETAILED_THREADS 4
#define CAUSES_OF_A_FATE 3

struct diff_printer {
	struct text *out;
	const struct run_comparison *comparison;
	struct text words;
	int width;
};

/* Prints @lead and the gathered words, unless there are none. */
static void put_line(struct diff_printer *printer, const char *lead)
{
	if (!printer->words.count)
		return;
	text_add(printer->out, lead);
	wrap_line(printer->out, text_string(&printer->words), printer->width);
	text_clear(&printer->words);
}

/* Likewise, but only the lines after the first are indented. */
static void put_paragraph(struct diff_printer *printer)
{
	size_t start = printer->out->count;

	put_line(printer, "  ");
	printer->out->count -= 2;
	memmove(printer->out->at + start, printer->out->at + start + 2,
		printer->out->count - start);
}

/* "servo 160", and the old tid too if that is another. */
static void text_pair(struct text *text, const struct thread_pair *pair)
{
	text_run_thread(text, pair_thread(pair, NEW_RUN));
	if (pair_thread(pair, OLD_RUN)->tid != pair_thread(pair, NEW_RUN)->tid)
		text_printf(text, " (was %u)", pair_thread(pair, OLD_RUN)->tid);
}

static void print_verdicts(struct diff_printer *printer)
{
	const struct run_comparison *comparison = printer->comparison;
	struct text *words = &printer->words;

	array_for_each(pair, &comparison->pairs) {
		text_pair(words, pair);
		text_add(words, ": ");
		diff_text_verdict(words, pair);
		put_paragraph(printer);
	}
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		array_for_each(thread, &comparison->unmatched[side]) {
			text_run_thread(words, *thread);
			text_printf(words,
				    ": runs in cycles only in the %s run: ",
				    run_side_name(side));
			text_run_cycles(words, *thread);
			text_add(words, ", ");
			text_run_verdict(words, &comparison->runs[side].run,
					 *thread);
			text_char(words, '.');
			put_paragraph(printer);
		}
}

static void put_cell(struct diff_printer *printer)
{
	text_printf(printer->out, "%11s", text_string(&printer->words));
	text_clear(&printer->words);
}

static void print_measure(struct diff_printer *printer,
			  const struct thread_pair *pair,
			  enum cycle_measure measure)
{
	const char *name = measure == BY_LATENCY ? "latency" : "response";
	size_t blanks = 0;

	for (enum run_side side = 0; side < RUN_SIDES; side++)
		if (!pair_thread(pair, side)->times[measure].all.count)
			return;
	for (enum run_side side = 0; side < RUN_SIDES; side++) {
		text_printf(printer->out, "  %-9s%s", side ? "" : name,
			    run_side_name(side));
		for (size_t f = FIGURES; f--;) {
			text_duration(&printer->words,
				      pair->sides[side]
					      ->sample.figures_ns[measure][f]);
			put_cell(printer);
		}
		text_char(printer->out, '\n');
	}
	for (size_t f = FIGURES; f-- && !pair->doubt;) {
		enum run_change change =
			figure_change_proven(pair->seen.figures[measure][f]);

		text_printf(&printer->words, "%11s",
			    change ? run_change_name(change) : "");
		blanks = change ? 0 : blanks + 11;
	}
	printer->words.count -= blanks;
	if (printer->words.count)
		text_printf(printer->out, "%14s%s\n", "",
			    text_string(&printer->words));
	text_clear(&printer->words);
}

static void print_misses(struct diff_printer *printer,
			 const struct thread_pair *pair)
{
	struct text *words = &printer->words;

	if (!pair->has_limit)
		return;
	diff_text_misses(words, &pair->sides[OLD_RUN]->sample);
	text_add(words, " -> ");
	diff_text_misses(words, &pair->sides[NEW_RUN]->sample);
	if (pair->seen.misses && !pair->doubt)
		text_printf(words, ", %s", run_change_name(pair->seen.misses));
	put_line(printer, "  misses   ");
}

static void text_cause(struct text *words, const struct compared_cause *cause)
{
	const struct tail_group *worst = compared_cause_worst(cause);
	const char *link = ": ";

	text_printf(words, "%s%s%s", tail_group_name(worst),
		    *worst->words ? ", " : "", worst->words);
	for (enum run_side side = 0; side < RUN_SIDES; side++) {
		const struct cause_side *sums = &cause->sides[side];

		if (!sums->worst)
			continue;
		text_add(words, link);
		text_grouped(words, sums->cycles);
		text_add(words, " late, worst ");
		text_duration(words, sums->worst->worst_ns);
		link = " -> ";
	}
}

static void print_causes(struct diff_printer *printer,
			 const struct thread_pair *pair)
{
	static const char *const leads[] = {
		[CAUSE_WENT] = "  went     ",
		[CAUSE_CAME] = "  came     ",
		[CAUSE_ONLY_OLD] = "  only old ",
		[CAUSE_ONLY_NEW] = "  only new ",
		[CAUSE_STAYED] = "  stayed   ",
	};

	for (enum cause_fate fate = 0; fate < ARRAY_SIZE(leads); fate++) {
		size_t count = 0;

		array_for_each(cause, &pair->causes) {
			if (cause->fate != fate || ++count > CAUSES_OF_A_FATE)
				continue;
			text_cause(&printer->words, cause);
			put_line(printer, leads[fate]);
		}
		if (count > CAUSES_OF_A_FATE)
			text_printf(printer->out, "%s%zu more\n", leads[fate],
				    count - CAUSES_OF_A_FATE);
	}
}

static void print_pair(struct diff_printer *printer,
		       const struct thread_pair *pair)
{
	struct text *words = &printer->words;

	text_char(printer->out, '\n');
	text_pair(words, pair);
	text_add(words, ": ");
	text_run_cycles(words, pair_thread(pair, OLD_RUN));
	text_add(words, " -> ");
	text_run_cycles(words, pair_thread(pair, NEW_RUN));
	put_paragraph(printer);
	diff_print_settings(printer->out, &pair->settings, printer->width);
	text_printf(printer->out, "%25s%11s%11s%11s\n", "median", "99%",
		    "99.9%", "maximum");
	print_measure(printer, pair, BY_LATENCY);
	print_measure(printer, pair, BY_RESPONSE);
	print_misses(printer, pair);
	print_causes(printer, pair);
	for (enum run_side side = 0; side < RUN_SIDES; side++) {
		const struct whole_run *run =
			&printer->comparison->runs[side].run;

		text_run_doubt(words, run, pair_thread(pair, side));
		text_run_remarks(words, run, pair_thread(pair, side));
		put_line(printer, side == OLD_RUN ? "  Old: " : "  New: ");
	}
}

static bool has_news(const struct thread_pair *pair)
{
	return pair->change || pair->doubt || pair->settings.all.count ||
	       (pair->causes.count && pair->causes.at->fate <= CAUSE_CAME);
}

static void print_pairs(struct diff_printer *printer)
{
	const struct run_comparison *comparison = printer->comparison;
	size_t count = 0;

	array_for_each(pair, &comparison->pairs)
		if ((has_news(pair) || comparison->pairs.count == 1) &&
		    ++count <= DETAILED_THREADS)
			print_pair(printer, pair);
	if (count > DETAILED_THREADS)
		text_printf(
			printer->out,
			"\n--thread or --json gives the figures of %zu more.\n",
			count - DETAILED_THREADS);
}

static void add_name(struct text *words, const char *key)
{
	text_printf(words, "%s%s", words->count ? ", " : "",
		    diff_setting_name(key));
}

static void print_side(struct diff_printer *printer, enum run_side side)
{
	const struct compared_run *run = &printer->comparison->runs[side];
	struct text *words = &printer->words;
	bool is_old = side == OLD_RUN;

	array_for_each(key, &printer->comparison->machine.unrecorded[side])
		add_name(words, *key);
	put_line(printer, is_old ? "Not recorded in the old run: " :
				   "Not recorded in the new run: ");
	array_for_each(change, &run->drift.all)
		if (change == run->drift.all.at ||
		    strcmp(change->key, change[-1].key) != 0)
			add_name(words, change->key);
	put_line(printer, is_old ? "Varies within the old run: " :
				   "Varies within the new run: ");
	text_run_flaws(words, &run->run);
	if (!run->run.threads.count)
		text_run_choice(words, &run->run);
	put_line(printer, is_old ? "Old: " : "New: ");
}

void diff_print(struct text *out, const struct run_comparison *comparison)
{
	struct diff_printer printer = {
		out, comparison, .width = MIN(wrap_output_width(), WIDEST)
	};

	print_verdicts(&printer);
	print_pairs(&printer);
	text_add(
		out,
		comparison->machine.all.count ?
			"\nThe machine's settings differ:\n" :
			"\nNo setting of the machine that both runs recorded differs.\n");
	diff_print_settings(out, &comparison->machine, printer.width);
	if (comparison->recording.all.count)
		text_add(
			out,
			"They were recorded differently, which may change figures and causes:\n");
	diff_print_settings(out, &comparison->recording, printer.width);
	for (enum run_side side = 0; side < RUN_SIDES; side++)
		print_side(&printer, side);
	text_free(&printer.words);
}

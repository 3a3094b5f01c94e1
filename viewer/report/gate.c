// SPDX-License-Identifier: MIT
/* rtview gate: passes a run only if its logs show that the limits were met. */
#include "viewer/report/gate.h"

#include <errno.h>

#include "viewer/report/answer_print.h"

int gate_parse_percentile(const char *text, u64 *share, struct error *err)
{
	char *number = strndupa(text, strcspn(text, "%"));
	s64 billionths;

	if (strlen(text) > strlen(number) + 1 ||
	    !time_parse_seconds(number, &billionths) || billionths < 100 ||
	    billionths > 100 * NSEC_PER_SEC)
		return error_set(
			err, -EINVAL,
			"--percentile takes a number above 0 and up to 100, such as 99.9, not '%s'",
			text);
	*share = (billionths + 99) / 100;
	return 0;
}

static u64 allowed_of(const struct gate *gate, const struct run_times *times)
{
	u64 count = times->all.count + times->skipped_over,
	    rest = WHOLE_SHARE - gate->share;

	return count / WHOLE_SHARE * rest +
	       count % WHOLE_SHARE * rest / WHOLE_SHARE;
}

bool gate_is_broken(const struct gate *gate, const struct run_thread *thread,
		    enum cycle_measure measure)
{
	const struct run_times *times = &thread->times[measure];

	return gate_limit_ns(gate, measure) &&
	       times->over + times->skipped_over > allowed_of(gate, times);
}

static struct breach *breach_of(struct gate *gate,
				const struct run_thread *thread,
				enum cycle_measure measure)
{
	size_t place = thread->number * CYCLE_MEASURES + measure;

	while (gate->breaches.count <= place)
		*array_push(&gate->breaches) = (struct breach){};
	return &gate->breaches.at[place];
}

static void explain_breach(struct gate *gate, const struct run_part *part,
			   const struct run_thread *thread,
			   enum cycle_measure measure)
{
	const struct cycle_place *place = &thread->times[measure].longest;
	const struct explanation *explanation = run_explain(part, place);
	struct breach *breach = breach_of(gate, thread, measure);
	struct answer answer;

	breach->thread = thread;
	breach->ns = cycle_place_length_ns(place);
	text_clear(&breach->words);
	if (gate->request->json) {
		json_answer(&breach->words, explanation, part->symbols);
		json_string(&breach->words, "log", part->input->log.path);
		return;
	}
	if (gate->run.parts.count > 1) {
		text_add(&breach->words, "In ");
		text_untrusted(&breach->words, part->input->log.path, SIZE_MAX);
		text_add(&breach->words, ":\n");
	}
	answer_write(&answer, explanation, part->symbols, false);
	text_answer(&breach->words, &answer, &answer);
	answer_free(&answer);
}

/* Which thread fails is known only after the last log, when this one is closed. */
static void end_part(void *arg, const struct whole_run *run,
		     const struct run_part *part)
{
	struct gate *gate = arg;

	array_for_each(thread, &run->threads)
		for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++)
			if (gate_limit_ns(gate, m) &&
			    (*thread)->times[m].over &&
			    (*thread)->times[m].longest.part ==
				    run_part_number(run, part))
				explain_breach(gate, part, *thread, m);
}

static void add_reason(struct gate *gate, struct text *words)
{
	if (words->count)
		*array_push(&gate->reasons) = must(strdup(text_string(words)));
	text_clear(words);
}

void text_gate_limit(struct text *text, const struct gate *gate,
		     enum cycle_measure measure)
{
	text_add(text, measure == BY_LATENCY ? "the latency limit of " :
					       "the deadline of ");
	text_duration(text, gate_limit_ns(gate, measure));
}

static void text_breach(struct text *text, const struct gate *gate,
			const struct run_thread *thread,
			enum cycle_measure measure)
{
	const struct run_times *times = &thread->times[measure];

	text_run_thread(text, thread);
	text_add(text, " missed ");
	text_gate_limit(text, gate, measure);
	text_add(text, " in ");
	text_grouped(text, times->over);
	text_add(text, " of ");
	text_grouped(text, thread->cycles);
	text_add(text, thread->cycles == 1 ? " cycle" : " cycles");
	if (gate->request->percentile && times->skipped_over) {
		text_add(text, " and in ");
		text_grouped(text, times->skipped_over);
		text_add(text, " releases that it skipped");
	}
	if (gate->request->percentile) {
		text_add(text, ", where the percentile allows ");
		text_grouped(text, allowed_of(gate, times));
	}
	text_add(text, ". The worst took ");
	text_duration(text, times->all.max_ns);
	text_char(text, '.');
}

/* Such a cycle is cut off at its frame's end, so its length is not its response. */
static void judge_frames(struct gate *gate, const struct run_thread *thread,
			 struct text *words)
{
	if (thread->failed_frames <=
	    allowed_of(gate, &thread->times[BY_RESPONSE]))
		return;
	text_run_thread(words, thread);
	text_add(words, " overran or underran ");
	text_grouped(words, thread->failed_frames);
	text_add(words, " of its frames.");
	add_reason(gate, words);
}

static void judge_doubt(struct gate *gate, const struct run_thread *thread,
			struct text *words)
{
	bool lacks_latency = gate_limit_ns(gate, BY_LATENCY) &&
			     !thread->times[BY_LATENCY].all.count;

	if (!thread->doubt && thread->cycles && !lacks_latency)
		return;
	text_run_thread(words, thread);
	text_char(words, ':');
	if (thread->doubt)
		text_run_doubt(words, &gate->run, thread);
	else if (!thread->cycles)
		text_add(words, " No whole cycle of it is in the log.");
	else
		text_add(
			words,
			" Its cycles are spans, which have no latency to limit.");
	add_reason(gate, words);
}

/* One good log must not cover for another, in which the program never ran. */
static void judge_empty_logs(struct gate *gate, struct text *words)
{
	if (!gate->run.threads.count || gate->run.parts.count == 1)
		return;
	array_for_each(part, &gate->run.parts) {
		if (!part->is_selected || part->cycles)
			continue;
		text_untrusted(words, part->input->log.path, SIZE_MAX);
		text_add(words, " has no cycle of that thread.");
		add_reason(gate, words);
	}
}

static void judge(struct gate *gate)
{
	const struct whole_run *run = &gate->run;
	struct text words = {};

	array_for_each(thread, &run->threads) {
		for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
			if (gate_is_broken(gate, *thread, m))
				text_breach(&words, gate, *thread, m);
			add_reason(gate, &words);
		}
		judge_frames(gate, *thread, &words);
	}
	if (!run->threads.count)
		text_run_choice(&words, run);
	add_reason(gate, &words);
	text_run_flaws(&words, run);
	add_reason(gate, &words);
	array_for_each(thread, &run->threads)
		judge_doubt(gate, *thread, &words);
	judge_empty_logs(gate, &words);
	text_free(&words);
}

static void gate_free(struct gate *gate)
{
	array_for_each(breach, &gate->breaches)
		text_free(&breach->words);
	array_for_each(reason, &gate->reasons)
		free(*reason);
	free(gate->breaches.at);
	free(gate->reasons.at);
	whole_run_free(&gate->run);
}

int report_gate(struct run_command *command, struct error *err)
{
	const struct request *request = command->request;
	struct gate gate = { .request = request };
	struct run_observer observer = { .end_part = end_part, .arg = &gate };
	int ret = gate_parse_percentile(request->percentile ?: "100",
					&gate.share, err);

	if (!request->deadline)
		command->options.measure = BY_LATENCY;
	ret = ret   ?:
		      whole_run_open(&gate.run, command->logs, command->input,
				     &command->options, err);
	ret = ret ?: whole_run_read(&gate.run, &observer, err);
	if (!ret) {
		judge(&gate);
		(request->json ? gate_put_json : gate_put_text)(&command->out,
								&gate);
		ret = !!gate.reasons.count;
	}
	gate_free(&gate);
	return ret;
}

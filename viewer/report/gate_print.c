// SPDX-License-Identifier: MIT
/* Prints the verdict of `rtview gate`, and what a failure is explained by. */
#include "viewer/report/gate.h"

#include "viewer/report/cycles.h"
#include "viewer/text/wrap.h"

#define REASONS_LISTED 10
#define THREADS_LISTED 10

/* The longest cycle that breaks the limit, among the threads that fail by it; or NULL. */
static struct breach *worst_breach(struct gate *gate,
				   enum cycle_measure measure)
{
	struct breach *worst = NULL;

	for (size_t i = measure; i < gate->breaches.count;
	     i += CYCLE_MEASURES) {
		struct breach *breach = &gate->breaches.at[i];

		if (breach->thread &&
		    gate_is_broken(gate, breach->thread, measure) &&
		    (!worst || breach->ns > worst->ns))
			worst = breach;
	}
	return worst;
}

static void put_explanations(struct text *out, struct gate *gate)
{
	const struct cycle_place *told = NULL;

	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		struct breach *breach = worst_breach(gate, m);
		const struct cycle_place *place;

		if (!breach)
			continue;
		place = &breach->thread->times[m].longest;
		/* A response's explanation has its latency in it. */
		if (told && told->part == place->part &&
		    told->task == place->task &&
		    told->cycle.from_ns == place->cycle.from_ns)
			continue;
		told = place;
		text_char(out, gate->request->json ? '{' : '\n');
		text_add(out, text_string(&breach->words));
		if (gate->request->json)
			json_close(out, '}');
	}
}

/* A pass names the time that it does not cover. */
static void text_exceptions(struct text *text, const struct whole_run *run)
{
	bool has_start_up = false, has_last = false, lacks_timers = false;

	array_for_each(thread, &run->threads) {
		has_start_up |= cycle_ns(&(*thread)->start_up.cycle) > 0;
		has_last |= (*thread)->last.cycle.latest_ns > 0;
		lacks_timers |= (*thread)->lacks_timers;
	}
	text_add(text, has_start_up ? " after the start-up" : "");
	text_add(text, lacks_timers ? ", from the wake-ups on" : "");
	text_add(text, has_last ? ", but the last one's end is unknown" : "");
}

static void text_pass(struct text *text, const struct gate *gate)
{
	const struct whole_run *run = &gate->run;
	u64 cycles = 0;

	array_for_each(thread, &run->threads)
		cycles += (*thread)->cycles;
	if (run->threads.count == 1)
		text_run_thread(text, run->threads.at[0]);
	else
		text_printf(text, "%zu threads", run->threads.count);
	text_add(text, " kept ");
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		if (!gate_limit_ns(gate, m))
			continue;
		text_add(text, m && gate_limit_ns(gate, 0) ? " and " : "");
		text_gate_limit(text, gate, m);
	}
	if (gate->share < WHOLE_SHARE)
		text_printf(text, " in at least %.9g%% of ",
			    (double)gate->share * 100 / WHOLE_SHARE);
	else
		text_add(text, " in all of ");
	text_grouped(text, cycles);
	text_add(text, cycles == 1 ? " cycle" : " cycles");
	text_exceptions(text, run);
	text_char(text, '.');
}

static void put_verdict(struct text *out, const struct gate *gate)
{
	size_t count = gate->reasons.count;
	int width = wrap_output_width();
	struct text words = {};

	for (size_t i = 0; i < MIN(count, REASONS_LISTED); i++) {
		text_add(out, "FAIL: ");
		wrap_line(out, gate->reasons.at[i], width);
	}
	if (count > REASONS_LISTED)
		text_printf(out, "FAIL: --json has %zu more reasons.\n",
			    count - REASONS_LISTED);
	if (count)
		return;
	text_pass(&words, gate);
	text_add(out, "PASS: ");
	wrap_line(out, text_string(&words), width);
	text_free(&words);
}

void gate_put_text(struct text *out, struct gate *gate)
{
	size_t count = gate->run.threads.count;
	struct text words = {};

	put_verdict(out, gate);
	for (size_t i = 0; i < MIN(count, THREADS_LISTED); i++) {
		text_char(out, '\n');
		cycles_text_thread(out, &gate->run, gate->run.threads.at[i]);
	}
	if (count > THREADS_LISTED)
		text_printf(&words, "`rtview cycles` lists %zu more threads.",
			    count - THREADS_LISTED);
	if (count)
		text_run_choice(&words, &gate->run);
	if (words.count) {
		text_char(out, '\n');
		wrap_line(out, text_string(&words), wrap_output_width());
	}
	put_explanations(out, gate);
	text_free(&words);
}

void gate_put_json(struct text *out, struct gate *gate)
{
	json_open(out, NULL, '{');
	json_bool(out, "pass", !gate->reasons.count);
	json_open(out, "reasons", '[');
	array_for_each(reason, &gate->reasons)
		json_string(out, NULL, *reason);
	json_close(out, ']');
	json_run_threads(out, &gate->run);
	json_open(out, "explanations", '[');
	put_explanations(out, gate);
	json_close(out, ']');
	json_run_logs(out, &gate->run);
	json_close(out, '}');
	json_finish(out);
}

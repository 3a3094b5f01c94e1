// SPDX-License-Identifier: MIT
/* rtview cycles: every cycle of a run's threads, and the late ones by cause. */
#include "viewer/report/cycles.h"

#include <errno.h>

#include "viewer/text/warn.h"

static void put_json(struct text *out, struct whole_run *run)
{
	struct text words = {};

	json_open(out, NULL, '{');
	json_run_threads(out, run);
	text_run_flaws(&words, run);
	text_run_choice(&words, run);
	json_string(out, "remark", words.count ? text_string(&words) : NULL);
	json_run_logs(out, run);
	json_close(out, '}');
	json_finish(out);
	text_free(&words);
}

/* Rows and buckets have no place for a doubt, and must not pass for the whole truth. */
static void warn_of_doubts(const struct whole_run *run)
{
	struct text words = {};

	text_run_flaws(&words, run);
	if (!run->threads.count || run->choice == RUN_NORMAL)
		text_run_choice(&words, run);
	if (words.count)
		warn_about("", text_string(&words));
	array_for_each(thread, &run->threads) {
		if (!(*thread)->doubt || (*thread)->doubt == DOUBT_RESPONSE)
			continue;
		text_clear(&words);
		text_run_thread(&words, *thread);
		text_char(&words, ':');
		text_run_doubt(&words, run, *thread);
		warn_about("", text_string(&words));
	}
	text_free(&words);
}

static int read_and_put(struct run_command *command, struct whole_run *run,
			struct error *err)
{
	const struct request *request = command->request;
	int ret;

	if (request->csv)
		ret = cycles_read_as_csv(command, run, err);
	else if (request->histogram)
		ret = cycles_read_as_histogram(command, run, err);
	else
		ret = whole_run_read(run, NULL, err);
	ret = ret ?: run_check_found(run, err);
	if (ret < 0)
		return ret;
	if (request->csv || request->histogram)
		warn_of_doubts(run);
	else if (request->json)
		put_json(&command->out, run);
	else
		cycles_put_text(&command->out, run);
	return 0;
}

int report_cycles(struct run_command *command, struct error *err)
{
	struct whole_run run;
	int ret = whole_run_open(&run, command->logs, command->input,
				 &command->options, err);

	ret = ret ?: read_and_put(command, &run, err);
	whole_run_free(&run);
	return ret;
}

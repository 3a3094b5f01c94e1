// SPDX-License-Identifier: MIT
#include "viewer/report/run_commands.h"

#include <errno.h>

#include "lib/base/cpulist.h"

/* The command line has checked these values. */
static s64 time_of(const char *text)
{
	s64 ns = 0;

	if (text)
		time_parse(text, &ns, &(struct error){});
	return ns;
}

int run_check_found(const struct whole_run *run, struct error *err)
{
	const struct run_options *options = &run->options;
	struct text words = {};

	if (run->threads.count ||
	    (!options->thread && !options->marks.span && !options->marks.begin))
		return 0;
	text_run_choice(&words, run);
	text_run_flaws(&words, run);
	words.count--;
	error_set(err, 0, "%s", text_string(&words));
	text_free(&words);
	return -ESRCH;
}

int run_command_run(struct run_command *command, run_command_fn *fn,
		    struct error *err)
{
	const struct request *request = command->request;
	char *pair = request->between ? must(strdup(request->between)) : NULL;
	char *second = pair;
	cpu_set_t cpus;
	int ret = request->cpus ? cpulist_parse(request->cpus, &cpus, err) : 0;

	command->options = (struct run_options){
		request->thread,
		request->from,
		request->to,
		request->sysroot,
		request->cpus ? &cpus : NULL,
		time_of(request->deadline),
		time_of(request->max_latency),
		request->latency ? BY_LATENCY : BY_RESPONSE,
		.marks.span = request->span,
	};
	command->options.marks.begin = strsep(&second, ",");
	command->options.marks.end = second ?: pair;
	ret = ret ?: fn(command, err);
	if (ret >= 0)
		ret = report_print(&command->out, err) ?: ret;
	command->options.cpus = NULL;
	text_free(&command->out);
	free(pair);
	return ret;
}

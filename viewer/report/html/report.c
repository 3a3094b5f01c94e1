// SPDX-License-Identifier: MIT
/* rtview report: reads a run, and writes its page. */
#include <errno.h>

#include "lib/base/io.h"
#include "lib/base/output.h"
#include "viewer/report/html/page.h"
#include "viewer/report/html/redaction.h"
#include "viewer/report/run_commands.h"

struct html_reading {
	struct html_page *page;
	int status;
	struct error err; /* with a status below 0 */
};

static void take_cycle(void *arg, const struct run_part *part,
		       const struct judged_cycle *judged)
{
	struct html_page *page = ((struct html_reading *)arg)->page;
	const struct run_thread *thread = judged->thread;

	while (page->cycles.count <= thread->number)
		*array_push(&page->cycles) = (struct html_cycles){};
	html_cycles_add(&page->cycles.at[thread->number], &judged->cycle,
			part->input->start_ns + judged->cycle.from_ns,
			judged->group);
}

static void end_part(void *arg, const struct whole_run *run,
		     const struct run_part *part)
{
	struct html_reading *reading = arg;
	struct html_page *page = reading->page;

	*array_push(&page->began_ns) =
		log_status(model_log(part->model)).start_realtime_ns;
	html_coverage_add(&page->coverage, run, part);
	if (!reading->status)
		reading->status = html_worst_update(&page->worst, run, part,
						    page->is_redacted,
						    &reading->err);
}

static int read_run(struct html_page *page, struct error *err)
{
	struct html_reading reading = { page };
	const struct run_observer observer = { take_cycle, end_part, &reading };
	int ret = whole_run_read(&page->run, &observer, err);

	ret = ret ?: run_check_found(&page->run, err);
	if (ret < 0)
		return ret;
	if (reading.status < 0)
		*err = reading.err;
	if (page->is_redacted)
		html_redact_run(&page->run);
	return reading.status;
}

static int write_report(struct html_page *page, const char *path,
			struct error *err)
{
	struct output output;
	int ret = output_open(&output, path, false, err);

	if (ret < 0)
		return ret;
	ret = read_run(page, err);
	if (!ret) {
		html_write_page(page);
		ret = io_write_all(output.fd, page->out.at, page->out.count);
		if (ret < 0)
			error_set(err, ret, "cannot write %s: %m",
				  output.parent ? path : "standard output");
	}
	return output_close(&output, ret, err);
}

int report_html(struct run_command *command, struct error *err)
{
	struct html_page page = { .is_redacted = command->redact };
	int ret = whole_run_open(&page.run, command->logs, command->input,
				 &command->options, err);

	ret = ret ?: write_report(&page, command->output, err);
	array_for_each(cycles, &page.cycles)
		html_cycles_free(cycles);
	free(page.cycles.at);
	free(page.began_ns.at);
	html_worst_free(&page.worst);
	html_coverage_free(&page.coverage);
	text_free(&page.out);
	whole_run_free(&page.run);
	return ret;
}

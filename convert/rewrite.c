// SPDX-License-Identifier: MIT
/* Writes the log's own records anew. */
#include <unistd.h>

#include "lib/base/io.h"
#include "convert/convert.h"
#include "convert/cut/cut.h"
#include "convert/import/import.h"
#include "convert/textform/textform.h"

static bool is_whole(const struct report *report)
{
	return report->from_ns <= 0 &&
	       report->to_ns >= model_end_ns(report->model);
}

int export_rtm(struct report *report, int fd, struct error *err)
{
	const struct request *request = report->request;
	struct copy_options options = { request->compress, request->redact };
	struct log *log = (struct log *)model_log(report->model);
	s64 from_ns = MAX(report->from_ns, 0);
	s64 to_ns = MIN(report->to_ns, model_end_ns(report->model));

	if (is_whole(report))
		return log_copy(&log, 1, fd, &options, err);
	return cut_log(report->model, from_ns, to_ns, fd, &options, err);
}

/* Has @copy write a temporary log, and @write export that. */
static int export_copy(export_fn *copy, export_fn *write, struct report *report,
		       int fd, struct error *err)
{
	struct report of_copy = *report;
	int log = io_scratch_file(err), ret;
	char *path;

	if (log < 0)
		return log;
	path = new_string("/proc/self/fd/%d", log);
	ret = copy(report, log, err);
	blame_scratch_if_full(report->request->path, ret, err);
	if (!ret)
		ret = model_open(path, false, &of_copy.model, err);
	if (!ret) {
		of_copy.symbols = symbols_open(model_log(of_copy.model), NULL);
		ret = write(&of_copy, fd, err);
		symbols_close(of_copy.symbols);
		model_close(of_copy.model);
	}
	free(path);
	close(log);
	return ret;
}

static int write_whole_text(struct report *report, int fd, struct error *err)
{
	return text_form_write(report->model, report->symbols, fd, err);
}

/* Text is always of a whole log, so what is to be left out goes first. */
int export_text(struct report *report, int fd, struct error *err)
{
	if (is_whole(report) && !report->request->redact)
		return write_whole_text(report, fd, err);
	return export_copy(export_rtm, write_whole_text, report, fd, err);
}

static int redact_whole(struct report *report, int fd, struct error *err)
{
	struct log *log = (struct log *)model_log(report->model);

	return log_copy(&log, 1, fd, &(struct copy_options){ .redact = true },
			err);
}

int export_redacted(export_fn *write, struct report *report, int fd,
		    struct error *err)
{
	return export_copy(redact_whole, write, report, fd, err);
}

// SPDX-License-Identifier: MIT
/* Writes the log's own records anew. */
#include <unistd.h>

#include "lib/base/io.h"
#include "viewer/convert/convert.h"
#include "viewer/convert/cut/cut.h"
#include "viewer/convert/textform/textform.h"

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

static int write_text_of(int log, int fd, struct error *err)
{
	char *path = new_string("/proc/self/fd/%d", log);
	struct model *model = NULL;
	int ret = model_open(path, false, &model, err);

	if (!ret)
		ret = text_form_write(model, fd, err);
	model_close(model);
	free(path);
	return ret;
}

/* Text is always of a whole log, so what is to be left out goes first. */
int export_text(struct report *report, int fd, struct error *err)
{
	int log, ret;

	if (is_whole(report) && !report->request->redact)
		return text_form_write(report->model, fd, err);
	log = scratch_file(err);
	if (log < 0)
		return log;
	ret = export_rtm(report, log, err);
	if (!ret)
		ret = write_text_of(log, fd, err);
	close(log);
	return ret;
}

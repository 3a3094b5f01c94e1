// SPDX-License-Identifier: MIT
/* Writes the log's own records anew. */
#include <errno.h>

#include "lib/log/copy.h"
#include "viewer/convert/convert.h"
#include "viewer/convert/textform/textform.h"

int export_rtm(struct report *report, int fd, struct error *err)
{
	const struct request *request = report->request;
	struct copy_options options = { request->compress, request->redact };
	struct log *log = (struct log *)model_log(report->model);

	return log_copy(&log, 1, fd, &options, err);
}

int export_text(struct report *report, int fd, struct error *err)
{
	return text_form_write(report->model, fd, report->request->compress,
			       err);
}

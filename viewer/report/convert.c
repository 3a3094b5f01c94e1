// SPDX-License-Identifier: MIT
/* rtview convert: writes a log anew. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/log/copy.h"
#include "viewer/report/report.h"

static int create(const char *path, struct error *err)
{
	int fd;

	if (!strcmp(path, "-"))
		return isatty(STDOUT_FILENO) ?
			       error_set(err, -EINVAL,
					 "will not write a log to a terminal") :
			       dup(STDOUT_FILENO);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_set(err, -errno, "cannot create %s: %m", path);
	return fd;
}

int report_convert(struct report *report, struct error *err)
{
	const struct request *request = report->request;
	struct copy_options options = { request->compress, request->redact };
	struct log *log = (struct log *)model_log(report->model);
	int fd = create(request->output, err), ret;

	if (fd < 0)
		return fd;
	ret = log_copy(&log, 1, fd, &options, err);
	if (close(fd) < 0 && !ret)
		ret = error_set(err, -errno, "cannot write %s: %m",
				request->output);
	if (ret < 0 && strcmp(request->output, "-") != 0)
		unlink(request->output);
	return ret;
}

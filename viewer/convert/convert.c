// SPDX-License-Identifier: MIT
#include "viewer/convert/convert.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const struct format {
	const char *name;
	export_fn *write;
} formats[] = {
	{ "rtm", export_rtm },
	{ "text", export_text },
};

static const struct format *format_of(const struct request *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(request->format ?: "rtm", formats[i].name))
			return &formats[i];
	return NULL;
}

int convert_check(const struct request *request, struct error *err)
{
	if (!request->output)
		return error_set(err, -EINVAL, "convert needs -o OUT");
	if (!format_of(request))
		return error_set(err, -EINVAL, "there is no format '%s'",
				 request->format);
	return 0;
}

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
	int fd = create(request->output, err), ret;

	if (fd < 0)
		return fd;
	ret = format_of(request)->write(report, fd, err);
	if (close(fd) < 0 && !ret)
		ret = error_set(err, -errno, "cannot write %s: %m",
				request->output);
	if (ret < 0 && strcmp(request->output, "-") != 0)
		unlink(request->output);
	return ret;
}

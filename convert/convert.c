// SPDX-License-Identifier: MIT
/* rtview convert: checks the request, and picks the format. */
#include "convert/convert.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <unistd.h>

#include "lib/log/rewrite/copy.h"
#include "convert/output.h"

enum trait {
	NATIVE = 1, /* redacts by itself */
	COMPRESSES = 2,
	PRINTABLE = 4,
	DIRECTORY = 8,
};

/* The first is for a name that has no extension. */
static const struct format {
	const char *name;
	export_fn *write;
	unsigned int traits;
	const char *extensions[3];
} formats[] = {
	{ "rtm", export_rtm, NATIVE | COMPRESSES, { ".rtm" } },
	{ "text", export_text, NATIVE | PRINTABLE, { ".txt" } },
	{ "ctf", export_ctf, DIRECTORY, { ".ctf" } },
	{ "perfetto",
	  export_perfetto,
	  0,
	  { ".pftrace", ".perfetto-trace", ".perfetto" } },
	{ "chrome", export_chrome, PRINTABLE, { ".json" } },
	{ "csv", export_csv, PRINTABLE, { ".csv" } },
};

static bool is_chosen(const struct format *format,
		      const struct request *request, const char *extension)
{
	if (request->format)
		return !strcmp(request->format, format->name);
	for (size_t i = 0; extension && i < ARRAY_SIZE(format->extensions); i++)
		if (!strcasecmp(extension, format->extensions[i] ?: ""))
			return true;
	return !extension;
}

static const struct format *format_of(const struct request *request)
{
	const char *extension =
		strrchr(basename(strdupa(request->output)), '.');

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (is_chosen(&formats[i], request, extension))
			return &formats[i];
	return NULL;
}

static bool to_standard_output(const struct request *request)
{
	return !strcmp(request->output, "-");
}

static int refuse_format(const char *name, struct error *err)
{
	struct text names = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		text_printf(&names, i ? ", %s" : "%s", formats[i].name);
	error_set(err, -EINVAL, "there is no format '%.100s': give one of %s",
		  name, text_string(&names));
	text_free(&names);
	return -EINVAL;
}

static int refuse_extension(const char *output, struct error *err)
{
	struct text extensions = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		text_printf(&extensions, i ? ", %s" : "%s",
			    formats[i].extensions[0]);
	error_set(
		err, -EINVAL,
		"the extension of %.300s names no format: use one of %s, or give --format",
		output, text_string(&extensions));
	text_free(&extensions);
	return -EINVAL;
}

int convert_check(const struct request *request, struct error *err)
{
	const struct format *format;

	if (!request->output)
		return error_set(err, -EINVAL, "convert needs -o OUT");
	if (!request->format &&
	    !fnmatch("*.@(gz|xz|zst)", request->output, FNM_EXTMATCH))
		return error_set(
			err, -EINVAL,
			"convert runs no compressor: give -z for rtm, or --format and -o - into a pipe");
	format = format_of(request);
	if (!format)
		return request->format ? refuse_format(request->format, err) :
					 refuse_extension(request->output, err);
	if (request->compress && !(format->traits & COMPRESSES))
		return error_set(err, -EINVAL,
				 "-z compresses only the format rtm, not %s",
				 format->name);
	if (to_standard_output(request) && format->traits & DIRECTORY)
		return error_set(
			err, -EINVAL,
			"%s is a directory of files, and cannot go to standard output",
			format->name);
	return 0;
}

static int check_interval(const struct report *report, struct error *err)
{
	s64 start_ns =
		(s64)log_status(model_log(report->model)).start_monotonic_ns;
	s64 end_ns = model_end_ns(report->model);
	struct text span = {};

	if (MAX(report->from_ns, 0) <= MIN(report->to_ns, end_ns))
		return 0;
	text_seconds(&span, end_ns, 9);
	text_add(&span, " s, or @");
	text_seconds(&span, start_ns, 9);
	text_add(&span, " to @");
	text_seconds(&span, (s64)((u64)start_ns + end_ns), 9);
	error_set(err, -ERANGE,
		  "the interval has none of %s, which runs from 0 to %s",
		  report->request->path, text_string(&span));
	text_free(&span);
	return -ERANGE;
}

int report_convert(struct report *report, struct error *err)
{
	const struct request *request = report->request;
	const struct format *format = format_of(request);
	int ret = check_interval(report, err);
	struct output output;

	if (ret < 0)
		return ret;
	if (to_standard_output(request) && !(format->traits & PRINTABLE) &&
	    isatty(STDOUT_FILENO))
		return error_set(err, -EINVAL,
				 "will not write a log to a terminal");
	ret = output_open(&output, request->output, format->traits & DIRECTORY,
			  err);
	if (ret < 0)
		return ret;

	if (request->flawed)
		log_mark_partial((struct log *)model_log(report->model));
	if (request->redact && !(format->traits & NATIVE))
		ret = export_redacted(format->write, report, output.fd, err);
	else
		ret = format->write(report, output.fd, err);
	return output_close(&output, ret, err);
}

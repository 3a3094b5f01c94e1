// SPDX-License-Identifier: MIT
#include "convert/convert.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <unistd.h>

#include "lib/base/output.h"
#include "convert/rewrite.h"
#include "viewer/text/text.h"
#include "viewer/text/warn.h"

enum trait {
	NATIVE = 1, /* the writer does its own redacting */
	COMPRESSES = 2,
	PRINTABLE = 4,
	DIRECTORY = 8,
};

/* The first format is the default, for a name that has no extension. */
static const struct format {
	const char *name;
	export_fn *write;
	unsigned int traits;
	const char *extensions[3];
} formats[] = {
	{ "rtm", rewrite_as_rtm, NATIVE | COMPRESSES, { ".rtm" } },
	{ "text", rewrite_as_text, NATIVE | PRINTABLE, { ".txt" } },
	{ "ctf", export_ctf, DIRECTORY, { ".ctf" } },
	{ "perfetto",
	  export_perfetto,
	  0,
	  { ".pftrace", ".perfetto-trace", ".perfetto" } },
	{ "chrome", export_chrome, PRINTABLE, { ".json" } },
	{ "csv", export_csv, PRINTABLE, { ".csv" } },
};

static bool is_chosen(const struct format *format,
		      const struct convert_options *options,
		      const char *extension)
{
	if (options->format)
		return !strcmp(options->format, format->name);
	for (size_t i = 0; extension && i < ARRAY_SIZE(format->extensions); i++)
		if (!strcasecmp(extension, format->extensions[i] ?: ""))
			return true;
	return !extension;
}

static const struct format *format_of(const struct convert_options *options)
{
	const char *extension =
		strrchr(basename(strdupa(options->output)), '.');

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (is_chosen(&formats[i], options, extension))
			return &formats[i];
	return NULL;
}

static bool to_standard_output(const struct convert_options *options)
{
	return !strcmp(options->output, "-");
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

int convert_check(const struct convert_options *options, struct error *err)
{
	const struct format *format;

	if (!options->output)
		return error_set(err, -EINVAL, "convert needs -o OUT");
	if (!options->format &&
	    !fnmatch("*.@(gz|xz|zst)", options->output, FNM_EXTMATCH))
		return error_set(
			err, -EINVAL,
			"convert runs no compressor: give -z for rtm, or --format and -o - into a pipe");
	format = format_of(options);
	if (!format)
		return options->format ? refuse_format(options->format, err) :
					 refuse_extension(options->output, err);
	if (options->compress && !(format->traits & COMPRESSES))
		return error_set(err, -EINVAL,
				 "-z compresses only the format rtm, not %s",
				 format->name);
	if (to_standard_output(options) && format->traits & DIRECTORY)
		return error_set(
			err, -EINVAL,
			"%s is a directory of files, and cannot go to standard output",
			format->name);
	return 0;
}

static int check_interval(const struct export_job *job, struct error *err)
{
	s64 start_ns =
		(s64)log_status(model_log(job->model)).start_monotonic_ns;
	s64 end_ns = model_end_ns(job->model);
	struct text span = {};

	if (MAX(job->from_ns, 0) <= MIN(job->to_ns, end_ns))
		return 0;
	text_seconds(&span, end_ns, 9);
	text_add(&span, " s, or @");
	text_seconds(&span, start_ns, 9);
	text_add(&span, " to @");
	text_seconds(&span, (s64)((u64)start_ns + end_ns), 9);
	error_set(err, -ERANGE,
		  "the interval has none of %s, which runs from 0 to %s",
		  job->path, text_string(&span));
	text_free(&span);
	return -ERANGE;
}

static int write_output(const struct convert_options *options,
			const struct export_job *job, struct error *err)
{
	const struct format *format = format_of(options);
	int ret = check_interval(job, err);
	struct output output;

	if (ret < 0)
		return ret;
	if (to_standard_output(options) && !(format->traits & PRINTABLE) &&
	    isatty(STDOUT_FILENO))
		return error_set(err, -EINVAL,
				 "will not write a log to a terminal");
	ret = output_open(&output, options->output, format->traits & DIRECTORY,
			  err);
	if (ret < 0)
		return ret;

	if (options->flawed)
		log_mark_partial((struct log *)model_log(job->model));
	if (options->redact && !(format->traits & NATIVE))
		ret = rewrite_redacted(format->write, job, output.fd, err);
	else
		ret = format->write(job, output.fd, err);
	return output_close(&output, ret, err);
}

int convert_run(const struct convert_options *options, struct error *err)
{
	struct export_job job = {
		.path = options->path,
		.output = options->output,
		.to_ns = END_OF_TIME,
		.has_from = options->from,
		.has_to = options->to,
		.copy = { .compress = options->compress,
			  .redact = options->redact },
	};
	int ret = model_open(options->file, false, &job.model, err);

	if (ret < 0)
		return ret;
	job.symbols = symbols_open(model_log(job.model), options->sysroot);
	ret = model_parse_time(job.model, options->from, &job.from_ns, err);
	ret = ret ?: model_parse_time(job.model, options->to, &job.to_ns, err);
	ret = ret ?: write_output(options, &job, err);
	warn_of_log(options->path, model_log(job.model), options->flawed);
	warn_of_symbols(job.symbols);
	symbols_close(job.symbols);
	model_close(job.model);
	return ret;
}

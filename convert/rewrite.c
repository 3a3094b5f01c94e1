// SPDX-License-Identifier: MIT
#include "convert/rewrite.h"

#include <unistd.h>

#include "lib/base/io.h"
#include "convert/cut/cut.h"
#include "convert/import/import.h"
#include "convert/textform/textform.h"

static bool is_whole(const struct export_job *job)
{
	return job->from_ns <= 0 && job->to_ns >= model_end_ns(job->model);
}

int rewrite_as_rtm(const struct export_job *job, int fd, struct error *err)
{
	struct log *log = (struct log *)model_log(job->model);
	s64 from_ns = MAX(job->from_ns, 0);
	s64 to_ns = MIN(job->to_ns, model_end_ns(job->model));

	if (is_whole(job))
		return log_copy(&log, 1, fd, &job->copy, err);
	return cut_log(job->model, from_ns, to_ns, fd, &job->copy, err);
}

/* Has @copy write a temporary log, and @write export that. */
static int export_copy(export_fn *copy, export_fn *write,
		       const struct export_job *job, int fd, struct error *err)
{
	struct export_job of_copy = *job;
	int log = io_scratch_file(err), ret;
	char *path;

	if (log < 0)
		return log;
	path = new_string("/proc/self/fd/%d", log);
	ret = copy(job, log, err);
	import_explain_full_scratch(job->path, ret, err);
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

static int write_whole_text(const struct export_job *job, int fd,
			    struct error *err)
{
	return textform_write(job->model, job->symbols, fd, err);
}

/*
 * The text writer takes only a whole log, so a cut or redacted copy is made
 * first.
 */
int rewrite_as_text(const struct export_job *job, int fd, struct error *err)
{
	if (is_whole(job) && !job->copy.redact)
		return write_whole_text(job, fd, err);
	return export_copy(rewrite_as_rtm, write_whole_text, job, fd, err);
}

static int redact_whole(const struct export_job *job, int fd, struct error *err)
{
	struct log *log = (struct log *)model_log(job->model);

	return log_copy(&log, 1, fd, &(struct copy_options){ .redact = true },
			err);
}

int rewrite_redacted(export_fn *write, const struct export_job *job, int fd,
		     struct error *err)
{
	return export_copy(redact_whole, write, job, fd, err);
}

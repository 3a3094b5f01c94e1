// SPDX-License-Identifier: MIT
#include "rtmond/sinks/file_writer.h"

#include <limits.h>

#include "rtmond/core/clock.h"
#include "rtmond/core/signals.h"
#include "rtmond/core/threads.h"

#define MOST_PARTS 64
/* A pipe frees this much at a time, so even a slow reader shows progress. */
#define STREAM_STEP ((size_t)PIPE_BUF)

static void open_log(struct file_writer *writer, int which)
{
	struct log_file *file;

	if (which >= 0 && !writer->has_cleared_cpus) {
		destination_clear_cpus(&writer->set.destination);
		writer->has_cleared_cpus = true;
	}
	file = log_file_open(&writer->set, which, writer->next_number);
	writer->next_number += which == LOG_NUMBERED;
	writer->open[LOG_SLOT(which)] = file;
	syncer_add(&writer->syncer, file);
}

static void close_log(struct file_writer *writer, int which, bool is_whole)
{
	struct log_file *file = writer->open[LOG_SLOT(which)];

	if (!file)
		return;
	writer->open[LOG_SLOT(which)] = NULL;
	file->is_whole = is_whole;
	syncer_close(&writer->syncer, file);
}

static void write_to_stream(struct file_writer *writer, struct log_file *file,
			    struct job *job)
{
	for (size_t at = 0; at < job->size; at += STREAM_STEP) {
		struct iovec part = { job->bytes + at,
				      MIN(job->size - at, STREAM_STEP) };

		writer->blocked_since = clock_now(RTMON_CLOCK_MONOTONIC);
		log_file_write(file, &part, 1);
	}
	writer->blocked_since = 0;
}

static void write_jobs(struct file_writer *writer, struct job **jobs, int count)
{
	struct log_file *file = writer->open[LOG_SLOT(jobs[0]->which)];
	struct iovec parts[MOST_PARTS];

	if (!file)
		return;
	for (int i = 0; i < count; i++) {
		if (file->is_stream)
			write_to_stream(writer, file, jobs[i]);
		parts[i] = (struct iovec){ jobs[i]->bytes, jobs[i]->size };
	}
	if (!file->is_stream)
		log_file_write(file, parts, count);
}

static void *run_writer(void *arg)
{
	struct file_writer *writer = arg;
	struct job *jobs[MOST_PARTS];

	for (;;) {
		int count = backlog_take(&writer->backlog, jobs, MOST_PARTS);
		const struct job *job = jobs[0];

		if (job->kind == JOB_END)
			break;
		if (job->kind == JOB_WRITE)
			write_jobs(writer, jobs, count);
		else if (job->kind == JOB_CLOSE)
			close_log(writer, job->which, true);
		else if (job->kind == JOB_OPEN && !writer->set.error)
			open_log(writer, job->which);
		else if (!writer->set.error)
			signals_say_ready(job->which);
		backlog_done(&writer->backlog, count);
	}
	/*
	 * Logs that are still open have no end mark, but can be read as far as
	 * they go.
	 */
	for (int which = LOG_NUMBERED; which < MAX_CPUS; which++)
		close_log(writer, which, false);
	syncer_end(&writer->syncer);
	return NULL;
}

int file_writer_start(struct file_writer *writer, struct error *err)
{
	int ret = syncer_start(&writer->syncer, err);

	if (ret < 0)
		return ret;
	ret = thread_start(&writer->thread, run_writer, writer, err);
	if (ret < 0)
		syncer_end(&writer->syncer);
	return ret;
}

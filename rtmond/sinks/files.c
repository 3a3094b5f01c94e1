// SPDX-License-Identifier: MIT
#include "rtmond/sinks/files.h"

#include <errno.h>
#include <poll.h>

#include "rtmond/core/clock.h"
#include "rtmond/core/memory.h"
#include "rtmond/core/signals.h"
#include "rtmond/core/threads.h"
#include "rtmond/sinks/series.h"
#include "rtmond/sinks/summary.h"

#define BACKLOG_BYTES (4UL << 20)
/* How often a wait for the writer looks for a signal. */
#define SIGNAL_POLL_NS (20 * NSEC_PER_MSEC)
/* After the stop, what the writer has not taken by then is held in memory. */
#define GRACE_NS (500 * NSEC_PER_MSEC)
/* After the stop, a reader that takes nothing for so long is given up. */
#define STALL_NS (3 * NSEC_PER_SEC)

static u64 now(void)
{
	return clock_now(RTMON_CLOCK_MONOTONIC);
}

static struct files *files_of(struct log_output *output)
{
	return container_of(output, struct files, output);
}

static bool signal_comes(const struct files_owner *owner, s64 timeout_ns)
{
	return poll(&(struct pollfd){ owner->signal_fd, POLLIN }, 1,
		    (int)(timeout_ns / NSEC_PER_MSEC)) > 0;
}

static int check(struct files *files)
{
	const struct file_set *set = &files->writer.set;

	if (set->error)
		files->output.cause = set->cause;
	return set->error;
}

static int files_open(struct log_output *output, int which)
{
	struct files *files = files_of(output);

	backlog_add(&files->writer.backlog, JOB_OPEN, which, NULL);
	files->open[LOG_SLOT(which)] = true;
	return check(files);
}

/* A pending signal limits the wait: the owner reads it only after the write. */
static bool may_wait(struct files *files)
{
	u64 limit = MIN(files->stop_at, files->ended_at);

	if (!files->writer.backlog.is_released)
		return false;
	if (!signal_comes(&files->owner, 0))
		files->signalled_at = 0;
	else if (!files->signalled_at)
		files->signalled_at = now();
	if (files->signalled_at)
		limit = MIN(limit, files->signalled_at);
	return limit == NO_DEADLINE || now() < limit + GRACE_NS;
}

static void await_room(struct files *files, size_t size)
{
	struct backlog *backlog = &files->writer.backlog;
	u64 began;

	if (backlog_await_room(backlog, size, 0))
		return;
	began = now();
	while (may_wait(files) &&
	       !backlog_await_room(backlog, size, SIGNAL_POLL_NS))
		;
	files->output.waited_ns += now() - began;
}

static int files_write(struct log_output *output, int which,
		       const struct iovec parts[2])
{
	struct files *files = files_of(output);

	await_room(files, parts[0].iov_len + parts[1].iov_len);
	backlog_add(&files->writer.backlog, JOB_WRITE, which, parts);
	return check(files);
}

static int files_close(struct log_output *output, int which)
{
	struct files *files = files_of(output);

	backlog_add(&files->writer.backlog, JOB_CLOSE, which, NULL);
	files->open[LOG_SLOT(which)] = false;
	return check(files);
}

static void files_flush(struct log_output *output)
{
	struct files *files = files_of(output);

	backlog_wake(&files->writer.backlog);
	output->error = output->error ?: check(files);
}

static bool files_are_busy(struct log_output *output)
{
	return backlog_bytes(&files_of(output)->writer.backlog) >
	       BACKLOG_BYTES / 4 * 3;
}

static u64 files_space(struct log_output *output, int which)
{
	struct file_writer *writer = &files_of(output)->writer;
	u64 space = destination_space(&writer->set.destination, which);
	u64 waiting = backlog_bytes(&writer->backlog);

	return space - MIN(space, waiting);
}

/* Nothing else is under way yet, so a FIFO's reader may take its time. */
static int open_destination(struct files *files,
			    const struct file_options *options,
			    struct error *err)
{
	const struct files_owner *owner = &files->owner;
	u64 deadline = owner->duration_ns ? now() + owner->duration_ns :
					    NO_DEADLINE;
	int ret;

	while ((ret = destination_open(&files->writer.set.destination, options,
				       err)) == -EAGAIN) {
		if (signal_comes(owner, SIGNAL_POLL_NS) &&
		    owner->take_signal(owner->arg))
			break;
		if (deadline != NO_DEADLINE && now() >= deadline + STALL_NS)
			break;
	}
	return ret;
}

/* An eighth is kept back, since a flush or two follow once the size is reached. */
static void fit_hold_to_disk(struct files *files)
{
	u64 space = files_space(&files->output, LOG_WHOLE) / 8 * 7;

	if (files->hold <= space)
		return;
	report_line("there is space for only %s of log, so --hold stops there",
		    figure_bytes(space).text);
	files->hold = MAX(space, 1);
}

static int start_writer(struct files *files, struct error *err)
{
	struct file_writer *writer = &files->writer;
	u64 size = files->hold + BACKLOG_BYTES;
	int ret = files->hold ? memory_check(size, "--hold", err) : 0;

	ret = ret ?: backlog_init(&writer->backlog, size, err);
	if (ret < 0)
		return ret;
	if (files->hold)
		fit_hold_to_disk(files);
	ret = file_writer_start(writer, err);
	if (ret < 0)
		backlog_destroy(&writer->backlog);
	return ret;
}

static void free_files(struct files *files)
{
	struct file_set *set = &files->writer.set;

	destination_close(&set->destination);
	array_for_each(path, &set->paths)
		free(*path);
	free(set->paths.at);
	free(files->output.series);
	free(files);
}

struct files *files_new(const struct file_options *options,
			const struct files_owner *owner, struct error *err)
{
	static const struct log_output_ops ops = {
		files_open,  files_write,    files_close,
		files_flush, files_are_busy, files_space
	};
	struct files *files = new_zeroed(struct files, 1);
	struct file_set *set = &files->writer.set;

	files->output.ops = &ops;
	files->owner = *owner;
	files->hold = options->hold;
	files->stop_at = files->ended_at = NO_DEADLINE;
	set->quiet = owner->quiet;
	pthread_mutex_init(&set->lock, NULL);
	if (open_destination(files, options, err) < 0) {
		free(files);
		return NULL;
	}
	if (files_are_numbered(options)) {
		files->output.series = series_mark(set->destination.stem);
		files->output.next_number = files->writer.next_number =
			series_first_number(set->destination.stem);
	}
	if (start_writer(files, err) < 0) {
		free_files(files);
		return NULL;
	}
	return files;
}

void files_commit(struct files *files, int ready_fd)
{
	struct backlog *backlog = &files->writer.backlog;

	files->is_committed = true;
	if (files->owner.duration_ns)
		files->stop_at = now() + files->owner.duration_ns;
	if (files->hold || files->writer.set.destination.stream >= 0)
		signals_say_ready(ready_fd);
	else
		backlog_add(backlog, JOB_SAY_READY, ready_fd, NULL);
	if (!files->hold)
		backlog_release(backlog);
}

void files_note_end(struct files *files)
{
	files->ended_at = now();
}

void files_note_stop(struct files *files)
{
	files->interrupted_at = files->interrupted_at ?: now();
	files->stop_at = MIN(files->stop_at, files->interrupted_at);
}

bool files_are_full(struct files *files)
{
	return files->hold &&
	       backlog_bytes(&files->writer.backlog) >= files->hold;
}

static bool writer_ends(struct files *files)
{
	struct timespec until = thread_deadline(SIGNAL_POLL_NS);

	return !pthread_clockjoin_np(files->writer.thread, NULL,
				     CLOCK_MONOTONIC, &until);
}

/*
 * A disk is always waited for.  So is a reader, until it stalls after the stop
 * was asked for, or a second signal comes.  Returns NULL, or why the wait was
 * given up.
 */
static const char *await_writer(struct files *files)
{
	const struct files_owner *owner = &files->owner;
	bool asked_again = false;

	while (!writer_ends(files)) {
		u64 since = files->writer.blocked_since;

		if (signal_comes(owner, 0) && owner->take_signal(owner->arg)) {
			files_note_stop(files);
			/* timeout(1) sends two signals at once. */
			asked_again |= now() > files->interrupted_at + GRACE_NS;
		}
		if (!since || files->stop_at == NO_DEADLINE)
			continue;
		if (asked_again)
			return "was not waited for";
		if (now() > MAX(since, files->stop_at) + STALL_NS)
			return "has stalled";
	}
	return NULL;
}

/* The writer stays blocked in its call, so nothing that it uses may be freed. */
static int abandon(struct files *files, const char *why, struct error *err)
{
	const struct file_options *options =
		&files->writer.set.destination.options;

	return error_set(
		err, -ETIMEDOUT,
		"what reads %s %s, so the log is cut, without its last %s",
		files_are_piped(options) ? "standard output" : options->path,
		why, figure_bytes(backlog_bytes(&files->writer.backlog)).text);
}

int files_finish(struct files *files, const struct recording_progress *progress,
		 struct error *err)
{
	struct backlog *backlog = &files->writer.backlog;
	struct file_set *set = &files->writer.set;
	const char *given_up;
	int ret;

	/* With an error, the writer opens no file. */
	if (!files->is_committed)
		set->error = -ECANCELED;
	backlog_add(backlog, JOB_END, 0, NULL);
	backlog_release(backlog);
	given_up = await_writer(files);
	if (given_up)
		return abandon(files, given_up, err);

	ret = files->is_committed ? set->error : 0;
	if (ret < 0)
		*err = set->cause;
	else if (progress)
		summary_report(set, progress);
	if (!ret && set->unsaved)
		ret = error_set(err, -EIO,
				"%u of %u snapshots could not be saved",
				set->unsaved, set->unsaved + set->numbered);
	backlog_destroy(backlog);
	free_files(files);
	return ret;
}

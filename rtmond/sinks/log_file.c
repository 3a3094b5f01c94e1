// SPDX-License-Identifier: MIT
#include "rtmond/sinks/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "rtmond/core/report.h"
#include "rtmond/sinks/paths.h"
#include "rtmond/sinks/series.h"
#include "rtmond/sinks/space.h"

#define DEFAULT_KEEP 10
/* Others write to the disk too, so its free space is trusted for only so much. */
#define SPACE_STEP (1UL << 20)

static bool is_snapshot(const struct log_file *file)
{
	return file->which == LOG_NUMBERED &&
	       file->set->destination.options.flight;
}

static void fail(struct log_file *file, int code, const struct error *cause)
{
	struct file_set *set = file->set;

	if (atomic_exchange(&file->error, code))
		return;
	file->cause = *cause;
	if (is_snapshot(file))
		return;
	pthread_mutex_lock(&set->lock);
	if (!set->error) {
		set->cause = *cause;
		set->error = code;
	}
	pthread_mutex_unlock(&set->lock);
}

static void fail_to_write(struct log_file *file, int code, const char *detail)
{
	const char *outcome = file->written ?
				      "; what was written before can be read" :
				      "; nothing was recorded";
	struct error cause;

	error_set(&cause, code, "cannot write %s: %m%s%s", file->path, detail,
		  is_snapshot(file) ? "" : outcome);
	fail(file, code, &cause);
}

/* Standard output may be a file like any other. */
static void take_stream(struct log_file *file)
{
	struct destination *destination = &file->set->destination;
	struct stat status = {};

	file->fd = destination->stream;
	destination->stream = -1;
	fstat(file->fd, &status);
	file->is_stream = !S_ISREG(status.st_mode);
	if (!file->is_stream)
		flock(file->fd, LOCK_EX | LOCK_NB);
	if (files_are_piped(&destination->options)) {
		free(file->path);
		file->path = must(strdup("standard output"));
	}
}

struct log_file *log_file_open(struct file_set *set, int which,
			       unsigned int number)
{
	struct log_file *file = new_zeroed(struct log_file, 1);
	struct error cause;

	file->set = set;
	file->which = which;
	file->number = number;
	file->path = destination_path(&set->destination, which, number);
	if (which == LOG_WHOLE && set->destination.stream >= 0) {
		take_stream(file);
		return file;
	}
	file->fd = destination_create(&set->destination, which, &file->path,
				      &cause);
	file->is_named = file->fd >= 0;
	if (file->fd < 0)
		fail(file, file->fd, &cause);
	return file;
}

/* Returns how many of @parts fit, with their size in *@bytes. */
static int parts_within(const struct iovec *parts, int count, u64 space,
			u64 *bytes)
{
	int fit = 0;

	for (*bytes = 0; fit < count && *bytes + parts[fit].iov_len <= space;)
		*bytes += parts[fit++].iov_len;
	return fit;
}

void log_file_write(struct log_file *file, struct iovec *parts, int count)
{
	struct space space = { file->is_stream ? UINT64_MAX : file->space };
	u64 bytes;
	int fit = parts_within(parts, count, space.bytes, &bytes), ret;

	if (file->error || file->set->error)
		return;
	if (fit < count) {
		space = space_left(file->fd);
		fit = parts_within(parts, count, space.bytes, &bytes);
	}
	file->space = MIN(space.bytes - bytes, SPACE_STEP);
	ret = io_write_vector(file->fd, parts, fit);
	if (ret < 0) {
		/* Part of the write may have reached the file. */
		if (!file->is_stream)
			file->written = MAX(lseek(file->fd, 0, SEEK_CUR), 0);
		fail_to_write(file, ret, "");
		return;
	}
	file->written += bytes;
	if (fit < count)
		fail_to_write(file, -ENOSPC, space.kept);
}

/* A new file's name is safe on the disk only once its directory is synced. */
static void sync_name(const char *path)
{
	char *directory = path_directory(path);
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(directory);
}

void log_file_sync(struct log_file *file)
{
	u64 written = file->written;

	if (file->is_stream || file->fd < 0 || written == file->synced)
		return;
	/* EINVAL is from a file system that has nothing to sync to. */
	if (fdatasync(file->fd) < 0 && errno != EINVAL)
		fail_to_write(file, -errno, "");
	if (file->is_named && !file->synced)
		sync_name(file->path);
	file->synced = written;
}

/* Someone may have moved or removed the file, and another may have its name. */
static void follow_name(struct log_file *file)
{
	struct stat own, named;
	struct error cause;
	char *path;

	if (fstat(file->fd, &own) < 0 ||
	    (!lstat(file->path, &named) && named.st_ino == own.st_ino))
		return;
	path = own.st_nlink ? path_of_descriptor(file->fd) : NULL;
	if (path) {
		free(file->path);
		file->path = path;
		return;
	}
	file->is_named = false;
	error_set(&cause, -ENOENT, "%s was removed while it was being recorded",
		  file->path);
	/* Rotation goes on without a log that its user did not want. */
	if (file->which == LOG_NUMBERED && !is_snapshot(file))
		report_line("%s", cause.text);
	else
		fail(file, -ENOENT, &cause);
}

static void announce(struct log_file *file)
{
	const struct destination *destination = &file->set->destination;

	file->set->numbered++;
	if (file->is_whole)
		series_prune(destination->stem, file->number,
			     destination->options.keep ?: DEFAULT_KEEP);
	if (!file->set->quiet)
		report_line("saved %s%s", file->path,
			    file->is_whole ? "" : ", which is cut short");
}

static void close_file(struct log_file *file)
{
	log_file_sync(file);
	if (file->is_named)
		follow_name(file);
	else
		flock(file->fd, LOCK_UN);
	/* A network file system may report a full disk only now. */
	if (close(file->fd) < 0)
		fail_to_write(file, -errno, "");
}

void log_file_finish(struct log_file *file)
{
	struct file_set *set = file->set;

	if (file->fd >= 0)
		close_file(file);
	/*
	 * A partial snapshot lacks its trigger, and would take the next one's
	 * space.
	 */
	if (file->error && file->is_named &&
	    (is_snapshot(file) || !file->written))
		unlink(file->path);
	/*
	 * An earlier message would invite a trigger that joined the same
	 * snapshot.
	 */
	if (file->error && is_snapshot(file)) {
		report_line("%s; this snapshot is not saved", file->cause.text);
		set->unsaved++;
	}
	if (file->is_named && !file->error && !set->error) {
		if (file->which == LOG_NUMBERED)
			announce(file);
		else
			*array_push(&set->paths) = must(strdup(file->path));
	}
	free(file->path);
	free(file);
}

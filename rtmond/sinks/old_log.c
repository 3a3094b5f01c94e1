// SPDX-License-Identifier: MIT
#include "rtmond/sinks/old_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/log/peek.h"
#include "rtmond/core/report.h"
#include "rtmond/sinks/paths.h"

static int check_kind(const char *path, struct error *err)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return error_set(err, -errno, "cannot create %s: %m", path);
	/*
	 * As root, writing through a link would reach any file that its maker
	 * chose.
	 */
	if (S_ISLNK(status.st_mode))
		return error_set(
			err, -ELOOP,
			"%s is a symbolic link: name the file itself, or - for standard output",
			path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, -EEXIST, "%s exists, and is not a file",
				 path);
	return 0;
}

static bool is_empty(int fd)
{
	return !lseek(fd, 0, SEEK_END);
}

static int check_contents(int fd, const char *path, struct error *err)
{
	if (flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return error_set(
			err, -EBUSY,
			"%s is still being recorded: choose another name",
			path);
	if (!is_empty(fd) && !log_peek_magic(fd))
		return error_set(
			err, -EEXIST,
			"%s exists, and is not a log: choose another name",
			path);
	return 0;
}

int old_log_open(const char *path, struct error *err)
{
	int fd, ret = check_kind(path, err);

	if (ret < 0)
		return ret;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return error_set(err, -errno,
				 "cannot tell whether %s is a log: %m", path);
	ret = check_contents(fd, path, err);
	if (ret < 0)
		close(fd);
	return ret ?: fd;
}

int old_log_check(const char *path, struct error *err)
{
	int fd = old_log_open(path, err);

	if (fd >= 0)
		close(fd);
	return fd == -ENOENT ? 0 : MIN(fd, 0);
}

/* Numbers only rise, so a log keeps the one that it was given. */
static char *next_numbered(const char *old)
{
	char *prefix = new_string("%s.", old), *path = NULL;
	struct path_numbers used = path_numbers_in_use(prefix, 1, "");
	unsigned int last =
		used.each.count ? used.each.at[used.each.count - 1] : 0;

	/*
	 * Each name is tried too, since a directory that cannot be read lists
	 * nothing.
	 */
	do {
		free(path);
		path = new_string("%s%u", prefix, ++last);
	} while (!lstat(path, &(struct stat){}));
	free(used.each.at);
	free(prefix);
	return path;
}

static int move(const char *from, const char *to, struct error *err)
{
	if (rename(from, to) < 0)
		return error_set(err, -errno,
				 "cannot move the older %s aside: %m", from);
	report_line("the older %s is now %s", from, to);
	return 0;
}

/* If LOG.old is not ours to move, the log takes the number instead. */
static int move_aside(const char *path, struct error *err)
{
	char *old = new_string("%s.old", path), *numbered = next_numbered(old);
	int fd = old_log_open(old, err), ret;

	if (fd >= 0) {
		ret = move(old, numbered, err) ?: move(path, old, err);
		close(fd);
	} else {
		ret = move(path, fd == -ENOENT ? old : numbered, err);
	}
	free(numbered);
	free(old);
	return ret;
}

int old_log_make_way(const char *path, bool overwrite, struct error *err)
{
	int fd = old_log_open(path, err), ret = 0;

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	if (!overwrite && !is_empty(fd))
		ret = move_aside(path, err);
	else if (unlink(path) < 0)
		ret = error_set(err, -errno, "cannot remove the older %s: %m",
				path);
	close(fd);
	return ret;
}

// SPDX-License-Identifier: MIT
#include "rtmond/sinks/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "rtmond/core/report.h"
#include "rtmond/sinks/old_log.h"
#include "rtmond/sinks/paths.h"
#include "rtmond/sinks/space.h"

#define LOG_MODE 0600
/* The longest ending that may be added to a stem. */
#define LONGEST_ENDING "-cpu1023.rtm.old.99999"

int file_options_check(const struct file_options *options, struct error *err)
{
	bool numbered = files_are_numbered(options);

	if ((options->per_cpu || numbered) && files_are_piped(options))
		return error_set(
			err, -EINVAL,
			"--ring, rotation and --per-cpu make several logs, so cannot use standard output");
	if (options->keep && !numbered)
		return error_set(
			err, -EINVAL,
			"--keep needs --ring, --rotate-size or --rotate-time");
	if (options->hold && numbered)
		return error_set(err, -EINVAL,
				 "--hold contradicts --ring and rotation");
	return 0;
}

static char *stem_of(const char *path)
{
	char *stem = must(strdup(path));
	char *dot = strrchr(stem, '.');

	if (dot && !strcmp(dot, LOG_SUFFIX))
		*dot = '\0';
	return stem;
}

char *destination_path(const struct destination *destination, int which,
		       unsigned int number)
{
	if (which == LOG_WHOLE)
		return must(strdup(destination->options.path));
	if (which == LOG_NUMBERED)
		return log_output_numbered_name(destination->stem, number);
	return new_string("%s-cpu%d" LOG_SUFFIX, destination->stem, which);
}

static bool makes_whole_log(const struct file_options *options)
{
	return !options->per_cpu && !options->rotation;
}

/* Takes standard output, a FIFO or a device, if the path names one. */
static int open_stream(struct destination *destination, struct error *err)
{
	const char *path = destination->options.path;
	bool piped = files_are_piped(&destination->options);
	struct stat status = {};
	int fd = STDOUT_FILENO;

	if (piped)
		fstat(fd, &status);
	else if (stat(path, &status) < 0 || S_ISREG(status.st_mode))
		return 0;
	if (S_ISDIR(status.st_mode))
		return error_set(
			err, -EISDIR,
			"%s is a directory: name a log in it, such as " DEFAULT_LOG,
			path);
	if (!makes_whole_log(&destination->options))
		return 0;
	if (S_ISBLK(status.st_mode))
		return error_set(err, -EINVAL,
				 "%s is a disk, which a log would overwrite",
				 piped ? "standard output" : path);
	if (!piped) {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
		if (fd < 0 && errno == ENXIO && S_ISFIFO(status.st_mode))
			return error_set(err, -EAGAIN, "nothing reads %s",
					 path);
		if (fd < 0)
			return error_set(err, -errno, "cannot write to %s: %m",
					 path);
	}
	destination->stream = fd;
	if (isatty(fd))
		return error_set(
			err, -EINVAL,
			"will not write a log to a terminal: redirect the output");
	return 0;
}

/* Only creating a file shows every reason why a file system would refuse one. */
static int try_directory(const char *directory)
{
	char *trial = new_string("%s/.rtmon-XXXXXX", directory);
	int fd = mkostemp(trial, O_CLOEXEC), ret = fd < 0 ? -errno : 0;

	if (fd >= 0) {
		unlink(trial);
		close(fd);
	}
	free(trial);
	return ret;
}

u64 destination_space(const struct destination *destination, int which)
{
	u64 space = space_left(destination->directory).bytes;
	struct stat older;

	if (which == LOG_WHOLE && destination->stream >= 0)
		return UINT64_MAX;
	if (which == LOG_WHOLE && destination->options.overwrite &&
	    !lstat(destination->options.path, &older))
		space += MIN((u64)older.st_size, UINT64_MAX - space);
	return space;
}

static int open_directory(struct destination *destination, struct error *err)
{
	const struct file_options *options = &destination->options;
	char *directory = path_directory(options->path);
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), ret;
	struct space space;

	/* A single log can go in a directory that we cannot read, or so lock. */
	if (fd < 0 && errno == EACCES && !files_are_numbered(options))
		fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	ret = fd < 0 ? -errno : try_directory(directory);
	space = space_left(fd);
	destination->directory = fd;
	/*
	 * With --ring or --overwrite, there may be space by the time that it is
	 * needed.
	 */
	if (!ret && !space.bytes && !options->flight && !options->overwrite)
		ret = -ENOSPC;
	if (ret < 0)
		error_set(err, ret, "cannot make logs in %s: %m%s", directory,
			  ret == -ENOSPC ? space.kept : "");
	else if (strlen(path_file_name(destination->stem)) +
			 strlen(LONGEST_ENDING) >
		 NAME_MAX)
		ret = error_set(err, -ENAMETOOLONG, "cannot create %s: %m",
				options->path);
	free(directory);
	return ret;
}

/*
 * A flight recorder has no file to lock until its stop, so a name is reserved by
 * a lock on a byte of its directory.  A directory takes only shared locks, so we
 * lock and then look for another's; a race can only refuse both.
 */
static int lock_name(const struct destination *destination, const char *start,
		     const char *ending, struct error *err)
{
	char *names = new_string("%s%s", start, ending);
	const char *name = path_file_name(names);
	struct flock lock = {
		.l_type = F_RDLCK,
		.l_start = (off_t)(XXH3_64bits(name, strlen(name)) >> 2),
		.l_len = 1
	};
	int ret = 0;

	fcntl(destination->directory, F_OFD_SETLK, &lock);
	lock.l_type = F_WRLCK;
	if (!fcntl(destination->directory, F_OFD_GETLK, &lock) &&
	    lock.l_type != F_UNLCK)
		ret = error_set(
			err, -EBUSY,
			"%s is still being recorded: choose another name",
			names);
	free(names);
	return ret;
}

static struct path_numbers earlier_cpus(const struct destination *destination)
{
	char *prefix = new_string("%s-cpu", destination->stem);
	struct path_numbers cpus = path_numbers_in_use(prefix, 1, LOG_SUFFIX);

	free(prefix);
	return cpus;
}

static int check_cpus(const struct destination *destination, struct error *err)
{
	struct path_numbers cpus = earlier_cpus(destination);
	int ret = 0;

	array_for_each(cpu, &cpus.each) {
		char *path = destination_path(destination, (int)*cpu, 0);

		ret = ret ?: old_log_check(path, err);
		free(path);
	}
	free(cpus.each.at);
	return ret;
}

static int lock_names(const struct destination *destination, struct error *err)
{
	const struct file_options *options = &destination->options;
	int ret = 0;

	if (options->per_cpu)
		return lock_name(destination, destination->stem, "-cpu*" LOG_SUFFIX, err) ?:
			       check_cpus(destination, err);
	if (makes_whole_log(options) && destination->stream < 0)
		ret = lock_name(destination, options->path, "", err) ?:
			      old_log_check(options->path, err);
	if (!ret && files_are_numbered(options))
		ret = lock_name(destination, destination->stem,
				"-[0-9]*" LOG_SUFFIX, err);
	return ret;
}

int destination_open(struct destination *destination,
		     const struct file_options *options, struct error *err)
{
	int ret;

	*destination = (struct destination){ *options, stem_of(options->path),
					     -1, -1 };
	ret = open_stream(destination, err);
	if (!ret && (destination->stream < 0 || options->flight))
		ret = open_directory(destination, err) ?:
			      lock_names(destination, err);
	if (ret < 0)
		destination_close(destination);
	return ret;
}

void destination_close(struct destination *destination)
{
	if (destination->directory >= 0)
		close(destination->directory);
	if (destination->stream >= 0)
		close(destination->stream);
	free(destination->stem);
}

void destination_clear_cpus(const struct destination *destination)
{
	struct path_numbers cpus = earlier_cpus(destination);
	struct error err;

	array_for_each(cpu, &cpus.each) {
		char *path = destination_path(destination, (int)*cpu, 0);

		if (old_log_make_way(path, destination->options.overwrite,
				     &err) < 0)
			report_line("%s", err.text);
		free(path);
	}
	free(cpus.each.at);
}

/* Some file systems have no owners; the log is still worth having there. */
static void give_to_sudo_user(int fd, const char *path)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (geteuid() == 0 && uid &&
	    fchown(fd, strtoul(uid, NULL, 10),
		   gid ? strtoul(gid, NULL, 10) : -1) < 0)
		report_line("cannot give %s to user %s: %m", path, uid);
}

static int create_new(const char *path, struct error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, LOG_MODE);

	if (fd < 0)
		return error_set(err, -errno, "cannot create %s: %m", path);
	flock(fd, LOCK_EX | LOCK_NB);
	give_to_sudo_user(fd, path);
	return fd;
}

static int create_beside(char **path, struct error *err)
{
	char *stem = stem_of(*path);
	int fd = -EEXIST;

	for (unsigned int n = 1; fd == -EEXIST; n++) {
		free(*path);
		*path = new_string("%s.%u" LOG_SUFFIX, stem, n);
		fd = create_new(*path, err);
	}
	free(stem);
	return fd;
}

/* Moves *@path to where its directory is now, or else to the working one. */
static void follow_directory(const struct destination *destination, char **path)
{
	char *directory = path_of_descriptor(destination->directory);
	char *moved =
		new_string("%s/%s", directory ?: ".", path_file_name(*path));

	free(directory);
	free(*path);
	*path = moved;
}

int destination_create(const struct destination *destination, int which,
		       char **path, struct error *err)
{
	const struct file_options *options = &destination->options;
	struct error cause;
	int fd, ret = 0;

	if (which == LOG_WHOLE)
		ret = old_log_make_way(*path, options->overwrite, err);
	fd = ret ?: create_new(*path, err);
	if (fd >= 0)
		return fd;
	cause = *err;
	/*
	 * Not for rotation, which would fill the new place out of the reach of
	 * --keep.
	 */
	if (fd == -ENOENT && !options->rotation) {
		follow_directory(destination, path);
		fd = create_new(*path, err);
	}
	if (ret || fd == -EEXIST)
		fd = create_beside(path, err);
	if (fd >= 0)
		report_line("the log goes to %s instead: %s", *path,
			    cause.text);
	return fd;
}

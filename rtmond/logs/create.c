// SPDX-License-Identifier: MIT
#include "rtmond/logs/create.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rtmond/report.h"

#define LOG_MODE 0600

static int keep_older(const char *path, struct error *err)
{
	char older[PATH_MAX + sizeof(".old")];
	bool replaces;

	snprintf(older, sizeof(older), "%s.old", path);
	replaces = access(older, F_OK) == 0;
	if (rename(path, older) < 0)
		return error_set(err, -errno,
				 "cannot move the older %s aside: %m", path);
	report("the older %s is now %s%s", path, older,
	       replaces ? ", in place of the one before" : "");
	return 0;
}

/* Some file systems have no owners; the log is still worth having there. */
static void give_to_sudo_user(int fd, const char *path)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (geteuid() == 0 && uid &&
	    fchown(fd, strtoul(uid, NULL, 10),
		   gid ? strtoul(gid, NULL, 10) : -1) < 0)
		report("cannot give %s to user %s: %m", path, uid);
}

/* Never writes through an existing name: as root, that could be anyone's link. */
static int create(const char *path, const struct stat *existing,
		  struct error *err)
{
	int fd;

	if (existing && S_ISLNK(existing->st_mode))
		return error_set(
			err, -ELOOP,
			"%s is a symbolic link: name the file itself, or - for standard output",
			path);
	if (existing && !existing->st_size)
		unlink(path);
	else if (existing && keep_older(path, err) < 0)
		return -EEXIST;

	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, LOG_MODE);
	if (fd < 0)
		return error_set(err, -errno, "cannot create %s: %m", path);
	give_to_sudo_user(fd, path);
	return fd;
}

static int take_stdout(struct error *err)
{
	if (isatty(STDOUT_FILENO))
		return error_set(
			err, -EINVAL,
			"will not write a log to a terminal: redirect the output");
	return STDOUT_FILENO;
}

int create_log(const char *path, struct error *err)
{
	struct stat status;
	int fd;

	if (!strcmp(path, "-"))
		return take_stdout(err);
	if (stat(path, &status) < 0 || S_ISREG(status.st_mode))
		return create(path, lstat(path, &status) ? NULL : &status, err);
	if (S_ISBLK(status.st_mode))
		return error_set(err, -EINVAL,
				 "%s is a disk, which a log would overwrite",
				 path);
	fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return error_set(err, -errno, "cannot write to %s: %m", path);
	return fd;
}

// SPDX-License-Identifier: MIT
#include "lib/base/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/temp_path.h"

/* Whether nothing has the name @path.  If it returns false, errno says why. */
static bool is_free(const char *path)
{
	struct stat status;

	if (!lstat(path, &status))
		errno = EEXIST;
	return errno == ENOENT;
}

static int open_named_draft(struct output *output)
{
	char *draft = new_string("%s/rtview-unfinished-XXXXXX", output->parent);
	int fd = output->is_directory ? -1 : mkostemp(draft, O_CLOEXEC);

	output->draft = draft;
	if (output->is_directory ? !mkdtemp(draft) : fd < 0)
		return -1;
	temp_path_register(draft);
	return output->is_directory ? open(draft, O_DIRECTORY | O_CLOEXEC) : fd;
}

/*
 * A file is written with no name, if its file system allows: NFS and FAT do
 * not.  A directory needs a name from the start.
 */
static int open_draft(struct output *output)
{
	int fd = -1;

	output->parent = must(strdup(dirname(strdupa(output->path))));
	if (!output->is_directory)
		fd = open(output->parent, O_TMPFILE | O_WRONLY | O_CLOEXEC,
			  0600);
	return fd < 0 ? open_named_draft(output) : fd;
}

int output_open(struct output *output, const char *path, bool is_directory,
		struct error *err)
{
	int ret;

	*output = (struct output){ .path = path,
				   .is_directory = is_directory,
				   .fd = -1 };
	if (!strcmp(path, "-"))
		output->fd = dup(STDOUT_FILENO);
	else if (is_free(path))
		output->fd = open_draft(output);
	if (output->fd >= 0)
		return 0;
	ret = error_set(err, -errno, "cannot create %s: %m", path);
	temp_path_remove();
	free(output->parent);
	free(output->draft);
	return ret;
}

/* A pipe or a terminal has no disk to wait for. */
static int sync_fd(int fd)
{
	return fsync(fd) < 0 && errno != EINVAL ? -errno : 0;
}

static int sync_at(int directory, const char *name)
{
	int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	int ret = fd < 0 ? -errno : sync_fd(fd);

	if (fd >= 0)
		close(fd);
	return ret;
}

static int sync_contents(const struct output *output)
{
	const struct dirent *entry;
	DIR *directory;
	int ret = 0;

	if (!output->is_directory)
		return sync_fd(output->fd);
	directory = opendir(output->draft);
	if (!directory)
		return -errno;
	while (!ret && (entry = readdir(directory)))
		if (*entry->d_name != '.')
			ret = sync_at(output->fd, entry->d_name);
	closedir(directory);
	return ret ?: sync_fd(output->fd);
}

static bool give_name(const struct output *output)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", output->fd);
	if (!output->draft)
		return !linkat(AT_FDCWD, self, AT_FDCWD, output->path,
			       AT_SYMLINK_FOLLOW);
	if (!renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->path,
		       RENAME_NOREPLACE))
		return true;
	/* NFS refuses RENAME_NOREPLACE. */
	return errno == EINVAL && is_free(output->path) &&
	       !rename(output->draft, output->path);
}

static int finish(const struct output *output, struct error *err)
{
	int ret = sync_contents(output);

	if (ret < 0)
		return error_set(err, ret, "cannot write %s: %m",
				 output->parent ? output->path :
						  "standard output");
	if (!output->parent)
		return 0;
	if (!give_name(output))
		return error_set(err, -errno, "cannot create %s: %m",
				 output->path);
	/* The file's count of links has changed, and its directory too. */
	ret = sync_fd(output->fd) ?: sync_at(AT_FDCWD, output->parent);
	/* A directory that may be written and not read cannot be opened. */
	if (ret == -EACCES)
		ret = syncfs(output->fd) < 0 ? -errno : 0;
	if (ret < 0)
		return error_set(err, ret,
				 "wrote %s, but it may not be on the disk: %m",
				 output->path);
	return 0;
}

int output_close(struct output *output, int result, struct error *err)
{
	result = result ?: finish(output, err);
	close(output->fd);
	if (result < 0)
		temp_path_remove();
	else
		temp_path_keep();
	free(output->parent);
	free(output->draft);
	return result;
}

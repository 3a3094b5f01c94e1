// SPDX-License-Identifier: MIT
#include "viewer/index/cache_dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/sorted.h"
#include "viewer/index/index.h"

#define LABEL_MAGIC "rtindex"
#define FILES_KEPT 8
/* This limit does not count the newest index. */
#define BYTES_KEPT (4ULL << 30)

struct kept_file {
	char name[NAME_MAX + 1];
	struct stat status;
};

static s64 timespec_ns(struct timespec time)
{
	return (s64)((u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec);
}

struct file_identity cache_file_identity(const struct stat *status)
{
	return (struct file_identity){ status->st_dev, status->st_ino,
				       status->st_size,
				       timespec_ns(status->st_mtim),
				       timespec_ns(status->st_ctim) };
}

void cache_label_init(struct cache_label *label, const struct stat *log,
		      const char *path)
{
	*label = (struct cache_label){ LABEL_MAGIC, cache_file_identity(log) };
	snprintf(label->path, sizeof(label->path), "%s", path);
}

char *cache_dir_path(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (cache && *cache == '/')
		return new_string("%s/rtview", cache);
	if (home && *home == '/')
		return new_string("%s/.cache/rtview", home);
	return NULL;
}

/* Under `sudo -E`, root would leave a user a directory that they cannot empty. */
static void mkdir_unless_foreign(const char *path)
{
	struct stat parent;

	if (geteuid() ||
	    (!stat(dirname(strdupa(path)), &parent) && !parent.st_uid))
		mkdir(path, 0700);
}

int cache_dir_open(const char *path, bool create)
{
	struct stat status;
	int fd;

	if (!path)
		return -ENOENT;
	if (create) {
		mkdir_unless_foreign(dirname(strdupa(path)));
		mkdir_unless_foreign(path);
	}
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status) && status.st_uid == geteuid() &&
	    (!(status.st_mode & 077) || !fchmod(fd, status.st_mode & 0700)))
		return fd;
	close(fd);
	return -EACCES;
}

static bool still_has_log(int directory, struct kept_file *file)
{
	int fd = openat(directory, file->name,
			O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	struct file_identity now;
	struct cache_label label;
	struct stat log;
	bool labelled;

	if (fd < 0)
		return false;
	labelled = !fstat(fd, &file->status) &&
		   read(fd, &label, sizeof(label)) == sizeof(label) &&
		   !memcmp(label.magic, LABEL_MAGIC, sizeof(label.magic)) &&
		   !label.path[sizeof(label.path) - 1];
	close(fd);
	if (!labelled || stat(label.path, &log) < 0)
		return false;
	now = cache_file_identity(&log);
	return !memcmp(&now, &label.log, sizeof(now));
}

static int newer_first(const void *left, const void *right)
{
	const struct kept_file *a = left, *b = right;

	return COMPARE(timespec_ns(b->status.st_mtim),
		       timespec_ns(a->status.st_mtim));
}

void cache_dir_sweep(int directory, bool for_another)
{
	ARRAY(struct kept_file) files = {};
	struct dirent **entries;
	struct kept_file file;
	int count = scandirat(directory, ".", &entries, NULL, NULL);
	u64 bytes = 0;

	if (count < 0)
		return;
	for (int i = 0; i < count; i++) {
		snprintf(file.name, sizeof(file.name), "%s",
			 entries[i]->d_name);
		free(entries[i]);
		if (fnmatch("????????????????.index", file.name, 0) != 0)
			continue;
		if (still_has_log(directory, &file))
			*array_push(&files) = file;
		else
			unlinkat(directory, file.name, 0);
	}
	free(entries);
	array_sort(&files, newer_first);
	for (size_t i = 0; for_another && i < files.count; i++) {
		bytes += files.at[i].status.st_size;
		if (i >= FILES_KEPT - 1 || bytes > BYTES_KEPT)
			unlinkat(directory, files.at[i].name, 0);
	}
	free(files.at);
}

void index_sweep_cache(void)
{
	char *path = cache_dir_path();
	int directory = cache_dir_open(path, false);

	if (directory >= 0) {
		cache_dir_sweep(directory, false);
		close(directory);
	}
	free(path);
}

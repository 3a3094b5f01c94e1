/* SPDX-License-Identifier: MIT */
/* The directory of cached indexes, and the rules for which of them may stay. */
#ifndef INDEX_CACHE_DIR_H
#define INDEX_CACHE_DIR_H

#include <limits.h>
#include <sys/stat.h>

#include "lib/base/alloc.h"

/* A write to a file changes its ctime, which no program can set back. */
struct file_identity {
	u64 device;
	u64 inode;
	u64 size;
	s64 mtime_ns;
	s64 ctime_ns;
};

struct file_identity cache_file_identity(const struct stat *status);

/*
 * A label begins each index.  Every build of the viewer reads it, to see whether
 * the index's log is still there.
 */
struct cache_label {
	char magic[8];
	struct file_identity log;
	char path[PATH_MAX];
};

void cache_label_init(struct cache_label *label, const struct stat *log,
		      const char *path);

/* Returns a string to free, or NULL if the user has no cache. */
char *cache_dir_path(void);
/*
 * Returns a descriptor or a negative errno.  The directory must be the user's
 * own, and is made private.
 */
int cache_dir_open(const char *path, bool create);

/*
 * Removes each index whose log is gone or has changed.  With @for_another, it
 * also makes room for one more.
 */
void cache_dir_sweep(int directory, bool for_another);

#endif

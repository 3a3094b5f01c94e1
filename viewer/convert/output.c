// SPDX-License-Identifier: MIT
#include "viewer/convert/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/litter.h"

/* If not, errno says why. */
static bool is_free(const char *path)
{
	struct stat status;

	if (!lstat(path, &status))
		errno = EEXIST;
	return errno == ENOENT;
}

static int open_draft(struct output *output, bool is_directory)
{
	char *draft = new_string("%s/rtview-unfinished-XXXXXX",
				 dirname(strdupa(output->path)));
	int fd = is_directory ? -1 : mkostemp(draft, O_CLOEXEC);

	output->draft = draft;
	if (is_directory ? !mkdtemp(draft) : fd < 0)
		return -1;
	litter_watch(draft);
	return is_directory ? open(draft, O_DIRECTORY | O_CLOEXEC) : fd;
}

int output_open(struct output *output, const char *path, bool is_directory,
		struct error *err)
{
	int ret;

	*output = (struct output){ .path = path, .fd = -1 };
	if (!strcmp(path, "-"))
		output->fd = dup(STDOUT_FILENO);
	else if (is_free(path))
		output->fd = open_draft(output, is_directory);
	if (output->fd >= 0)
		return 0;
	ret = error_set(err, -errno, "cannot create %s: %m", path);
	litter_remove();
	free(output->draft);
	return ret;
}

static bool give_name(const struct output *output)
{
	if (!renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->path,
		       RENAME_NOREPLACE))
		return true;
	/* NFS takes no flag. */
	return errno == EINVAL && is_free(output->path) &&
	       !rename(output->draft, output->path);
}

int output_close(struct output *output, int result, struct error *err)
{
	if (close(output->fd) < 0 && !result)
		result = error_set(err, -errno, "cannot write %s: %m",
				   output->path);
	if (!result && output->draft && !give_name(output))
		result = error_set(err, -errno, "cannot create %s: %m",
				   output->path);
	if (result < 0)
		litter_remove();
	else
		litter_forget();
	free(output->draft);
	return result;
}

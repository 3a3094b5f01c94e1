// SPDX-License-Identifier: MIT
#include "viewer/input/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

#define LOG_NAMES "*.rtm?(.gz)"
/* These count only where there is no log, since notes have such names too. */
#define TRACE_NAMES "*.@(dat|txt|trace)?(.gz)"

static size_t add_matches(const char *folder, struct dirent **entries,
			  int count, const char *pattern,
			  struct file_names *names)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	size_t before = names->count;

	for (int i = 0; i < count; i++)
		if (!fnmatch(pattern, entries[i]->d_name,
			     FNM_EXTMATCH | FNM_PERIOD | FNM_CASEFOLD))
			*array_push(names) = new_string("%s%s%s", folder, slash,
							entries[i]->d_name);
	return names->count - before;
}

/* CTF has its metadata here, or else in a directory below. */
static bool may_be_ctf(struct dirent **entries, int count)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(entries[i]->d_name, "metadata") ||
		    (entries[i]->d_type != DT_REG &&
		     *entries[i]->d_name != '.'))
			return true;
	return false;
}

static int add_folder(const char *name, struct dirent **entries, int count,
		      struct file_names *names, struct error *err)
{
	if (add_matches(name, entries, count, LOG_NAMES, names))
		return 0;
	if (may_be_ctf(entries, count)) {
		*array_push(names) = must(strdup(name));
		return 0;
	}
	if (!add_matches(name, entries, count, TRACE_NAMES, names))
		return error_set(
			err, -ENOENT,
			"%s is a folder with no log in it: no name there ends in .rtm, .dat, .txt or .trace",
			name);
	return 0;
}

int folder_list_logs(const char *name, struct file_names *names,
		     struct error *err)
{
	struct dirent **entries;
	int count = strcmp(name, "-") ?
			    scandir(name, &entries, NULL, versionsort) :
			    -1;
	int ret;

	/* Whoever opens it says what is wrong with it, if anything is. */
	if (count < 0) {
		*array_push(names) = must(strdup(name));
		return 0;
	}
	ret = add_folder(name, entries, count, names, err);
	while (count)
		free(entries[--count]);
	free(entries);
	return ret;
}

// SPDX-License-Identifier: MIT
/* Finds the pools of programs that made them before we listened. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <rtmon/pool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rtmond/core/machine.h"
#include "rtmond/sources/processes.h"
#include "rtmond/sources/user_socket.h"

#define POOL_PATH "/memfd:" POOL_MEMFD_NAME " (deleted)"

struct pool_search {
	pool_offer_fn *fn;
	void *arg;
	/* The one pool that is sought, or NULL. */
	const struct pool_offer *notice;
	bool is_answered; /* the notice is */
};

struct found_pool {
	pid_t pid;
	u64 start;
	u64 end;
	u64 inode;
};

static int open_if_pool(int directory, const char *name,
			const struct found_pool *found)
{
	char target[sizeof(POOL_PATH)] = "";

	if (readlinkat(directory, name, target, sizeof(target)) !=
		    strlen(POOL_PATH) ||
	    strcmp(target, POOL_PATH) != 0)
		return -1;
	return machine_open_inode(directory, name, found->inode, O_RDWR);
}

static int open_by_descriptor(const struct found_pool *found)
{
	struct dirent *entry;
	char path[32];
	int fd = -1;
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", found->pid);
	fds = opendir(path);
	if (!fds)
		return -1;
	while (fd < 0 && (entry = readdir(fds)))
		fd = open_if_pool(dirfd(fds), entry->d_name, found);
	closedir(fds);
	return fd;
}

/* This works after the program has closed the descriptor, but only for root. */
static int open_by_mapping(const struct found_pool *found)
{
	char path[80];

	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 found->pid, found->start, found->end);
	return open_if_pool(AT_FDCWD, path, found);
}

/* A process that has just exited has no links in /proc. */
bool user_scan_has_exited(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/cwd", pid);
	return readlink(path, &(char){ 0 }, 1) < 0 && errno == ENOENT;
}

static void offer_found(const struct found_pool *found,
			struct pool_search *search)
{
	struct pool_offer offer = { .fd = open_by_mapping(found),
				    .pid = found->pid,
				    .greeted = search->notice,
				    .inode = found->inode };
	struct stat status;
	char path[32];

	if (offer.fd < 0)
		offer.fd = open_by_descriptor(found);
	/*
	 * A program that has yet to make its first call will then make another
	 * pool.
	 */
	if (offer.fd < 0 && (user_scan_has_exited(found->pid) ||
			     found->end - found->start < POOL_SIZE_MIN))
		return;
	if (offer.fd < 0)
		offer.problem =
			"it has closed its pool's descriptor; start rtmond first, or as root";
	snprintf(path, sizeof(path), "/proc/%d", found->pid);
	offer.uid = stat(path, &status) ? (uid_t)-1 : status.st_uid;
	search->is_answered = search->notice;
	search->fn(&offer, search->arg);
}

/* Recorders map pools too, but with no more than the header writable. */
static bool is_own_pool(const char *line, struct found_pool *found)
{
	int path_at = 0;

	return strstr(line, POOL_PATH) &&
	       sscanf(line,
		      "%" SCNx64 "-%" SCNx64 " rw-s 00000000 %*s %" SCNu64
		      " %n",
		      &found->start, &found->end, &found->inode,
		      &path_at) == 3 &&
	       !strcmp(line + path_at, POOL_PATH "\n") &&
	       found->end - found->start >=
		       POOL_PAGES_AT_LOAD * (u64)getpagesize();
}

static void scan_process(pid_t pid, void *arg)
{
	struct found_pool found = { .pid = pid };
	char path[32], *line = NULL;
	struct pool_search *search = arg;
	size_t room = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	while (!search->is_answered && getline(&line, &room, maps) > 0)
		if (is_own_pool(line, &found) &&
		    (!search->notice || search->notice->inode == found.inode))
			offer_found(&found, search);
	free(line);
	fclose(maps);
}

void user_scan_for_pools(pool_offer_fn *fn, void *arg)
{
	processes_for_each(scan_process, &(struct pool_search){ fn, arg });
}

void user_scan_for_pool(const struct pool_offer *notice, pool_offer_fn *fn,
			void *arg)
{
	struct pool_search search = { fn, arg, notice };
	struct pool_offer failure = *notice;
	char *problem;

	/* The second look is for a pool that its first call was just then moving. */
	for (int look = 0; look < 2 && !search.is_answered; look++)
		scan_process(notice->pid, &search);
	if (search.is_answered)
		return;
	failure.problem = problem = new_string(
		"%s, and %s", notice->problem,
		user_scan_has_exited(notice->pid) ?
			"it ended before rtmond found its pool" :
			"its pool is not to be had from /proc; run rtmond as root");
	fn(&failure, arg);
	free(problem);
}

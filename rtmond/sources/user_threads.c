// SPDX-License-Identifier: MIT
/* Turns the tid that a program claims into one of ours, with a name. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rtmond/sources/proc_tasks.h"
#include "rtmond/sources/user_pool.h"

/* Past this many in one drain, threads keep the names that they claim. */
#define LOOKUP_LIMIT 256

bool pool_is_in_namespace(const struct pool *pool)
{
	struct stat ours;

	/* The pids could be equal by chance. */
	return pool->layout.pid != pool->pid ||
	       (pool->layout.pid_namespace &&
		!stat("/proc/self/ns/pid", &ours) &&
		ours.st_ino != pool->layout.pid_namespace);
}

/* The last number of "NSpid:" is the innermost namespace's.  0 if unknown. */
static u32 read_ns_tid(u32 pid, u32 tid)
{
	char path[48], *line = NULL;
	size_t room = 0;
	u32 ns_tid = 0;
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/status", pid, tid);
	status = fopen(path, "re");
	if (!status)
		return 0;
	while (!ns_tid && getline(&line, &room, status) > 0)
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			ns_tid = strtoul(strrchr(line, '\t'), NULL, 10);
	free(line);
	fclose(status);
	return ns_tid;
}

static void add_alias(struct pool *pool, u32 pid, u32 tid)
{
	*array_push(&pool->aliases) =
		(struct thread_alias){ read_ns_tid(pid, tid), tid };
}

static void add_children(struct pool *pool, u32 tid)
{
	char path[48], *word = NULL;
	size_t room = 0;
	FILE *children;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/children", pool->pid,
		 tid);
	children = fopen(path, "re");
	if (!children)
		return;
	while (getdelim(&word, &room, ' ', children) > 0) {
		u32 child = strtoul(word, NULL, 10);

		add_alias(pool, child, child);
	}
	free(word);
	fclose(children);
}

static void read_aliases(struct pool *pool)
{
	struct dirent *entry;
	char path[32];
	DIR *tasks;

	pool->aliases.count = 0;
	pool->aliases_fresh = true;
	snprintf(path, sizeof(path), "/proc/%u/task", pool->pid);
	tasks = opendir(path);
	if (!tasks)
		return;
	while ((entry = readdir(tasks))) {
		u32 tid = strtoul(entry->d_name, NULL, 10);

		if (tid)
			add_alias(pool, pool->pid, tid);
	}
	closedir(tasks);
	for (size_t i = 0, threads = pool->aliases.count; i < threads; i++)
		add_children(pool, pool->aliases.at[i].tid);
}

static u32 find_alias(const struct pool *pool, u32 ns_tid)
{
	array_for_each(alias, &pool->aliases)
		if (alias->ns_tid == ns_tid)
			return alias->tid;
	return NO_TID;
}

/* NO_TID if the thread is gone: then only the kernel's FORK event can tell. */
u32 pool_translate_tid(struct pool *pool, u32 ns_tid)
{
	if (ns_tid == pool->layout.pid || pool->pid == NO_TID)
		return pool->pid;
	if (find_alias(pool, ns_tid) == NO_TID && !pool->aliases_fresh)
		read_aliases(pool);
	return find_alias(pool, ns_tid);
}

static bool is_thread_of(u32 pid, u32 tid)
{
	return !tgkill((pid_t)pid, (pid_t)tid, 0) || errno == EPERM;
}

/*
 * The note is dated at the event: any earlier, the thread may be another
 * program.
 */
static void note_thread(struct pool *pool, struct lane_cursor *lane, bool alive)
{
	struct rec_task *task = proc_tasks_note_thread(
		&lane->name, lane->walker.clock, pool->pid, lane->origin.tid);

	task->ns_tid = lane->claimed_tid;
	memcpy(task->comm, lane->comm, sizeof(task->comm) - 1);
	/*
	 * A thread's creator often names it just after its first event.  A leader
	 * names itself, and by now may be another program.
	 */
	if (alive && task->tid != task->pid && pool->lookups++ < LOOKUP_LIMIT)
		proc_tasks_thread_name(task->pid, task->tid, task->comm);
}

static bool kernel_names_tasks(const struct recording_config *config)
{
	return config->kernel && config->classes & BIT(CLASS_TASK);
}

void pool_identify_thread(struct pool *pool, struct lane_cursor *lane)
{
	u32 claimed = lane->claimed_tid;
	u32 tid = pool->in_namespace ? pool_translate_tid(pool, claimed) :
				       claimed;
	bool alive;

	lane->origin = (struct origin){ ORIGIN_USER, lane->origin.clock, NO_CPU,
					pool->pid, tid };
	if (tid == NO_TID) {
		lane->origin.kind = ORIGIN_USER_NS;
		lane->origin.tid = claimed;
		return;
	}
	alive = is_thread_of(pool->pid, tid);
	/* No program gets to put events or a name on another's thread. */
	if (!alive && sched_getscheduler((pid_t)tid) >= 0)
		lane->origin.tid = NO_TID;
	else if (!kernel_names_tasks(pool->source->recording->config))
		note_thread(pool, lane, alive);
}

// SPDX-License-Identifier: MIT
/*
 * A group's memory.  Any thread may call with a pointer into it at any time, so
 * its addresses are never given back: once it is unused, zeros that cost nothing
 * take its place, and calls on those fail as on any destroyed scheduler.
 */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

_Atomic u32 group_calls_in_progress;

/* The groups that this process has made, and still has mapped. */
static struct frs_group *_Atomic made;

static size_t group_size(u32 count, u32 minors)
{
	return sizeof(struct frs_group) +
	       count * (sizeof(struct frs) + minors * sizeof(struct queue));
}

/* A life lock that is held is also in its thread's list of robust mutexes. */
static bool is_deserted(struct frs *frs)
{
	for_each_activity(activity, frs)
		if (life_lock_is_held(&activity->life))
			return false;
	return (!frs->is_claimed && frs != master_of(frs->group)) ||
	       (frs->is_destroyed &&
		!life_lock_is_held(&frs->controller_life) &&
		!life_lock_is_held(&frs->dispatcher_life));
}

/* A call that begins after the count is read finds its scheduler destroyed. */
static bool is_unused(struct frs_group *group)
{
	for (int look = 0; look < 2; look++) {
		for_each_scheduler(frs, group)
			if (!is_deserted(frs))
				return false;
		if (group_calls_in_progress || group->makers_watchers)
			return false;
	}
	return true;
}

static void replace_with_zeros(struct frs_group *group)
{
	size_t size = group_size(group->count, group->minors);

	munlock(group, size);
	if (mmap(group, size, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
		munlock(group, size);
}

void group_remember(struct frs_group *group)
{
	group->next_made = made;
	while (!atomic_compare_exchange_weak(&made, &group->next_made, group))
		;
}

/* A child of fork inherits the list, whose links are its parent's to change. */
static void release_unused(void)
{
	struct frs_group *group = atomic_exchange(&made, NULL), *next;

	for (; group && group->maker == getpid(); group = next) {
		next = group->next_made;
		if (is_unused(group))
			replace_with_zeros(group);
		else
			group_remember(group);
	}
}

struct frs_group *group_map(u32 count, u32 minors)
{
	struct queue *queues;
	struct frs_group *group;

	release_unused();
	group = mmap(NULL, group_size(count, minors), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (group == MAP_FAILED)
		return NULL;
	group->maker = getpid();
	group->count = count;
	group->minors = minors;
	queues = (struct queue *)&group->schedulers[count];
	for_each_scheduler(frs, group) {
		frs->group = group;
		frs->queues = queues;
		frs->signals =
			(frs_signal_info_t){ SIGUSR1, SIGUSR2, 0, SIGRTMIN };
		queues += minors;
	}
	return group;
}

void group_unmap(struct frs_group *group)
{
	munmap(group, group_size(group->count, group->minors));
}

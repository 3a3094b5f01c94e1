// SPDX-License-Identifier: MIT
/* The calls that read and change a minor frame's queue. */
#include <time.h>

#include "libfrs/scheduler.h"

#define AT_HEAD 0
#define AT_TAIL (-1)

static bool is_discipline(unsigned int discipline)
{
	unsigned int additions = FRS_DISC_UNDERRUNNABLE |
				 FRS_DISC_OVERRUNNABLE | FRS_DISC_CONT;

	return discipline == FRS_DISC_BACKGROUND ||
	       (discipline & ~additions) == FRS_DISC_RT;
}

static int check_minor(const struct frs *frs, int minor)
{
	return group_check_scheduler(frs)	       ?:
		       (u32)minor < frs->group->minors ? 0 :
							 -EINVAL;
}

/* This looks without their locks; frs_join has the last word. */
static bool is_on_another_cpu(struct frs *frs, pid_t tid)
{
	for_each_scheduler(other, frs->group)
		if (other != frs && membership_find(other, tid))
			return true;
	return false;
}

static int insert_locked(struct frs *frs, int minor, pid_t tid, u8 discipline,
			 pid_t base)
{
	struct queue *queue = &frs->queues[minor];
	u32 place = base == AT_TAIL ? queue->length : 0;

	if (frs->group->end_cause)
		return -ECANCELED;
	if (membership_find_entry(frs, minor, tid))
		return -EEXIST;
	if (is_on_another_cpu(frs, tid))
		return -EBUSY;
	if (base != AT_HEAD && base != AT_TAIL) {
		const struct frs_entry *before =
			membership_find_entry(frs, minor, base);

		if (!before)
			return -ESRCH;
		place = before + 1 - queue->entries;
	}
	return membership_insert(frs, minor, place, tid, discipline);
}

static int insert(struct frs *frs, int minor, pid_t tid,
		  unsigned int discipline, pid_t base)
{
	KEEP_GROUPS;
	struct locked_call call;
	int ret = check_minor(frs, minor);

	if (ret)
		return ret;
	if (!is_discipline(discipline) || tid <= 0)
		return -EINVAL;
	if (!task_is_alive(tid))
		return -ESRCH;
	locked_call_begin(&call, frs, true);
	ret = insert_locked(frs, minor, tid, discipline, base);
	locked_call_end(&call);
	return ret;
}

int frs_enqueue(frs_t *frs, pid_t pid, int minor, unsigned int discipline)
{
	return result_of(insert(frs, minor, pid, discipline, AT_TAIL));
}

/* libc gives a thread's tid only inside its clock, as ~tid << 3 and flags. */
int frs_pthread_enqueue(frs_t *frs, pthread_t thread, int minor,
			unsigned int discipline)
{
	clockid_t clock;

	if (!thread || pthread_getcpuclockid(thread, &clock))
		return result_of(-ESRCH);
	return frs_enqueue(frs, ~(clock >> 3), minor, discipline);
}

int frs_pinsert(frs_t *frs, int minor, pid_t pid, int discipline, pid_t base)
{
	if (base < 0)
		return result_of(-EINVAL);
	return result_of(insert(frs, minor, pid, discipline, base));
}

int frs_premove(frs_t *frs, int minor, pid_t pid)
{
	KEEP_GROUPS;
	struct frs_entry *entry;
	struct locked_call call;
	int ret = check_minor(frs, minor);

	if (ret)
		return result_of(ret);
	locked_call_begin(&call, frs, true);
	entry = membership_find_entry(frs, minor, pid);
	ret = frs->group->end_cause ? -ECANCELED : entry ? 0 : -ESRCH;
	if (!ret)
		membership_remove(frs, minor, entry);
	locked_call_end(&call);
	return result_of(ret);
}

static int read_queue(struct frs *frs, int minor, pid_t *pids)
{
	KEEP_GROUPS;
	struct locked_call call;
	int length, ret = check_minor(frs, minor);

	if (ret)
		return ret;
	locked_call_begin(&call, frs, false);
	length = frs->queues[minor].length;
	if (pids)
		for_each_entry(entry, &frs->queues[minor])
			*pids++ = frs->activities[entry->activity].task.tid;
	locked_call_end(&call);
	return length;
}

int frs_getqueuelen(frs_t *frs, int minor)
{
	return result_of(read_queue(frs, minor, NULL));
}

int frs_readqueue(frs_t *frs, int minor, pid_t *pids)
{
	return result_of(pids ? read_queue(frs, minor, pids) : -EINVAL);
}

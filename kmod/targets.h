/* SPDX-License-Identifier: MIT */
/* The tasks that the busy classes are narrowed to. */
#ifndef RTMON_TARGETS_H
#define RTMON_TARGETS_H

#include <linux/sched.h>
#include <rtmon/abi.h>

#define PROCESS_BIT(pid) (pid)
#define THREAD_BIT(tid) (PID_MAX_LIMIT + (tid))

struct cgroup;

struct target_filter {
	/* Two bits for each possible id; NULL while every task is a target. */
	unsigned long *ids;
	struct cgroup *cgroup;
};

/* Calls do not overlap, but probes may be running. */
int targets_add(struct target_filter *targets,
		const struct rtmon_target *target);
void targets_free(struct target_filter *targets);

bool targets_match_current(const struct target_filter *targets);

static __always_inline bool targets_narrow(const struct target_filter *targets)
{
	return READ_ONCE(targets->ids);
}

/* Tests the commonest ways for the current task to be a target. */
static __always_inline bool
targets_include_process(const struct target_filter *targets)
{
	const unsigned long *ids = READ_ONCE(targets->ids);

	return !ids || test_bit(PROCESS_BIT(current->tgid), ids);
}

static __always_inline bool
targets_include_current(const struct target_filter *targets)
{
	return !targets_narrow(targets) || targets_match_current(targets);
}

#endif

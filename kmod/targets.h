/* SPDX-License-Identifier: MIT */
/* The tasks that the busy classes are narrowed to. */
#ifndef RTMON_TARGETS_H
#define RTMON_TARGETS_H

#include <linux/sched.h>
#include <rtmon/abi.h>

#define PROCESS_BIT(pid) (pid)
#define THREAD_BIT(tid) (PID_MAX_LIMIT + (tid))

struct cgroup;

struct targets {
	/* Two bits for each possible id; NULL while every task is a target. */
	unsigned long *ids;
	struct cgroup *cgroup;
};

/* Calls do not overlap, but probes may be running. */
int targets_add(struct targets *targets, const struct rtmon_target *target);
void targets_free(struct targets *targets);

bool targets_match_current(const struct targets *targets);

static __always_inline bool targets_narrow(const struct targets *targets)
{
	return READ_ONCE(targets->ids);
}

/* The commonest ways to be included. */
static __always_inline bool
targets_include_process(const struct targets *targets)
{
	const unsigned long *ids = READ_ONCE(targets->ids);

	return !ids || test_bit(PROCESS_BIT(current->tgid), ids);
}

static __always_inline bool
targets_include_current(const struct targets *targets)
{
	return !targets_narrow(targets) || targets_match_current(targets);
}

#endif

// SPDX-License-Identifier: MIT
/* frs_getattr and frs_setattr. */
#include <string.h>

#include "libfrs/scheduler.h"

static void copy_locked(struct frs *frs, void *to, const void *from,
			size_t size)
{
	struct locked_call call;

	locked_call_begin(&call, frs, false);
	memcpy(to, from, size);
	locked_call_end(&call);
}

static int get_overruns(struct frs *frs, int minor, pid_t pid,
			frs_overrun_info_t *counts)
{
	const struct frs_entry *entry;
	struct locked_call call;

	if ((u32)minor >= frs->group->minors)
		return -EINVAL;
	locked_call_begin(&call, frs, false);
	entry = membership_find_entry(frs, minor, pid);
	if (entry)
		*counts = entry->counts;
	locked_call_end(&call);
	return entry ? 0 : -ESRCH;
}

static void get_frame(struct frs *frs, frs_frame_info_t *info)
{
	struct position now;

	copy_locked(frs, &now, &frs->position, sizeof(now));
	*info = (frs_frame_info_t){ now.frame, now.major, (s64)now.due_ns,
				    (int)now.minor };
}

int frs_getattr(frs_t *frs, int minor, pid_t pid, frs_attr_t attribute,
		void *value)
{
	KEEP_GROUPS;
	int ret = value ? group_check_scheduler(frs) : -EINVAL;

	if (ret)
		return result_of(ret);
	switch (attribute) {
	case FRS_ATTR_RECOVERY:
		copy_locked(master_of(frs->group), value, &frs->group->recovery,
			    sizeof(frs_recv_info_t));
		return 0;
	case FRS_ATTR_SIGNALS:
		copy_locked(frs, value, &frs->signals, sizeof(frs->signals));
		return 0;
	case FRS_ATTR_OVERRUNS:
		return result_of(get_overruns(frs, minor, pid, value));
	case FRS_ATTR_FRAME:
		get_frame(frs, value);
		return 0;
	default:
		return result_of(-EINVAL);
	}
}

static int set_recovery(struct frs_group *group, frs_recv_info_t policy)
{
	bool extends = policy.rmode == MFBERM_EXTENDFRAME_STRETCH ||
		       policy.rmode == MFBERM_EXTENDFRAME_STEAL;

	if ((u32)policy.rmode > MFBERM_EXTENDFRAME_STEAL ||
	    policy.tmode != EFT_FIXED ||
	    (extends && (!policy.xtime || policy.xtime > INT32_MAX)))
		return -EINVAL;
	copy_locked(master_of(group), &group->recovery, &policy,
		    sizeof(policy));
	return 0;
}

/* sigaddset also refuses those that libc keeps for itself. */
static bool is_usable(int signal)
{
	sigset_t set;

	sigemptyset(&set);
	return !signal || (signal != HOLD_SIGNAL && signal != SIGKILL &&
			   !sigaddset(&set, signal));
}

static int set_signals(struct frs *frs, frs_signal_info_t signals)
{
	if (!is_usable(signals.sig_underrun) ||
	    !is_usable(signals.sig_overrun) ||
	    !is_usable(signals.sig_dequeue) ||
	    !is_usable(signals.sig_unframesched))
		return -EINVAL;
	copy_locked(frs, &frs->signals, &signals, sizeof(signals));
	return 0;
}

int frs_setattr(frs_t *frs, int minor, pid_t pid, frs_attr_t attribute,
		void *value)
{
	KEEP_GROUPS;
	int ret = value ? group_check_running(frs) : -EINVAL;

	if (ret)
		return result_of(ret);
	switch (attribute) {
	case FRS_ATTR_RECOVERY:
		return result_of(
			set_recovery(frs->group, *(frs_recv_info_t *)value));
	case FRS_ATTR_SIGNALS:
		return result_of(set_signals(frs, *(frs_signal_info_t *)value));
	default:
		return result_of(-EINVAL);
	}
}

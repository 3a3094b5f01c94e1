// SPDX-License-Identifier: MIT
/* The calls that start, step, stop and end frames. */
#include <stdatomic.h>

#include "libfrs/scheduler.h"

static int check_started(const struct frs *frs)
{
	return group_check_running(frs) ?: frs->is_started ? 0 : -EINVAL;
}

int frs_start(frs_t *frs)
{
	KEEP_GROUPS;
	struct frs_task caller = task_self();
	int ret = group_check_running(frs);

	if (ret)
		return result_of(ret);
	if (caller.tid == frs->controller.tid)
		frs->controller = caller;
	if (atomic_exchange(&frs->is_started, true))
		return result_of(-EALREADY);
	group_ask(frs->group);
	return 0;
}

int frs_stop(frs_t *frs)
{
	KEEP_GROUPS;
	int ret = check_started(frs);

	if (!ret)
		frs->group->is_stopped = true;
	return result_of(ret);
}

int frs_resume(frs_t *frs)
{
	KEEP_GROUPS;
	int ret = check_started(frs);

	if (ret)
		return result_of(ret);
	frs->group->is_stopped = false;
	group_ask(frs->group);
	return 0;
}

int frs_userintr(frs_t *frs)
{
	KEEP_GROUPS;
	int ret = check_started(frs);

	if (ret)
		return result_of(ret);
	if (frs->group->source != FRS_INTRSOURCE_USER)
		return result_of(-EINVAL);
	frs->group->user_ticks++;
	group_ask(frs->group);
	return 0;
}

int frs_destroy(frs_t *frs)
{
	KEEP_GROUPS;
	int ret = group_check_scheduler(frs);

	if (ret == -EINVAL || atomic_exchange(&frs->is_destroyed, true))
		return result_of(-EINVAL);
	/* A handler that has interrupted the library leaves it to the dispatcher. */
	if (ret == -EDEADLK) {
		group_mark_ended(frs->group, HALT_DESTROY);
		group_wake_dispatcher(frs);
		return 0;
	}
	group_end(frs->group, HALT_DESTROY);
	group_await_dispatchers(frs->group);
	life_lock_drop(&frs->controller_life);
	return 0;
}

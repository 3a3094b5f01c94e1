// SPDX-License-Identifier: MIT
/* LTTng says tid where ftrace says pid, and takes 100 from each priority. */
#include <linux/version.h>
#include <stdio.h>

#include "convert/import/ctf/lttng.h"

#define PRIO_OFFSET 100
#define DEADLINE_PRIO (-1)
#define LOWEST_PRIO 139

/* Bits of prev_state. */
enum {
	STATE_BIT_REAPED = 0x10,
	STATE_BIT_OLD_DEAD = 0x40,
	STATE_BIT_DEAD_OR_IDLE = 0x80,
	STATE_BIT_PREEMPTED_OR_WAKING = 0x100,
};

u32 learn_kernel_version(struct kernel_habits *habits, const char *release)
{
	unsigned int major, minor;
	u32 version;

	if (!release || sscanf(release, "%3u.%3u", &major, &minor) != 2)
		return 0;
	version = KERNEL_VERSION(major, minor, 0);
	habits->new_states = version >= KERNEL_VERSION(4, 14, 0);
	habits->high_preempt = version >= KERNEL_VERSION(3, 9, 0);
	return version;
}

static bool rename_field(struct lttng *lttng, const char *from, const char *to)
{
	struct ftrace_field *field = lttng_field(lttng, from);

	if (field)
		field->name = to;
	return field;
}

static void raise_prio(struct lttng *lttng, const char *name)
{
	struct ftrace_field *field = lttng_field(lttng, name);

	if (field)
		field->number += PRIO_OFFSET;
}

/* The fields of some events show whose they are, where no switch has yet. */
static void set_owner(struct lttng *lttng, const char *tids)
{
	u32 tid = ftrace_tid(&lttng->said, tids);

	if (tid != UNKNOWN_24 && tid != lttng->said.tid) {
		lttng->said.tid = tid;
		lttng->said.pid = NO_TID;
		lttng->said.comm = NULL;
	}
}

/*
 * For some years LTTng gave the task's own bits on kernels whose ftrace no
 * longer did.  There 0x80 is dead, not idle, and the others come mixed.
 */
static u64 usual_state(struct lttng *lttng, u64 bits, u32 tid)
{
	bool is_old = lttng->kernel_version &&
		      lttng->kernel_version < KERNEL_VERSION(4, 14, 0);
	bool has_exited = map_get(&lttng->exited, tid) != MAP_NONE;

	lttng->raw_states |= bits > STATE_BIT_PREEMPTED_OR_WAKING;
	if (is_old && bits == STATE_BIT_PREEMPTED_OR_WAKING)
		return 0;
	if ((bits == STATE_BIT_DEAD_OR_IDLE &&
	     (lttng->raw_states || has_exited)) ||
	    (bits == STATE_BIT_OLD_DEAD && has_exited))
		return STATE_BIT_REAPED;
	return bits;
}

bool lttng_switch(struct lttng *lttng, const struct ctf_event *event)
{
	struct ftrace_field *state = lttng_field(lttng, "prev_state");

	if (!rename_field(lttng, "prev_tid", "prev_pid"))
		return true;
	rename_field(lttng, "next_tid", "next_pid");
	raise_prio(lttng, "prev_prio");
	raise_prio(lttng, "next_prio");
	if (!lttng->long_bits)
		lttng->long_bits =
			ctf_member_bits(event->payload, "prev_state");
	if (state)
		state->number =
			usual_state(lttng, state->number,
				    ftrace_tid(&lttng->said, "prev_pid"));
	return true;
}

bool lttng_task_event(struct lttng *lttng, const struct ctf_event *event)
{
	rename_field(lttng, "tid", "pid");
	return true;
}

/* Early versions left the 100 on a wake-up's priority, and on no other. */
static void learn_wakeup_scale(struct lttng *lttng, s64 prio)
{
	u32 tid = ftrace_tid(&lttng->said, "pid");
	u8 known = translator_task(lttng->translator, tid)->prio;

	if (prio > LOWEST_PRIO - PRIO_OFFSET || known == RECORD_PRIO(prio))
		lttng->wakeups = WAKEUPS_AS_KERNEL;
	else if (prio < DEADLINE_PRIO ||
		 known == RECORD_PRIO(prio + PRIO_OFFSET))
		lttng->wakeups = WAKEUPS_LESS_100;
}

bool lttng_waking(struct lttng *lttng, const struct ctf_event *event)
{
	s64 prio;

	if (!rename_field(lttng, "tid", "pid") ||
	    !ftrace_decimal(&lttng->said, "prio", &prio))
		return true;
	if (lttng->wakeups == WAKEUPS_UNKNOWN)
		learn_wakeup_scale(lttng, (s32)prio);
	if (lttng->wakeups == WAKEUPS_UNKNOWN)
		rename_field(lttng, "prio", "prio_on_either_scale");
	else if (lttng->wakeups == WAKEUPS_LESS_100)
		raise_prio(lttng, "prio");
	return true;
}

bool lttng_boost(struct lttng *lttng, const struct ctf_event *event)
{
	if (rename_field(lttng, "tid", "pid")) {
		raise_prio(lttng, "oldprio");
		raise_prio(lttng, "newprio");
	}
	return true;
}

bool lttng_fork(struct lttng *lttng, const struct ctf_event *event)
{
	struct ftrace_event *said = &lttng->said;
	u32 process = ftrace_tid(said, "parent_pid");

	if (!lttng_field(lttng, "child_tid"))
		return true;
	map_put(&lttng->exited, ftrace_tid(said, "child_tid"), MAP_NONE);
	rename_field(lttng, "child_pid", "child_tgid");
	rename_field(lttng, "child_tid", "child_pid");
	set_owner(lttng, "parent_tid");
	said->comm = ftrace_text(said, "parent_comm");
	if (process != UNKNOWN_24)
		said->pid = process;
	return true;
}

/* LTTng has no event for a change of name, but an exec's is the file's. */
bool lttng_exec(struct lttng *lttng, const struct ctf_event *event)
{
	const char *path = ftrace_text(&lttng->said, "filename");

	if (!path || !rename_field(lttng, "old_tid", "old_pid"))
		return true;
	set_owner(lttng, "tid");
	lttng->new_name = basename(path);
	/* A thread takes the tid of its leader, which has exited. */
	map_put(&lttng->exited, lttng->said.tid, MAP_NONE);
	return true;
}

bool lttng_exit(struct lttng *lttng, const struct ctf_event *event)
{
	set_owner(lttng, "tid");
	map_put(&lttng->exited, lttng->said.tid, true);
	return true;
}

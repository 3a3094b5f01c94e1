// SPDX-License-Identifier: MIT
/* LTTng says tid where ftrace says pid, and takes 100 from each priority. */
#include <linux/version.h>
#include <stdio.h>

#include "convert/import/ctf/lttng.h"

#define DEADLINE_PRIO (-1)
#define LOWEST_PRIO 139

/* Bits of prev_state. */
enum {
	STATE_BIT_REAPED = 0x10,
	STATE_BIT_OLD_DEAD = 0x40,
	STATE_BIT_DEAD_OR_IDLE = 0x80,
	STATE_BIT_PREEMPTED_OR_WAKING = 0x100,
};

u32 lttng_learn_kernel_version(struct kernel_traits *traits,
			       const char *release)
{
	unsigned int major, minor;
	u32 version;

	if (!release || sscanf(release, "%3u.%3u", &major, &minor) != 2)
		return 0;
	version = KERNEL_VERSION(major, minor, 0);
	traits->new_states = version >= KERNEL_VERSION(4, 14, 0);
	traits->high_preempt = version >= KERNEL_VERSION(3, 9, 0);
	return version;
}

/*
 * Gives the fields ftrace's names.  Returns false, and changes nothing, if the
 * first to be renamed is missing: the trace then has ftrace's fields already.
 */
static bool rename_fields(struct lttng *lttng, enum lttng_kind kind)
{
	struct ftrace_field *found[LTTNG_MAX_FIELDS];
	const char *names[LTTNG_MAX_FIELDS];
	size_t count = 0;

	/* All are found first, since one's new name can be another's old one. */
	for_each_lttng_field(field, kind) {
		if (!field->in_ftrace)
			continue;
		found[count] = lttng_field(lttng, field->name);
		names[count] = field->in_ftrace;
		if (found[count])
			count++;
		else if (!count)
			return false;
	}
	while (count--)
		found[count]->name = names[count];
	return true;
}

static void raise_priorities(struct lttng *lttng, enum lttng_kind kind)
{
	for_each_lttng_field(field, kind) {
		struct ftrace_field *prio =
			field->source == FROM_PRIO ?
				lttng_field(lttng, field->name) :
				NULL;

		if (prio)
			prio->number += LTTNG_PRIO_OFFSET;
	}
}

/* Some events' fields show which task they are in, even before a switch has. */
static void set_owner(struct lttng *lttng, enum lttng_kind kind)
{
	u32 tid = ftrace_tid(&lttng->adapted,
			     lttng_name_from(kind, FROM_OWN_TID));

	if (tid != UNKNOWN_24 && tid != lttng->adapted.tid) {
		lttng->adapted.tid = tid;
		lttng->adapted.pid = NO_TID;
		lttng->adapted.comm = NULL;
	}
}

/*
 * Returns prev_state as ftrace would give it.  For some years LTTng gave the
 * task's own bits, on kernels whose ftrace no longer did.  There 0x80 is dead,
 * not idle, and the other bits come mixed.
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
	const char *state_name = lttng_name_from(LTTNG_SWITCH, FROM_STATE);
	struct ftrace_field *state = lttng_field(lttng, state_name);

	if (!rename_fields(lttng, LTTNG_SWITCH))
		return true;
	raise_priorities(lttng, LTTNG_SWITCH);
	if (!lttng->long_bits)
		lttng->long_bits = ctf_member_bits(event->payload, state_name);
	if (state)
		state->number =
			usual_state(lttng, state->number,
				    ftrace_tid(&lttng->adapted, "prev_pid"));
	return true;
}

bool lttng_migrate(struct lttng *lttng, const struct ctf_event *event)
{
	rename_fields(lttng, LTTNG_MIGRATE);
	return true;
}

/* Early versions left the 100 on a wake-up's priority, and on no other. */
static void learn_wakeup_scale(struct lttng *lttng, s64 prio)
{
	u32 tid = ftrace_tid(&lttng->adapted, "pid");
	u8 known = translator_task(lttng->translator, tid)->prio;

	if (prio > LOWEST_PRIO - LTTNG_PRIO_OFFSET ||
	    known == RECORD_PRIO(prio))
		lttng->wakeups = WAKEUPS_AS_KERNEL;
	else if (prio < DEADLINE_PRIO ||
		 known == RECORD_PRIO(prio + LTTNG_PRIO_OFFSET))
		lttng->wakeups = WAKEUPS_LESS_100;
}

bool lttng_waking(struct lttng *lttng, const struct ctf_event *event)
{
	const char *prio_name = lttng_name_from(LTTNG_WAKING, FROM_PRIO);
	s64 prio;

	if (!rename_fields(lttng, LTTNG_WAKING) ||
	    !ftrace_decimal(&lttng->adapted, prio_name, &prio))
		return true;
	if (lttng->wakeups == WAKEUPS_UNKNOWN)
		learn_wakeup_scale(lttng, (s32)prio);
	if (lttng->wakeups == WAKEUPS_UNKNOWN)
		lttng_field(lttng, prio_name)->name = "prio_on_either_scale";
	else if (lttng->wakeups == WAKEUPS_LESS_100)
		raise_priorities(lttng, LTTNG_WAKING);
	return true;
}

bool lttng_boost(struct lttng *lttng, const struct ctf_event *event)
{
	if (rename_fields(lttng, LTTNG_BOOST))
		raise_priorities(lttng, LTTNG_BOOST);
	return true;
}

bool lttng_fork(struct lttng *lttng, const struct ctf_event *event)
{
	struct ftrace_event *adapted = &lttng->adapted;
	u32 process =
		ftrace_tid(adapted, lttng_name_from(LTTNG_FORK, FROM_OWN_PID));

	if (!rename_fields(lttng, LTTNG_FORK))
		return true;
	map_put(&lttng->exited, ftrace_tid(adapted, "child_pid"), MAP_NONE);
	set_owner(lttng, LTTNG_FORK);
	adapted->comm = ftrace_text(adapted,
				    lttng_name_from(LTTNG_FORK, FROM_OWN_COMM));
	if (process != UNKNOWN_24)
		adapted->pid = process;
	return true;
}

/*
 * LTTng has no event for a change of name, but an exec names a task after its
 * file.
 */
bool lttng_exec(struct lttng *lttng, const struct ctf_event *event)
{
	const char *path =
		ftrace_text(&lttng->adapted, lttng_name_of(LTTNG_EXEC, "path"));

	if (!path || !rename_fields(lttng, LTTNG_EXEC))
		return true;
	set_owner(lttng, LTTNG_EXEC);
	lttng->new_name = basename(path);
	/* A thread takes the tid of its leader, which has exited. */
	map_put(&lttng->exited, lttng->adapted.tid, MAP_NONE);
	return true;
}

bool lttng_exit(struct lttng *lttng, const struct ctf_event *event)
{
	set_owner(lttng, LTTNG_EXIT);
	map_put(&lttng->exited, lttng->adapted.tid, true);
	return true;
}

// SPDX-License-Identifier: MIT
/* Scheduling, and the lives of tasks. */
#include "lib/ftrace/rules.h"
#include "lib/ftrace/states.h"

#define LOWEST_PRIO 139
#define PATH_LIMIT 255
#define IDLE_EXIT UINT32_MAX

enum { WAKING, WAKEUP, WAKEUP_NEW };

static inline u8 prio_of(const struct ftrace_event *event, const char *names)
{
	s64 prio;

	if (!ftrace_decimal(event, names, &prio) || prio < -1 ||
	    prio > LOWEST_PRIO)
		return UNKNOWN_8;
	return RECORD_PRIO(prio);
}

/* Returns the tid in the field @tids, of a task that @comms names. */
static inline u32 meet(struct translator *translator,
		       const struct ftrace_event *event, const char *tids,
		       const char *comms)
{
	u32 tid = ftrace_tid(event, tids);

	if (tid != UNKNOWN_24)
		translator_name_task(translator, event->ns, tid, NO_TID,
				     ftrace_text(event, comms));
	return tid;
}

static bool take_switch(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u32 prev = ftrace_tid(event, "prev_pid");
	u32 next = meet(translator, event, "next_pid", "next_comm");
	struct ftrace_event place;
	struct rec_switch *record;

	if (prev == UNKNOWN_24 || next == UNKNOWN_24)
		return false;
	ftrace_event_reset(&place, event->name, event->ns, event->cpu);
	place.tid = prev;
	place.nesting = event->nesting;
	place.pid = event->tid == prev ? event->pid : NO_TID;
	known_task_see_name(translator_task(translator, prev),
			    ftrace_text(event, "prev_comm"), event->ns);

	record = translator_add(translator, &place, EV_SWITCH);
	translator->flows[event->cpu].switched_to = next;
	record->next = translator->flows[event->cpu].tid = next;
	record->prev_state = ftrace_state_of_switch(
		translator, ftrace_find(event, "prev_state"), prev);
	record->prev_prio = prio_of(event, "prev_prio");
	record->next_prio = prio_of(event, "next_prio");
	record->next_policy = UNKNOWN_8;
	translator_task(translator, next)->prio = record->next_prio;
	if (record->prev_state == STATE_DEAD ||
	    record->prev_state == STATE_ZOMBIE)
		known_task_reset(translator_task(translator, prev));
	return true;
}

static bool add_woken(struct translator *translator,
		      const struct ftrace_event *event, u32 target)
{
	struct rec_woken *record = translator_add(translator, event, EV_WOKEN);

	record->target = target;
	record->target_cpu = ftrace_below(event, "target_cpu", UNKNOWN_16);
	return true;
}

static bool take_waking(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u32 target = meet(translator, event, "pid", "comm");
	struct rec_waking *record;

	translator->traits.wakings |= how == WAKING;
	if (target == UNKNOWN_24 || !ftrace_below(event, "success", 2) ||
	    (how == WAKEUP && !translator->traits.wakings &&
	     wakeup_tracer_gave(translator, target)))
		return false;
	/* sched_wakeup comes later, and perhaps not from the waker. */
	if (how == WAKEUP && translator->traits.wakings)
		return add_woken(translator, event, target);
	record = translator_add(translator, event, EV_WAKING);
	record->target = target;
	record->prio = prio_of(event, "prio");
	record->target_cpu = ftrace_below(event, "target_cpu", UNKNOWN_16);
	record->by = event->nesting;
	return true;
}

static bool take_migration(struct translator *translator,
			   const struct ftrace_event *event, int how)
{
	u32 target = meet(translator, event, "pid", "comm");
	u16 from = ftrace_below(event, "orig_cpu", UNKNOWN_16);
	u16 to = ftrace_below(event, "dest_cpu", UNKNOWN_16);
	struct rec_migrate *record;

	if (target == UNKNOWN_24 || from == UNKNOWN_16 || to == UNKNOWN_16)
		return false;
	record = translator_add(translator, event, EV_MIGRATE);
	record->target = target;
	record->from_cpu = from;
	record->to_cpu = to;
	return true;
}

/* The donor is not recorded, but a waiter lends its own priority as it blocks. */
static bool take_boost(struct translator *translator,
		       const struct ftrace_event *event, int how)
{
	u32 target = meet(translator, event, "pid", "comm");
	u8 before = prio_of(event, "oldprio"),
	   after = prio_of(event, "newprio");
	struct known_task current = *known_task_of_event(translator, event);
	struct rec_boost *record;
	bool is_lent;

	if (target == UNKNOWN_24 || before == UNKNOWN_8 || after == UNKNOWN_8)
		return false;
	translator_task(translator, target)->prio = after;
	record = translator_add(translator, event, EV_BOOST);
	record->target = target;
	record->old_prio = before;
	record->new_prio = after;
	is_lent = after < before && current.prio == after &&
		  current.tid != target;
	record->donor = is_lent ? current.tid : UNKNOWN_24;
	return true;
}

static void add_fork(struct translator *translator,
		     const struct ftrace_event *event, u32 tid, u8 thread,
		     const char *comm)
{
	struct known_task parent = *known_task_of_event(translator, event),
			  *child;
	struct rec_fork *record = translator_add(translator, event, EV_FORK);

	translator_task(translator, parent.tid)->has_children |= thread !=
								 false;
	child = translator_task(translator, tid);
	known_task_reset(child);
	known_task_set_name(child, comm);
	child->chosen = parent.chosen;
	child->newborn = true;
	if (thread != UNKNOWN_8)
		child->pid = thread ? parent.pid : tid;
	record->child = tid;
	record->thread = thread;
	record->ns_tid = UNKNOWN_24;
	record->kernel = child->kernel ? true : UNKNOWN_8;
	record->birth = UNKNOWN_32;
	memcpy(record->comm, child->comm, sizeof(record->comm));
}

static bool take_new_task(struct translator *translator,
			  const struct ftrace_event *event, int how)
{
	u32 child = ftrace_tid(event, "pid");
	u64 flags;

	if (!child || child == UNKNOWN_24 ||
	    !ftrace_hex(event, "clone_flags", &flags))
		return false;
	add_fork(translator, event, child, !!(flags & CLONE_THREAD),
		 ftrace_text(event, "comm"));
	return true;
}

/* ftrace has no child_tgid, but LTTng has. */
static bool take_fork(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	u32 child = ftrace_tid(event, "child_pid");
	u32 process = ftrace_tid(event, "child_tgid");
	bool repeats;

	if (!child || child == UNKNOWN_24)
		return false;
	repeats = translator_task(translator, child)->newborn;
	if (!repeats)
		add_fork(translator, event, child,
			 process == UNKNOWN_24 ? UNKNOWN_8 : process != child,
			 ftrace_text(event, "child_comm"));
	translator_task(translator, child)->newborn = false;
	return !repeats;
}

static bool take_exec(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	const char *path = ftrace_text(event, "filename");
	u32 old_tid = ftrace_tid(event, "old_pid");
	struct known_task *task = known_task_of_event(translator, event);
	struct rec_exec *record;
	size_t size;

	if (!path || old_tid == UNKNOWN_24)
		return false;
	task->announced &= task->pid == task->tid;
	task->pid = task->tid;
	task->kernel = false;
	task->spans = 0;
	size = MIN(strlen(path), PATH_LIMIT);
	record = translator_add_tail(translator, event, EV_EXEC,
				     strchr(path, '\0') - size, size);
	record->old_tid = old_tid;
	return true;
}

/*
 * From Linux 6.14 until 7.0 the event has no pid.  Most tasks rename themselves,
 * but a thread may rename another, and a new thread has its parent's name.
 */
static u32 renamed_task(struct translator *translator,
			const struct ftrace_event *event)
{
	const char *former = ftrace_text(event, "oldcomm");
	const struct known_task *task;

	if (ftrace_find(event, "pid"))
		return ftrace_tid(event, "pid");
	task = translator_task(translator,
			       event->tid == NO_TID ?
				       translator->flows[event->cpu].tid :
				       event->tid);
	if (!former || !task->tid || task->tid == NO_TID || task->has_children)
		return UNKNOWN_24;
	return !task->comm[0] || !strcmp(task->comm, former) ||
			       !strcmp(task->comm,
				       ftrace_text(event, "newcomm") ?: "") ?
		       task->tid :
		       UNKNOWN_24;
}

static bool take_rename(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	const char *comm = ftrace_text(event, "newcomm");
	u32 target = renamed_task(translator, event);
	struct rec_rename *record;

	if (!comm || target == UNKNOWN_24)
		return false;
	translator_name_task(translator, event->ns, target, NO_TID,
			     ftrace_text(event, "oldcomm"));
	record = translator_add(translator, event, EV_RENAME);
	record->target = target;
	memcpy(record->comm, comm, strnlen(comm, sizeof(record->comm) - 1));
	known_task_change_name(translator_task(translator, target), comm,
			       event->ns);
	return true;
}

static bool take_exit(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	struct known_task *task = known_task_of_event(translator, event);
	struct rec_exit *record;

	known_task_see_name(task, ftrace_text(event, "comm"), event->ns);
	task->exited = true;
	record = translator_add(translator, event, EV_EXIT);
	record->code = -1;
	record->signal = UNKNOWN_8;
	return true;
}

static bool take_idle(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	struct rec_idle_enter *record;
	s64 state;

	if (!ftrace_decimal(event, "state", &state))
		return false;
	if ((u32)state == IDLE_EXIT)
		return translator_add(translator, event, EV_IDLE_EXIT);
	record = translator_add(translator, event, EV_IDLE_ENTER);
	record->state = state;
	return true;
}

const struct rule scheduler_rules[] = {
	{ "sched_switch", take_switch, .vital = true },
	{ "sched_waking", take_waking, WAKING },
	{ "sched_wakeup", take_waking, WAKEUP },
	{ "sched_wakeup_new", take_waking, WAKEUP_NEW },
	{ "sched_migrate_task", take_migration },
	{ "sched_pi_setprio", take_boost },
	{ "task_newtask", take_new_task },
	{ "sched_process_fork", take_fork },
	{ "sched_process_exec", take_exec },
	{ "task_rename", take_rename },
	{ "sched_process_exit", take_exit },
	{ "cpu_idle", take_idle },
	{},
};

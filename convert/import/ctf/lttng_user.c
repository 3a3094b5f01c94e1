// SPDX-License-Identifier: MIT
/* Finds the task that an event is in, and translates LTTng-UST's own events. */
#include <xxhash.h>

#include "lib/base/prefix.h"
#include "convert/import/ctf/lttng.h"

#define TRACELOG "lttng_ust_tracelog:"
#define PROFILE "lttng_ust_cyg_profile"
/* The map of threads is only a hint, so it is cleared at this size. */
#define THREAD_LIMIT (256 * 1024UL)

/* Returns the task that the switches have put on @cpu, or NO_TID. */
static u32 task_on(const struct lttng *lttng, int cpu)
{
	const struct translator *translator = lttng->translator;

	return cpu != NO_CPU && translator->by_id[EV_SWITCH] ?
		       translator->flows[cpu].tid :
		       NO_TID;
}

static u64 thread_key(const struct ctf_owner *owner)
{
	const char *name = owner->procname ?: "";

	return XXH3_64bits_withSeed(name, strlen(name),
				    (u64)owner->vpid << 32 | owner->vtid);
}

/* Whether the kernel's trace has another task under the thread's vtid. */
static bool is_taken(struct lttng *lttng, const struct ctf_owner *owner)
{
	const struct known_task *task =
		translator_task(lttng->translator, owner->vtid);

	return (owner->vpid != NO_TID && task->pid != NO_TID &&
		task->pid != owner->vpid) ||
	       (owner->procname && task->comm[0] &&
		strncmp(task->comm, owner->procname, strlen(task->comm)) != 0);
}

/*
 * A thread in a container has another tid in the kernel, so the CPU's task is
 * believed.  But a program can move between reading its CPU and its clock: a
 * thread that has shown that its vtid is its tid keeps it.
 */
static u32 kernel_tid(struct lttng *lttng, const struct ctf_owner *owner,
		      u32 current)
{
	u32 known = map_get(&lttng->threads, thread_key(owner));

	if (known == owner->vtid)
		return known;
	if (!current || current == NO_TID)
		return known != MAP_NONE      ? known :
		       is_taken(lttng, owner) ? NO_TID :
						owner->vtid;
	if (lttng->threads.count == THREAD_LIMIT)
		map_clear(&lttng->threads);
	map_put(&lttng->threads, thread_key(owner), current);
	return current;
}

static void find_owner_beside_kernel(struct lttng *lttng,
				     struct ctf_event *event)
{
	struct ftrace_event *flat = &event->flat;
	u32 current = task_on(lttng, flat->cpu);

	flat->tid = kernel_tid(lttng, &event->owner, current);
	if (flat->tid == event->owner.vtid && flat->pid == NO_TID)
		flat->pid = event->owner.vpid;
	/* The event must not seem to take the CPU from the task that is there. */
	if (current != NO_TID && flat->tid != current &&
	    event->trace->tracer == TRACER_LTTNG_USER)
		flat->cpu = NO_CPU;
	else if (current != NO_TID)
		flat->tid = current;
}

/*
 * A CPU's run cannot name a process without a thread, or no task at all, so
 * such an event may have to go without its CPU.
 */
static void find_owner_without_thread(struct lttng *lttng,
				      struct ctf_event *event)
{
	struct ftrace_event *flat = &event->flat;
	const struct ctf_trace *trace = event->trace;

	flat->comm = NULL;
	if (trace->tracer != TRACER_LTTNG_USER || flat->cpu == NO_CPU ||
	    task_on(lttng, flat->cpu) != NO_TID)
		return;
	if (!lttng->traces->kernel) {
		flat->pid = event->owner.vpid != NO_TID ?
				    event->owner.vpid :
				    ctf_env_number(trace, "vpid", NO_TID);
		translator_name_task(lttng->translator, flat->ns, flat->pid,
				     flat->pid,
				     ctf_env_text(trace, "procname"));
	}
	if (flat->pid != NO_TID ||
	    lttng->translator->flows[flat->cpu].tid != NO_TID)
		flat->cpu = NO_CPU;
}

void lttng_find_owner(struct lttng *lttng, struct ctf_event *event)
{
	const struct ctf_owner *owner = &event->owner;
	struct ftrace_event *flat = &event->flat;

	flat->pid = owner->pid;
	flat->comm = owner->procname;
	if (owner->tid == NO_TID && owner->vtid == NO_TID) {
		find_owner_without_thread(lttng, event);
		return;
	}
	if (owner->tid == NO_TID && lttng->traces->kernel) {
		find_owner_beside_kernel(lttng, event);
		return;
	}
	flat->tid = owner->tid != NO_TID ? owner->tid : owner->vtid;
	if (owner->tid == NO_TID)
		flat->pid =
			owner->vpid != NO_TID ?
				owner->vpid :
				ctf_env_number(event->trace, "vpid", NO_TID);
	translator_name_task(lttng->translator, flat->ns, flat->tid, flat->pid,
			     flat->comm);
}

static bool take_message(struct lttng *lttng, const struct ftrace_event *flat,
			 const char *level)
{
	const char *message = ftrace_text(flat, "msg");
	struct text *text = &lttng->text;

	if (!message)
		return false;
	text_clear(text);
	if (level)
		text_printf(text, "%s %s:%u %s: ", level,
			    ftrace_text(flat, "file") ?: "",
			    ftrace_below(flat, "line", UNKNOWN_32),
			    ftrace_text(flat, "func") ?: "");
	text_add(text, message);
	translator_mark(lttng->translator, flat, text_string(text), 0);
	return true;
}

/* The event is named after a constant, whose prefix has changed over time. */
static const char *level_of(const char *name)
{
	static const char *const prefixes[] = { "LOGLEVEL_", "TRACE_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *at = strstr(name, prefixes[i]);

		if (at)
			return at + strlen(prefixes[i]);
	}
	return name;
}

/* Spans nest within a thread, so a function of an unknown one makes none. */
static bool take_function(struct lttng *lttng, const struct ftrace_event *flat)
{
	const char *edge = strrchr(flat->name, ':') ?: "";
	u64 address;

	if (flat->tid == NO_TID && task_on(lttng, flat->cpu) == NO_TID)
		return false;
	if (!strcmp(edge, ":func_exit")) {
		translator_span_end(lttng->translator, flat);
		return true;
	}
	if (strcmp(edge, ":func_entry") != 0 ||
	    !ftrace_hex(flat, "addr", &address))
		return false;
	text_clear(&lttng->text);
	text_hex(&lttng->text, address);
	translator_span_begin(lttng->translator, flat,
			      text_string(&lttng->text));
	return true;
}

bool lttng_take_user(struct lttng *lttng, const struct ctf_event *event)
{
	const struct ftrace_event *flat = &event->flat;

	if (!strcmp(flat->name, "lttng_ust_tracef:event"))
		return take_message(lttng, flat, NULL);
	if (has_prefix(flat->name, TRACELOG))
		return take_message(lttng, flat,
				    level_of(flat->name + strlen(TRACELOG)));
	return has_prefix(flat->name, PROFILE) && take_function(lttng, flat);
}

// SPDX-License-Identifier: MIT
#include "lib/log/roster.h"

#include "lib/base/sorted.h"

/* No record tells of an munmap, so a JIT would add to them for ever. */
#define MAX_MAPPINGS 4096
/* Of all processes: one short note gives a child all of its parent's. */
#define MAX_MAPPING_BYTES (256 * 1024 * 1024UL)

/* A thread; and, if it leads one, a process. */
struct member {
	u32 id;
	bool named;
	u32 pid, ns_tid, birth;
	bool kernel;
	char comm[RECORD_COMM_SIZE];
	u64 gone_by; /* when the kernel first denied knowing it, or 0 */
	ARRAY(struct rec_mapping *) mappings; /* oldest first */
};

static struct member *member_of(struct roster *roster, u32 id)
{
	struct member *member = array_find_id(&roster->members, id);

	if (!member)
		member = array_insert_id(&roster->members, id);
	member->gone_by = 0;
	return member;
}

static void name(struct member *member, const char *comm)
{
	if (!member->named) {
		member->pid = NO_TID;
		member->ns_tid = 0;
		member->birth = UNKNOWN_32;
		member->kernel = false;
	}
	member->named = true;
	if (comm[0])
		memcpy(member->comm, comm, sizeof(member->comm));
}

static void take_task(struct roster *roster, const struct rec_task *task)
{
	struct member *member = member_of(roster, task->tid);

	name(member, task->comm);
	member->pid = task->pid;
	member->ns_tid = task->ns_tid;
	member->birth = task->birth;
	member->kernel = task->kernel;
}

static void take_fork(struct roster *roster, const struct rec_fork *fork,
		      u32 tid)
{
	const struct member *parent = array_find_id(&roster->members, tid);
	struct rec_task task = { .tid = fork->child,
				 .pid = fork->child,
				 .ns_tid = fork->ns_tid,
				 .birth = fork->birth,
				 .kernel = fork->kernel };

	if (fork->thread)
		task.pid = parent && parent->named ? parent->pid : NO_TID;
	memcpy(task.comm, fork->comm, sizeof(task.comm));
	take_task(roster, &task);
}

static size_t mapping_size(const struct rec_mapping *mapping)
{
	return sizeof(*mapping) + mapping->path_size;
}

static bool covers(const struct rec_mapping *new, const struct rec_mapping *old)
{
	return new->start <= old->start &&
	       old->start + old->size <= new->start + new->size;
}

static void keep_mapping(struct roster *roster, struct member *member,
			 const struct rec_mapping *mapping)
{
	size_t size = mapping_size(mapping);
	struct rec_mapping *copy;

	if (roster->mapping_bytes + size > MAX_MAPPING_BYTES)
		return;
	roster->mapping_bytes += size;
	copy = memcpy(must(malloc(size)), mapping, size);
	copy->pid = member->id;
	*array_push(&member->mappings) = copy;
}

static void free_mapping(struct roster *roster, struct rec_mapping *mapping)
{
	roster->mapping_bytes -= mapping_size(mapping);
	free(mapping);
}

static void take_mapping(struct roster *roster, const struct rec_mapping *new)
{
	struct member *member = member_of(roster, new->pid);
	bool full = member->mappings.count == MAX_MAPPINGS;
	size_t kept = 0;

	for (size_t i = 0; i < member->mappings.count; i++) {
		struct rec_mapping *old = member->mappings.at[i];

		if (covers(new, old) || (full && !i))
			free_mapping(roster, old);
		else
			member->mappings.at[kept++] = old;
	}
	member->mappings.count = kept;
	keep_mapping(roster, member, new);
}

static void clear_mappings(struct roster *roster, struct member *member)
{
	array_for_each(mapping, &member->mappings)
		free_mapping(roster, *mapping);
	free(member->mappings.at);
	memset(&member->mappings, 0, sizeof(member->mappings));
}

static void take_space(struct roster *roster, const struct rec_space *space)
{
	struct member *member = member_of(roster, space->pid);
	const struct member *parent =
		array_find_id(&roster->members, space->parent);

	clear_mappings(roster, member);
	if (parent)
		array_for_each(mapping, &parent->mappings)
			keep_mapping(roster, member, *mapping);
}

void roster_apply(struct roster *roster, const void *record, u32 tid)
{
	const struct rec_rename *rename = record;

	switch (record_id(record)) {
	case EV_TASK:
		take_task(roster, record);
		break;
	case EV_FORK:
		take_fork(roster, record, tid);
		break;
	case EV_RENAME:
		name(member_of(roster, rename->target), rename->comm);
		break;
	case EV_EXIT:
		member_of(roster, tid)->named = false;
		break;
	case EV_MAPPING:
		take_mapping(roster, record);
		break;
	case EV_SPACE:
		take_space(roster, record);
		break;
	default:
		array_for_each(member, &roster->members)
			clear_mappings(roster, member);
	}
}

void roster_sweep(struct roster *roster, u64 at, u64 now,
		  bool (*is_gone)(u32 id))
{
	size_t kept = 0;

	array_for_each(member, &roster->members) {
		if (!member->gone_by && is_gone(member->id))
			member->gone_by = now;
		if (member->gone_by && member->gone_by <= at)
			clear_mappings(roster, member);
		else
			roster->members.at[kept++] = *member;
	}
	roster->members.count = kept;
}

/* Its state, priority and affinity may have changed unseen, so are left out. */
static void add_task_note(struct run_builder *notes,
			  const struct member *member, u64 at)
{
	struct rec_task *task = run_add(notes, EV_TASK, at);

	task->tid = member->id;
	task->pid = member->pid;
	task->parent = UNKNOWN_32;
	task->ns_tid = member->ns_tid;
	task->birth = member->birth;
	task->kernel = member->kernel;
	task->state = UNKNOWN_8;
	task->cpu = UNKNOWN_16;
	task->policy = UNKNOWN_8;
	memcpy(task->comm, member->comm, sizeof(task->comm));
}

void roster_write(const struct roster *roster, struct log_writer *writer,
		  u64 at)
{
	struct run_builder notes = {};

	array_for_each(member, &roster->members) {
		if (member->named)
			add_task_note(&notes, member, at);
		array_for_each(mapping, &member->mappings) {
			run_add_copy(&notes, *mapping, mapping_size(*mapping),
				     at);
			log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes,
					RUN_SIZE_TARGET);
		}
		log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes,
				RUN_SIZE_TARGET);
	}
	log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes, 0);
	run_free(&notes);
}

void roster_describe(const struct roster *roster, u32 tid,
		     struct rec_context *context)
{
	const struct member *member = array_find_id(&roster->members, tid);

	context->tid = tid;
	context->pid = tid ? NO_TID : 0;
	context->birth = UNKNOWN_32;
	if (!member || !member->named)
		return;
	context->pid = member->pid;
	context->birth = member->birth;
	context->kernel = member->kernel;
	memcpy(context->comm, member->comm, sizeof(context->comm));
}

u32 roster_ns_tid(const struct roster *roster, u32 tid)
{
	const struct member *member = array_find_id(&roster->members, tid);

	return member && member->ns_tid != UNKNOWN_24 ? member->ns_tid : 0;
}

void roster_for_each_mapping(const struct roster *roster, roster_mapping_fn *fn,
			     void *arg)
{
	array_for_each(member, &roster->members)
		array_for_each(mapping, &member->mappings)
			fn(*mapping, arg);
}

void roster_free(struct roster *roster)
{
	array_for_each(member, &roster->members)
		clear_mappings(roster, member);
	free(roster->members.at);
}

// SPDX-License-Identifier: MIT
#include "lib/log/rewrite/live_tasks.h"

#include "lib/base/sorted.h"

/* No record tells of an munmap, so a JIT would add mappings for ever. */
#define MAX_MAPPINGS 4096
/* The total is limited too: one short note copies all of a parent's mappings. */
#define MAX_MAPPING_BYTES (256 * 1024 * 1024UL)

/* A thread.  If it leads a process, it also has that process's mappings. */
struct live_task {
	u32 id;
	bool named;
	u32 pid, ns_tid, birth;
	bool kernel;
	char comm[RECORD_COMM_SIZE];
	u64 gone_by; /* when the kernel first denied knowing it, or 0 */
	ARRAY(struct rec_mapping *) mappings; /* oldest first */
};

static struct live_task *find_or_add(struct live_tasks *table, u32 id)
{
	struct live_task *live = array_find_id(&table->tasks, id);

	if (!live)
		live = array_insert_id(&table->tasks, id);
	live->gone_by = 0;
	return live;
}

static void name(struct live_task *live, const char *comm)
{
	if (!live->named) {
		live->pid = NO_TID;
		live->ns_tid = 0;
		live->birth = UNKNOWN_32;
		live->kernel = false;
	}
	live->named = true;
	if (comm[0])
		memcpy(live->comm, comm, sizeof(live->comm));
}

static void take_task(struct live_tasks *table, const struct rec_task *task)
{
	struct live_task *live = find_or_add(table, task->tid);

	name(live, task->comm);
	live->pid = task->pid;
	live->ns_tid = task->ns_tid;
	live->birth = task->birth;
	live->kernel = task->kernel;
}

static void take_fork(struct live_tasks *table, const struct rec_fork *fork,
		      u32 tid)
{
	const struct live_task *parent = array_find_id(&table->tasks, tid);
	struct rec_task task = { .tid = fork->child,
				 .pid = fork->child,
				 .ns_tid = fork->ns_tid,
				 .birth = fork->birth,
				 .kernel = fork->kernel };

	if (fork->thread)
		task.pid = parent && parent->named ? parent->pid : NO_TID;
	memcpy(task.comm, fork->comm, sizeof(task.comm));
	take_task(table, &task);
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

static void keep_mapping(struct live_tasks *table, struct live_task *live,
			 const struct rec_mapping *mapping)
{
	size_t size = mapping_size(mapping);
	struct rec_mapping *copy;

	if (table->mapping_bytes + size > MAX_MAPPING_BYTES)
		return;
	table->mapping_bytes += size;
	copy = memcpy(must(malloc(size)), mapping, size);
	copy->pid = live->id;
	*array_push(&live->mappings) = copy;
}

static void free_mapping(struct live_tasks *table, struct rec_mapping *mapping)
{
	table->mapping_bytes -= mapping_size(mapping);
	free(mapping);
}

static void take_mapping(struct live_tasks *table,
			 const struct rec_mapping *new)
{
	struct live_task *live = find_or_add(table, new->pid);
	bool full = live->mappings.count == MAX_MAPPINGS;
	size_t kept = 0;

	for (size_t i = 0; i < live->mappings.count; i++) {
		struct rec_mapping *old = live->mappings.at[i];

		if (covers(new, old) || (full && !i))
			free_mapping(table, old);
		else
			live->mappings.at[kept++] = old;
	}
	live->mappings.count = kept;
	keep_mapping(table, live, new);
}

static void clear_mappings(struct live_tasks *table, struct live_task *live)
{
	array_for_each(mapping, &live->mappings)
		free_mapping(table, *mapping);
	free(live->mappings.at);
	memset(&live->mappings, 0, sizeof(live->mappings));
}

static void take_space(struct live_tasks *table, const struct rec_space *space)
{
	struct live_task *live = find_or_add(table, space->pid);
	const struct live_task *parent =
		array_find_id(&table->tasks, space->parent);

	clear_mappings(table, live);
	if (parent)
		array_for_each(mapping, &parent->mappings)
			keep_mapping(table, live, *mapping);
}

void live_tasks_apply(struct live_tasks *table, const void *record, u32 tid)
{
	const struct rec_rename *rename = record;

	switch (record_id(record)) {
	case EV_TASK:
		take_task(table, record);
		break;
	case EV_FORK:
		take_fork(table, record, tid);
		break;
	case EV_RENAME:
		name(find_or_add(table, rename->target), rename->comm);
		break;
	case EV_EXIT:
		find_or_add(table, tid)->named = false;
		break;
	case EV_MAPPING:
		take_mapping(table, record);
		break;
	case EV_SPACE:
		take_space(table, record);
		break;
	default:
		array_for_each(live, &table->tasks)
			clear_mappings(table, live);
	}
}

void live_tasks_sweep(struct live_tasks *table, u64 at, u64 now,
		      bool (*is_gone)(u32 id))
{
	size_t kept = 0;

	array_for_each(live, &table->tasks) {
		if (!live->gone_by && is_gone(live->id))
			live->gone_by = now;
		if (live->gone_by && live->gone_by <= at)
			clear_mappings(table, live);
		else
			table->tasks.at[kept++] = *live;
	}
	table->tasks.count = kept;
}

/* The task's state, priority and affinity are left out: they may have changed. */
static void add_task_note(struct run_builder *notes,
			  const struct live_task *live, u64 at)
{
	struct rec_task *task = run_add(notes, EV_TASK, at);

	task->tid = live->id;
	task->pid = live->pid;
	task->parent = UNKNOWN_32;
	task->ns_tid = live->ns_tid;
	task->birth = live->birth;
	task->kernel = live->kernel;
	task->state = UNKNOWN_8;
	task->cpu = UNKNOWN_16;
	task->policy = UNKNOWN_8;
	memcpy(task->comm, live->comm, sizeof(task->comm));
}

void live_tasks_write(const struct live_tasks *table, struct log_writer *writer,
		      u64 at)
{
	struct run_builder notes = {};

	array_for_each(live, &table->tasks) {
		if (live->named)
			add_task_note(&notes, live, at);
		array_for_each(mapping, &live->mappings) {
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

void live_tasks_describe(const struct live_tasks *table, u32 tid,
			 struct rec_context *context)
{
	const struct live_task *live = array_find_id(&table->tasks, tid);

	context->tid = tid;
	context->pid = tid ? NO_TID : 0;
	context->birth = UNKNOWN_32;
	if (!live || !live->named)
		return;
	context->pid = live->pid;
	context->birth = live->birth;
	context->kernel = live->kernel;
	memcpy(context->comm, live->comm, sizeof(context->comm));
}

u32 live_tasks_ns_tid(const struct live_tasks *table, u32 tid)
{
	const struct live_task *live = array_find_id(&table->tasks, tid);

	return live && live->ns_tid != UNKNOWN_24 ? live->ns_tid : 0;
}

void live_tasks_for_each_mapping(const struct live_tasks *table,
				 live_tasks_mapping_fn *fn, void *arg)
{
	array_for_each(live, &table->tasks)
		array_for_each(mapping, &live->mappings)
			fn(*mapping, arg);
}

void live_tasks_free(struct live_tasks *table)
{
	array_for_each(live, &table->tasks)
		clear_mappings(table, live);
	free(table->tasks.at);
}

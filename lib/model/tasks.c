// SPDX-License-Identifier: MIT
/* The catalog of tasks, with their names and tids over time. */
#include <ctype.h>

#include "lib/log/comm.h"
#include "lib/base/limit.h"
#include "lib/log/rename.h"
#include "lib/model/catalog.h"

#define TASK_LIMIT (1 << 21)
#define NAME_LIMIT (1 << 22)

void catalog_add_task(struct model *model, u32 tid, s16 idle_cpu, s64 ns)
{
	u32 id = model->tasks.count;

	limit_enforce(id, TASK_LIMIT, "tasks");
	*array_push(&model->tasks) = (struct task){
		.first_ns = ns,
		.gone_ns = END_OF_TIME,
		.pid = tid ? NO_TID : 0,
		.parent = NO_TASK,
		.birth = UNKNOWN_32,
		.naming = NO_ENTRY,
		.note = NO_ENTRY,
		.idle_cpu = idle_cpu,
		.policy = UNKNOWN_8,
		.prio = UNKNOWN_8,
		.kernel = !tid,
	};
	model->tasks.at[id].track = catalog_add_track(model, TRACK_TASK, id, 0);
	if (!tid)
		catalog_name_task(model, id, (char[RECORD_COMM_SIZE]){ "idle" },
				  ns);
}

void catalog_give_tid(struct model *model, u32 task, u32 tid, s64 ns)
{
	u32 earlier = map_get(&model->last_holders, tid);

	model->tasks.at[task].tid = tid;
	map_put(&model->last_holders, tid, model->holders.count);
	*array_push(&model->holders) =
		(struct tid_holder){ ns, tid, task, earlier };
}

/* Myers's skew-binary jump pointers. */
static u32 choose_jump(const struct naming *all, u32 earlier)
{
	const struct naming *last = &all[earlier], *far = &all[last->jump];

	if (last->depth - far->depth == far->depth - all[far->jump].depth)
		return far->jump;
	return earlier;
}

void catalog_name_task(struct model *model, u32 task, const char *comm, s64 ns)
{
	const struct naming *all = model->namings.at;
	struct naming naming = { .ns = ns,
				 .earlier = model->tasks.at[task].naming,
				 .jump = model->namings.count };

	memcpy(naming.comm, comm, strnlen(comm, RECORD_COMM_SIZE));
	if (naming.earlier != NO_ENTRY) {
		if (!strcmp(all[naming.earlier].comm, naming.comm))
			return;
		naming.depth = all[naming.earlier].depth + 1;
		naming.jump = choose_jump(all, naming.earlier);
	}
	limit_enforce(model->namings.count, NAME_LIMIT, "names of tasks");
	model->tasks.at[task].naming = model->namings.count;
	*array_push(&model->namings) = naming;
}

void catalog_announce_name(struct model *model, u32 task)
{
	u32 newest = model->tasks.at[task].naming;

	if (newest != NO_ENTRY)
		model->namings.at[newest].announced = true;
}

bool catalog_name_is_stale(const struct model *model, u32 task,
			   const char *comm, s64 ns)
{
	const struct naming *all = model->namings.at;
	u32 at = model->tasks.at[task].naming;

	return at != NO_ENTRY && all[at].announced &&
	       all[at].earlier != NO_ENTRY &&
	       rename_is_in_progress(all[all[at].earlier].comm, ns - all[at].ns,
				     comm);
}

u32 model_task_count(const struct model *model)
{
	return model->tasks.count;
}

const struct task *model_task(const struct model *model, u32 task)
{
	return &model->tasks.at[task];
}

const char *model_task_name(const struct model *model, u32 task, s64 ns)
{
	const struct naming *all = model->namings.at;
	u32 at = task == NO_TASK ? NO_ENTRY : model->tasks.at[task].naming;

	if (at == NO_ENTRY)
		return NULL;
	while (all[at].ns > ns && all[at].earlier != NO_ENTRY)
		at = all[all[at].jump].ns > ns ? all[at].jump : all[at].earlier;
	return all[at].comm;
}

bool model_task_affinity(const struct model *model, u32 task, cpu_set_t *cpus)
{
	u32 note = model->tasks.at[task].note;
	const struct rec_task *record;

	if (note == NO_ENTRY)
		return false;
	record = model->notes.at[note].record;
	CPU_ZERO(cpus);
	for (int cpu = 0; cpu < MIN(8 * record->affinity_size, MAX_CPUS); cpu++)
		if (record->affinity[cpu / 8] & BIT(cpu % 8))
			CPU_SET(cpu, cpus);
	return CPU_COUNT(cpus);
}

u32 model_find_task(const struct model *model, u32 tid, s64 ns)
{
	const struct tid_holder *all = model->holders.at;
	u32 at = map_get(&model->last_holders, tid);

	if (at == NO_ENTRY)
		return NO_TASK;
	while (all[at].ns > ns && all[at].earlier != NO_ENTRY)
		at = all[at].earlier;
	return all[at].task;
}

u32 catalog_last_holder(const struct model *model, u32 tid, u32 count,
			u32 except)
{
	const struct tid_holder *all = model->holders.at;
	u32 at = map_get(&model->last_holders, tid);

	while (at != NO_ENTRY && (at >= count || all[at].task == except))
		at = all[at].earlier;
	return at == NO_ENTRY ? NO_TASK : all[at].task;
}

static bool had_tid(const struct model *model, u32 task, const char *text)
{
	char *end;
	unsigned long tid = strtoul(text, &end, 10);

	if (!isdigit((u8)*text) || *end)
		return false;
	for (u32 at = map_get(&model->last_holders, tid); at != NO_ENTRY;
	     at = model->holders.at[at].earlier)
		if (model->holders.at[at].task == task)
			return true;
	return model->tasks.at[task].tid == tid;
}

static bool is_name(const struct model *model, u32 naming, const char *name)
{
	return comm_matches(name, model->namings.at[naming].comm);
}

bool model_task_ends_as(const struct model *model, u32 task, const char *name)
{
	u32 last = model->tasks.at[task].naming;

	return last != NO_ENTRY && is_name(model, last, name);
}

bool model_task_matches(const struct model *model, u32 task, const char *thread)
{
	for (u32 at = model->tasks.at[task].naming; at != NO_ENTRY;
	     at = model->namings.at[at].earlier)
		if (is_name(model, at, thread))
			return true;
	return had_tid(model, task, thread);
}

typedef bool task_match_fn(const struct model *model, u32 task,
			   const char *thread);

static bool choose_by(const struct model *model, const char *thread,
		      task_match_fn *matches, bool *tasks)
{
	bool any = false;

	for (u32 task = 0; task < model_task_count(model); task++) {
		tasks[task] = matches(model, task, thread);
		any |= tasks[task];
	}
	return any;
}

/* A child starts with its parent's name, so a task's last name is the best match. */
bool model_choose_tasks(const struct model *model, const char *thread,
			bool *tasks)
{
	bool is_number = !thread[strspn(thread, "0123456789")];

	return (!is_number &&
		choose_by(model, thread, model_task_ends_as, tasks)) ||
	       choose_by(model, thread, model_task_matches, tasks);
}

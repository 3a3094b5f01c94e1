// SPDX-License-Identifier: MIT
/* Gives each row a pid, a tid and a name, when it is first needed. */
#include "convert/export/chrome/chrome.h"

#define NO_OWNER UINT32_MAX

void chrome_microseconds(struct text *out, const char *key, s64 ns)
{
	char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10,
			    '0' + ns % 10, ',' };

	json_key(out, key);
	text_unsigned(out, ns / NSEC_PER_USEC);
	text_bytes(out, fraction, sizeof(fraction));
}

struct text *chrome_start(struct chrome *chrome, const char *phase,
			  const struct chrome_row *row, s64 ns)
{
	struct text *out = &chrome->walk.out;

	text_add(out, ",\n{");
	json_string(out, "ph", phase);
	json_unsigned(out, "pid", row->pid);
	json_unsigned(out, "tid", row->tid);
	chrome_microseconds(out, "ts", ns);
	return out;
}

static void put_naming(struct chrome *chrome, const char *what,
		       const struct chrome_row *row)
{
	struct text *out = chrome_start(chrome, "M", row, chrome->walk.from_ns);

	json_string(out, "name", what);
	json_open(out, "args", '{');
	json_string(out, "name", text_string(&chrome->name));
	chrome_end(out);
}

static void name_process(struct chrome *chrome, const struct chrome_row *row)
{
	const struct export_walk *walk = &chrome->walk;
	struct text *name = chrome_new_name(chrome);

	if (map_get(&chrome->pids, row->pid) != MAP_NONE)
		return;
	map_put(&chrome->pids, row->pid, true);
	if (row->pid == CPUS_PID)
		text_add(name, "CPUs");
	else if (row->pid == UNKNOWN_PID)
		text_add(name, "threads of unknown processes");
	else
		text_task_name(name, walk->model,
			       model_find_task(walk->model, row->pid, walk->ns),
			       walk->to_ns);
	put_naming(chrome, "process_name", row);
}

/* A thread's own row has its tid, unless another thread had that first. */
static void place_task_row(struct chrome *chrome, struct chrome_row *row,
			   enum track_kind kind, u32 id)
{
	const struct export_walk *walk = &chrome->walk;
	const struct task *task = model_task(walk->model, id);

	if (task->tid)
		row->pid = task->pid == NO_TID ? UNKNOWN_PID : task->pid;
	if (kind == TRACK_TASK &&
	    map_get(&chrome->tids, task->tid) == MAP_NONE) {
		map_put(&chrome->tids, task->tid, id);
		row->tid = task->tid;
		text_task_name(&chrome->name, walk->model, id, walk->to_ns);
	} else {
		text_task(&chrome->name, walk->model, id, walk->to_ns);
	}
}

static void add_row(struct chrome *chrome, enum track_kind kind, u32 owner)
{
	struct chrome_row row = { CPUS_PID,
				  FIRST_MADE_UP_TID + chrome->rows.count };
	struct text *name = chrome_new_name(chrome);

	if (owner == NO_OWNER)
		text_add(name, "no CPU");
	else if (!track_is_of_task(kind))
		text_printf(name, "CPU %u", owner);
	else
		place_task_row(chrome, &row, kind, owner);
	if (kind != TRACK_TASK && kind != TRACK_NO_CPU)
		text_printf(name, ": %s", title_of_row(kind));
	put_naming(chrome, "thread_name", &row);
	name_process(chrome, &row);
	*array_push(&chrome->rows) = row;
}

struct chrome_row *chrome_row(struct chrome *chrome, enum track_kind kind,
			      u32 owner)
{
	u64 key = (u64)kind << 32 | owner;
	u32 number = map_get(&chrome->row_numbers, key);

	if (number == MAP_NONE) {
		number = chrome->rows.count;
		map_put(&chrome->row_numbers, key, number);
		add_row(chrome, kind, owner);
	}
	return &chrome->rows.at[number];
}

/* The kind TRACK_CPU is taken: its slices are the CPU's losses. */
struct chrome_row *chrome_cpu_row(struct chrome *chrome, int cpu)
{
	return chrome_row(chrome, TRACK_NO_CPU, cpu == NO_CPU ? NO_OWNER : cpu);
}

void chrome_free_rows(struct chrome *chrome)
{
	array_for_each(row, &chrome->rows) {
		free(row->held.at);
		text_free(&row->text);
	}
	free(chrome->rows.at);
	map_free(&chrome->row_numbers);
	map_free(&chrome->tids);
	map_free(&chrome->pids);
}

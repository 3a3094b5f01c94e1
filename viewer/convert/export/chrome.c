// SPDX-License-Identifier: MIT
/*
 * Trace Event JSON.  Its only rows are threads, whose slices must nest, so each
 * CPU and each kind of a thread's slices gets a made-up thread of its own.
 */
#include "viewer/convert/convert.h"
#include "viewer/convert/export/values.h"

/* Above PID_MAX_LIMIT, so no task has these. */
#define CPUS_PID 5000000
#define UNKNOWN_PID 5000001
#define FIRST_MADE_UP_TID 6000000

/* The owner of the row for events with neither a thread nor a CPU. */
#define NO_OWNER UINT32_MAX

struct chrome_row {
	u32 pid;
	u32 tid;
};

struct chrome {
	struct walk walk;
	struct map row_numbers; /* by kind and owner */
	ARRAY(struct chrome_row) rows;
	struct map tids; /* that have a row */
	struct map pids; /* that have a name */
	cpu_set_t busy; /* a task's slice is open there */
	struct text name;
	struct text scratch;
};

static struct chrome *chrome_of(struct walk *walk)
{
	return container_of(walk, struct chrome, walk);
}

static struct text *new_name(struct chrome *chrome)
{
	text_clear(&chrome->name);
	return &chrome->name;
}

static void put_microseconds(struct text *out, const char *key, s64 ns)
{
	char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10,
			    '0' + ns % 10, ',' };

	json_key(out, key);
	text_unsigned(out, ns / NSEC_PER_USEC);
	text_bytes(out, fraction, sizeof(fraction));
}

static struct text *start_record(struct chrome *chrome, const char *phase,
				 struct chrome_row row, s64 ns)
{
	struct text *out = &chrome->walk.out;

	text_add(out, ",\n{");
	json_string(out, "ph", phase);
	json_unsigned(out, "pid", row.pid);
	json_unsigned(out, "tid", row.tid);
	put_microseconds(out, "ts", ns);
	return out;
}

/* The next record brings its own comma, since none may follow the last. */
static void end_record(struct text *out)
{
	json_close(out, '}');
	out->count--;
}

static void put_title(struct chrome *chrome, const char *category)
{
	json_string(&chrome->walk.out, "cat", category);
	json_string(&chrome->walk.out, "name", text_string(&chrome->name));
}

static void put_naming(struct chrome *chrome, const char *what,
		       struct chrome_row row)
{
	struct text *out = start_record(chrome, "M", row, chrome->walk.from_ns);

	json_string(out, "name", what);
	json_open(out, "args", '{');
	json_string(out, "name", text_string(&chrome->name));
	json_close(out, '}');
	end_record(out);
}

static void name_process(struct chrome *chrome, struct chrome_row row)
{
	const struct model *model = chrome->walk.model;
	u32 leader = model_find_task(model, row.pid, chrome->walk.ns);

	if (map_get(&chrome->pids, row.pid) != MAP_NONE)
		return;
	map_put(&chrome->pids, row.pid, true);
	if (row.pid == CPUS_PID)
		text_add(new_name(chrome), "CPUs");
	else if (row.pid == UNKNOWN_PID)
		text_add(new_name(chrome), "threads of unknown processes");
	else
		text_task_name(new_name(chrome), model, leader,
			       chrome->walk.to_ns);
	put_naming(chrome, "process_name", row);
}

/* A thread's own row has its tid, unless an earlier thread had that too. */
static struct chrome_row place_task_row(struct chrome *chrome,
					enum track_kind kind, u32 id,
					struct chrome_row row)
{
	const struct walk *walk = &chrome->walk;
	const struct task *task = model_task(walk->model, id);

	if (task->tid)
		row.pid = task->pid == NO_TID ? UNKNOWN_PID : task->pid;
	if (kind == TRACK_TASK &&
	    map_get(&chrome->tids, task->tid) == MAP_NONE) {
		map_put(&chrome->tids, task->tid, id);
		row.tid = task->tid;
		text_task_name(&chrome->name, walk->model, id, walk->to_ns);
	} else {
		text_task(&chrome->name, walk->model, id, walk->to_ns);
	}
	return row;
}

static struct chrome_row add_row(struct chrome *chrome, enum track_kind kind,
				 u32 owner)
{
	struct chrome_row row = { CPUS_PID,
				  FIRST_MADE_UP_TID + chrome->rows.count };
	struct text *name = new_name(chrome);

	if (owner == NO_OWNER)
		text_add(name, "no CPU");
	else if (kind < TRACK_TASK)
		text_printf(name, "CPU %u", owner);
	else
		row = place_task_row(chrome, kind, owner, row);
	if (kind != TRACK_TASK && kind != TRACK_NO_CPU)
		text_printf(name, ": %s", slice_kind_name(kind));
	put_naming(chrome, "thread_name", row);
	name_process(chrome, row);
	return row;
}

/* A CPU's tasks and events are in its row of the kind TRACK_NO_CPU. */
static struct chrome_row row_of(struct chrome *chrome, enum track_kind kind,
				u32 owner)
{
	u64 key = (u64)kind << 32 | owner;
	u32 number = map_get(&chrome->row_numbers, key);
	struct chrome_row row;

	if (number != MAP_NONE)
		return chrome->rows.at[number];
	row = add_row(chrome, kind, owner);
	map_put(&chrome->row_numbers, key, chrome->rows.count);
	*array_push(&chrome->rows) = row;
	return row;
}

static struct chrome_row cpu_row(struct chrome *chrome, int cpu)
{
	return row_of(chrome, TRACK_NO_CPU, cpu == NO_CPU ? NO_OWNER : cpu);
}

static void put_values(struct chrome *chrome, const struct event *event)
{
	struct values each = { chrome->walk.model, event, &chrome->scratch };
	struct text *out = &chrome->walk.out;

	while (values_next(&each)) {
		json_untrusted_key(out, each.value.name);
		if (each.value.type == VALUE_TEXT)
			json_string(out, NULL, each.value.text);
		else if (each.value.type == VALUE_BOOL)
			json_bool(out, NULL, each.value.number);
		else if (each.value.type == VALUE_SIGNED)
			json_signed(out, NULL, each.value.number);
		else
			json_unsigned(out, NULL, each.value.number);
	}
}

/* @flag, unless NULL, is one more argument, and true. */
static void end_with_args(struct chrome *chrome, const struct event *event,
			  const char *flag)
{
	struct text *out = &chrome->walk.out;

	json_open(out, "args", '{');
	if (event)
		put_values(chrome, event);
	if (flag)
		json_bool(out, flag, true);
	json_close(out, '}');
	end_record(out);
}

static void show_task(struct chrome *chrome, int cpu, u32 task,
		      const struct event *event)
{
	struct chrome_row row = cpu_row(chrome, cpu);
	const struct walk *walk = &chrome->walk;

	if (CPU_ISSET(cpu, &chrome->busy))
		end_record(start_record(chrome, "E", row, walk->ns));
	CPU_CLR(cpu, &chrome->busy);
	if (task == NO_TASK)
		return;
	CPU_SET(cpu, &chrome->busy);
	text_task(new_name(chrome), walk->model, task, walk->ns);
	start_record(chrome, "B", row, walk->ns);
	put_title(chrome, event ? "switch" : "found running");
	end_with_args(chrome, event, NULL);
}

static void hand_over(struct walk *walk, int cpu, u32 task)
{
	show_task(chrome_of(walk), cpu, task, NULL);
}

static void leave_state(struct walk *walk, u32 task, const struct state *state)
{
	struct chrome *chrome = chrome_of(walk);
	struct text *out;

	if (state->activity == ACT_NONE || state->activity == ACT_UNKNOWN)
		return;
	out = start_record(chrome, "X", row_of(chrome, TRACK_TASK, task),
			   state->since_ns);
	put_microseconds(out, "dur", walk->ns - state->since_ns);
	json_string(out, "cat", "state");
	json_string(out, "name", activity_name(state->activity));
	if (state->who != NO_WHO) {
		json_open(out, "args", '{');
		json_signed(out, "cpu", state->who);
		json_close(out, '}');
	}
	end_record(out);
}

static void put_counter(struct chrome *chrome, const struct slice *slice)
{
	struct chrome_row row = row_of(chrome, TRACK_TASK, slice->owner);
	struct text *out = start_record(chrome, "C", row, chrome->walk.ns);

	text_slice_title(new_name(chrome), chrome->walk.model, slice);
	put_title(chrome, slice_kind_name(slice->kind));
	json_open(out, "args", '{');
	json_signed(out, "value", slice->who);
	json_close(out, '}');
	end_record(out);
}

static void open_slice(struct walk *walk, const struct slice *slice,
		       const struct event *event)
{
	struct chrome *chrome = chrome_of(walk);

	if (slice->kind == TRACK_COUNTER) {
		put_counter(chrome, slice);
		return;
	}
	start_record(chrome, "B", row_of(chrome, slice->kind, slice->owner),
		     walk->ns);
	text_slice_title(new_name(chrome), walk->model, slice);
	put_title(chrome, slice_kind_name(slice->kind));
	end_with_args(chrome, event, slice_flag(walk, slice, event, true));
}

static void close_slice(struct walk *walk, const struct slice *slice,
			const struct event *event)
{
	struct chrome *chrome = chrome_of(walk);

	if (slice->kind == TRACK_COUNTER)
		return;
	start_record(chrome, "E", row_of(chrome, slice->kind, slice->owner),
		     walk->ns);
	end_with_args(chrome, slice->kind == TRACK_IRQ ? NULL : event,
		      slice_flag(walk, slice, event, false));
}

static void put_event(struct walk *walk, const struct event *event,
		      bool in_slice)
{
	struct chrome *chrome = chrome_of(walk);
	struct chrome_row row;

	if (is_cpu_switch(event)) {
		show_task(chrome, event->record.cpu, event->other, event);
		return;
	}
	if (in_slice)
		return;
	row = is_threads_own(walk->model, event) ?
		      row_of(chrome, TRACK_TASK, event->task) :
		      cpu_row(chrome, event->record.cpu);
	json_string(start_record(chrome, "i", row, walk->ns), "s", "t");
	text_event_title(new_name(chrome), walk->model, event);
	put_title(chrome, class_name(event_def(walk->model, event)->class));
	end_with_args(chrome, event, NULL);
}

/* The first record has no comma before it. */
static void put_head(struct chrome *chrome)
{
	struct text *out = &chrome->walk.out;

	text_printf(out,
		    "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"name\":"
		    "\"process_sort_index\",\"args\":{\"sort_index\":-1}}",
		    CPUS_PID);
	for_each_cpu(cpu, model_cpus(chrome->walk.model))
		cpu_row(chrome, cpu);
}

static void put_tail(struct chrome *chrome)
{
	const struct log *log = model_log(chrome->walk.model);
	struct text *out = &chrome->walk.out;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET(cpu, &chrome->busy))
			show_task(chrome, cpu, NO_TASK, NULL);
	text_add(out, "\n],\"displayTimeUnit\":\"ns\",");
	json_open(out, "otherData", '{');
	json_string(out, "version", "rtview " RTMON_VERSION);
	json_string(out, "host", log_fact(log, "host"));
	json_string(out, "kernel", log_fact(log, "kernel"));
	json_close(out, '}');
	json_close(out, '}');
	json_finish(out);
}

int export_chrome(struct report *report, int fd, struct error *err)
{
	static const struct walk_ops ops = {
		.hand_over = hand_over,
		.leave_state = leave_state,
		.open = open_slice,
		.close = close_slice,
		.event = put_event,
	};
	struct replay *replay = replay_new(report->model);
	struct chrome chrome = {};
	const struct event *event;

	/* A row cannot move, and a thread may learn its name and pid late. */
	while ((event = replay_next(replay)) &&
	       event->record.ns <= report->to_ns)
		;
	replay_free(replay);

	walk_init(&chrome.walk, report, fd, &ops);
	put_head(&chrome);
	walk_run(&chrome.walk);
	put_tail(&chrome);
	map_free(&chrome.row_numbers);
	map_free(&chrome.tids);
	map_free(&chrome.pids);
	free(chrome.rows.at);
	text_free(&chrome.name);
	text_free(&chrome.scratch);
	return walk_finish(&chrome.walk, err);
}

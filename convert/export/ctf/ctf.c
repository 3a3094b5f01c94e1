// SPDX-License-Identifier: MIT
/*
 * Writes an event for each of the log's, and the few more that Trace Compass
 * needs.
 */
#include "convert/export/ctf/ctf.h"

static struct ctf *ctf_of(struct export_walk *walk)
{
	return container_of(walk, struct ctf, walk);
}

/* Returns an event that only the export has, and that is in no task. */
static struct event added_event(int cpu)
{
	return (struct event){
		.record = { .cpu = (s16)cpu, .tid = NO_TID, .pid = NO_TID },
		.duration_ns = NO_TIME,
		.task = NO_TASK,
		.other = NO_TASK,
	};
}

static void dump_task(struct export_walk *walk, u32 task)
{
	struct ctf *ctf = ctf_of(walk);
	struct event event = added_event(ctf->first_cpu);

	event.other = task;
	ctf_put_event(ctf,
		      ctf_added_class(ctf, LTTNG_STATEDUMP,
				      stream_class_of(ctf->first_cpu)),
		      &event, ORIGIN_ADDED);
}

/* Only a switch tells Trace Compass which task a CPU has. */
static void start_task(struct export_walk *walk, int cpu, u32 id)
{
	struct event event = added_event(cpu);
	struct rec_switch record = { .prev_prio = UNKNOWN_8 };
	struct ctf *ctf = ctf_of(walk);
	const struct task *task;

	if (!walk->job->has_from || walk->ns > walk->from_ns ||
	    !walk_is_thread(walk->model, id))
		return;
	task = model_task(walk->model, id);
	record.next = task->tid;
	record.next_prio = task->prio;
	record.next_policy = task->policy;
	event.record.id = EV_SWITCH;
	event.record.data = &record;
	event.record.tid = event.record.pid = 0;
	event.other = id;
	ctf_put_event(ctf, ctf_lttng_class(ctf, &event), &event, ORIGIN_ADDED);
}

/* An entry and its exit have the same key. */
static u64 entry_key(const struct event *event)
{
	const struct rec_intrentry *interrupt = event->record.data;

	if (is_call_edge(event->record.id))
		return event->task;
	return (u64)(event->record.cpu + 1) << 32 | interrupt->name;
}

/* Whether an exit can go under LTTng's name, which Trace Compass would pair. */
static bool pair_up(struct ctf *ctf, const struct event *event)
{
	u8 id = event->record.id;
	bool is_exit = id == EV_INTREXIT || id == EV_SYSCALL_END;
	bool was_open = map_get(&ctf->entries, entry_key(event)) != MAP_NONE;

	map_put(&ctf->entries, entry_key(event), is_exit ? MAP_NONE : true);
	if (!is_exit || (was_open && event->duration_ns != NO_TIME))
		return true;
	/*
	 * LTTng too has calls' exits with no entry: from new tasks, and those
	 * asleep at the start.
	 */
	return id == EV_SYSCALL_END && !ctf->walk.job->has_from;
}

static u32 class_of(struct ctf *ctf, const struct event *event)
{
	const struct log_record *record = &event->record;
	bool is_edge = is_interrupt_edge(record->id) ||
		       is_call_edge(record->id);

	if (record->origin == ORIGIN_CPU && record->cpu != NO_CPU &&
	    (!is_edge || pair_up(ctf, event)))
		return ctf_lttng_class(ctf, event);
	return ctf_rtmon_class(ctf, record->id, stream_class_of(record->cpu));
}

/*
 * Repeats the entry of a slice that began before the interval.  Trace Compass
 * gives a call to its CPU's task, so a sleeping task's call goes under our own
 * name.
 */
static void repeat_entry(struct ctf *ctf, const struct slice *slice,
			 struct event event)
{
	struct state state = {};

	if (slice->kind == TRACK_SYSCALL)
		state = walk_task_state(&ctf->walk, slice->owner);
	if (walk_is_on_cpu(state.activity))
		event.record.cpu = (s16)state.who;
	ctf_put_event(
		ctf,
		slice->kind != TRACK_SYSCALL || walk_is_on_cpu(state.activity) ?
			class_of(ctf, &event) :
			ctf_rtmon_class(ctf, event.record.id, STREAM_OF_CPU),
		&event, ORIGIN_ADDED);
}

static void open_slice(struct export_walk *walk, const struct slice *slice,
		       const struct event *event)
{
	if (slice->kind == TRACK_CPU && !event)
		ctf_lose(ctf_of(walk), slice->owner, 0, END_OF_TIME);
	else if (slice->kind != TRACK_CPU && event &&
		 slice->since_ns < walk->from_ns)
		repeat_entry(ctf_of(walk), slice, *event);
}

static void close_slice(struct export_walk *walk, const struct slice *slice,
			const struct event *event)
{
	if (slice->kind == TRACK_CPU)
		ctf_recover(ctf_of(walk), slice->owner);
}

static void put_event(struct export_walk *walk, const struct event *event,
		      bool in_slice)
{
	const struct log_record *record = &event->record;
	const struct rec_dropped *dropped = record->data;
	struct ctf *ctf = ctf_of(walk);

	ctf_put_event(ctf, class_of(ctf, event), event,
		      record->origin == ORIGIN_USER_NS ? ORIGIN_USER :
							 record->origin);
	if (record->id == EV_DROPPED)
		ctf_lose(ctf, record->cpu, record_dropped_count(dropped),
			 log_clock_to_ns(model_log(walk->model), record,
					 dropped->to_ns));
	else if (walk_is_cpu_switch(event) && walk_is_last_switch(record->data))
		ctf_put_event(ctf,
			      ctf_added_class(ctf, LTTNG_FREE, STREAM_OF_CPU),
			      event, ORIGIN_ADDED);
}

static int first_cpu(const struct model *model)
{
	for_each_cpu(cpu, model_cpus(model))
		return cpu;
	return NO_CPU;
}

int export_ctf(const struct export_job *job, int fd, struct error *err)
{
	static const struct walk_ops ops = {
		.task = dump_task,
		.set_cpu_task = start_task,
		.open = open_slice,
		.close = close_slice,
		.event = put_event,
	};
	struct ctf ctf = {
		.directory = fd,
		.first_cpu = first_cpu(job->model),
		.start_ns =
			log_status(model_log(job->model)).start_monotonic_ns,
	};

	walk_init(&ctf.walk, job, -1, &ops);
	ctf_make_uuid(&ctf);
	ctf_declare_dictionary(&ctf);
	walk_run(&ctf.walk);
	ctf_end_streams(&ctf);
	ctf_write_metadata(&ctf);
	ctf_free_classes(&ctf);
	map_free(&ctf.entries);
	text_free(&ctf.name);
	return walk_finish(&ctf.walk, err);
}

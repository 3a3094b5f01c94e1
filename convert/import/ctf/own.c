// SPDX-License-Identifier: MIT
/* The export says how the log began, so the log is written as it is read. */
#include "convert/import/ctf/own.h"

#include "lib/ftrace/translator.h"
#include "lib/log/clocks.h"
#include "lib/log/rewrite/entry.h"
#include "lib/log/writer.h"
#include "convert/import/assembly.h"

struct restorer {
	struct own_reader reader;
	struct log_writer *writer;
	struct aside aside;
	struct ctf_event event;
	u64 dropped_ns[MAX_CPUS + 1]; /* of the last K15, by CPU plus one */
	u64 events;
};

static void write_run(void *arg, const struct origin *origin,
		      const struct run *run)
{
	log_write_run(((struct restorer *)arg)->writer, origin, run);
}

static u8 level_of(void *arg, const struct rec_label *label)
{
	return ((struct restorer *)arg)->reader.level;
}

static struct log_writer *begin_log(const struct ctf_merge *merge)
{
	/* A silent CPU would pass for idle: the export does not say who had it. */
	char *online = cpulist_format(&merge->cpus);
	struct log_writer *writer;
	struct facts facts = {};

	for (const struct ctf_fact *at = ctf_facts; at->fact; at++) {
		const char *value = ctf_env_text(merge->traces.leader, at->key);

		if (value)
			facts_add(&facts, at->fact, value);
	}
	facts_set(&facts, "online", online);
	if (merge->import->host)
		facts_set(&facts, "host", merge->import->host);
	writer = log_writer_new(merge->import->log, facts_list(&facts), false);
	facts_free(&facts);
	free(online);
	return writer;
}

/* Names the task that an event of @kind is about, whose tid is in @tid_field. */
static void name_other_task(struct translator *translator,
			    const struct ftrace_event *flat,
			    enum lttng_kind kind, const char *tid_field)
{
	u32 tid = ftrace_tid(flat, tid_field);

	if (tid != UNKNOWN_24)
		translator_name_task(
			translator, flat->ns, tid,
			ftrace_below(flat,
				     lttng_name_from(kind, FROM_OTHER_PID),
				     NO_TID),
			ftrace_text(flat,
				    lttng_name_from(kind, FROM_OTHER_COMM)));
}

/* They are no events of the log, but they tell of the tasks at its start. */
static void take_added(struct restorer *restorer, u8 id)
{
	struct translator *translator = restorer->reader.translator;
	struct ftrace_event *flat = &restorer->event.flat;
	struct rec_context *context;

	if (ftrace_find(flat,
			lttng_name_from(LTTNG_STATEDUMP, FROM_OTHER_STATUS)))
		name_other_task(translator, flat, LTTNG_STATEDUMP,
				lttng_name_from(LTTNG_STATEDUMP,
						FROM_OTHER_TID));
	if (id != EV_SWITCH || flat->cpu == NO_CPU)
		return;
	flat->tid =
		ftrace_below(flat, lttng_name_of(LTTNG_SWITCH, "next"), NO_TID);
	flat->pid = NO_TID;
	flat->comm = ftrace_text(flat, lttng_name_from(LTTNG_SWITCH,
						       FROM_OTHER_COMM));
	/* The translator puts the whole context before any record of a task's. */
	context = translator_add(translator, flat, EV_CONTEXT);
	*context = context[-1];
}

/* The translator names each run's task, and so must follow their lives. */
static void follow_tasks(struct translator *translator,
			 const struct ftrace_event *flat, u8 id,
			 const void *record)
{
	const struct rec_switch *turn = record;
	const struct rec_rename *rename = record;
	const struct rec_fork *fork = record;
	struct known_task *task;

	if (id == EV_SWITCH) {
		translator->flows[flat->cpu].tid = turn->next;
		name_other_task(translator, flat, LTTNG_SWITCH,
				lttng_name_of(LTTNG_SWITCH, "next"));
		if (turn->prev_state == STATE_DEAD ||
		    turn->prev_state == STATE_ZOMBIE)
			known_task_reset(
				translator_task(translator, flat->tid));
	} else if (id == EV_FORK) {
		task = translator_task(translator, fork->child);
		known_task_reset(task);
		known_task_set_name(
			task,
			ftrace_text(flat, lttng_name_of(LTTNG_FORK, "comm")));
		task->pid = ftrace_below(
			flat, lttng_name_from(LTTNG_FORK, FROM_OTHER_PID),
			NO_TID);
		task->kernel |= fork->kernel == true;
	} else if (id == EV_RENAME) {
		known_task_change_name(translator_task(translator,
						       rename->target),
				       ftrace_text(flat, "comm"), flat->ns);
	} else if (id == EV_WAKING) {
		name_other_task(translator, flat, LTTNG_WAKING,
				lttng_name_of(LTTNG_WAKING, "target"));
	}
}

static void *add_aside(struct restorer *restorer, u8 kind, u8 id)
{
	const struct ftrace_event *flat = &restorer->event.flat;
	const struct text *tail = &restorer->reader.tail;
	struct origin origin = { kind, RTMON_CLOCK_MONOTONIC, flat->cpu,
				 flat->pid, flat->tid };

	if (dictionary_builtin()->shapes[id].has_cpu)
		origin.cpu = NO_CPU;
	if (kind == ORIGIN_SAMPLER)
		origin.pid = origin.tid = NO_TID;
	return aside_add(&restorer->aside, &origin, id, flat->ns, tail->at,
			 tail->count);
}

static void add_record(struct restorer *restorer, u8 kind, u8 id, void *fields)
{
	struct translator *translator = restorer->reader.translator;
	const struct ftrace_event *flat = &restorer->event.flat;
	const struct text *tail = &restorer->reader.tail;
	struct record_shape shape = dictionary_builtin()->shapes[id];
	size_t head = sizeof(struct rec_head);
	void *record = kind == ORIGIN_CPU ?
			       translator_add_tail(translator, flat, id,
						   tail->at, tail->count) :
			       add_aside(restorer, kind, id);

	memcpy(record + head, fields + head,
	       shape.size - head - (shape.has_tail ? sizeof(u16) : 0));
	if (kind == ORIGIN_CPU && flat->cpu != NO_CPU)
		follow_tasks(translator, flat, id, fields);
}

static void restore(struct restorer *restorer, const struct own_plan *plan,
		    u8 kind)
{
	const struct ftrace_event *flat = &restorer->event.flat;
	u8 fields[UINT8_MAX] = {}, id = plan->id;
	struct rec_sample_user *sample = (void *)fields;
	const struct rec_dropped *dropped = (void *)fields;

	own_read_fields(&restorer->reader, &restorer->event, plan, fields);
	if (id == EV_INTRENTRY &&
	    ctf_number(ctf_member(restorer->event.payload, "rtmon_kind")) ==
		    LABEL_TICK)
		id = EV_TICK;
	/* The export has no stacks for it to refer to. */
	if (record_is_sample(id))
		sample->stack = UNKNOWN_32;
	if (id == EV_DROPPED)
		restorer->dropped_ns[flat->cpu + 1] = flat->ns;
	if (id == EV_DROPPED && kind == ORIGIN_CPU)
		translator_lose(restorer->reader.translator, flat->cpu,
				dropped->count, flat->ns, dropped->to_ns);
	else
		add_record(restorer, kind, id, fields);
}

static void take_event(struct restorer *restorer)
{
	struct ctf_event *event = &restorer->event;
	struct ftrace_event *flat = &event->flat;
	struct translator *translator = restorer->reader.translator;
	const struct own_plan *plan = own_plan_of(&restorer->reader, event);
	const struct ftrace_field *origin = ftrace_find(flat, "context.origin");
	u64 kind = origin ? origin->number : ORIGIN_NOTES;

	flat->tid = event->owner.tid;
	flat->pid = event->owner.pid;
	if (kind == ORIGIN_ADDED) {
		take_added(restorer, plan->id);
		return;
	}
	restorer->events++;
	translator_name_task(translator, flat->ns, flat->tid, flat->pid,
			     plan->id == EV_RENAME ? NULL :
						     event->owner.procname);
	/* It is of a later release, or damaged. */
	if (!plan->id || kind == ORIGIN_NOTES || kind > ORIGIN_SAMPLER)
		translator_keep(translator, flat);
	else
		restore(restorer, plan, kind);
}

/* CTF's counts repeat each K15; any other loss is a gap in the log or trace. */
static void take_loss(struct restorer *restorer, const struct ctf_item *loss)
{
	if (loss->ns != restorer->dropped_ns[loss->cpu + 1] ||
	    loss->ends_stream)
		translator_lose(restorer->reader.translator, loss->cpu,
				loss->lost, loss->ns, loss->until_ns);
}

static void restore_doubt(struct restorer *restorer,
			  const struct ctf_merge *merge, u64 first_ns,
			  u64 last_ns)
{
	const struct ctf_trace *trace = merge->traces.leader;
	struct anomaly doubt = {
		.from_ns = ctf_env_number(trace, "rtmon_doubt_from_ns", 0),
		.to_ns = ctf_env_number(trace, "rtmon_doubt_to_ns", 0),
		.size_ns = ctf_env_number(trace, "rtmon_doubt_size_ns", 0),
		.count = 1,
		.pid = NO_TID,
		.cpu = NO_CPU,
		.cause = ctf_env_number(trace, "rtmon_doubt_cause", 0),
	};

	if (doubt.size_ns && anomaly_meets(&doubt, (s64)first_ns, (s64)last_ns))
		log_write_anomalies(restorer->writer,
				    &(struct anomalies){ { &doubt, 1 } });
}

static int end_log(struct restorer *restorer, const struct ctf_merge *merge,
		   u64 first_ns, struct error *err)
{
	struct translator *translator = restorer->reader.translator;
	u64 last_ns = MAX(merge->last_ns, translator->last_ns);
	int ret;

	if (!restorer->events)
		return error_set(err, -ENODATA,
				 "is CTF, but has no event that can be read");
	if (last_ns - first_ns > TIME_LIMIT_NS)
		return error_set(err, -ERANGE,
				 "spans over ten years: its times are damaged");
	translator_flush(translator);
	aside_flush(&restorer->aside);
	write_sync_at(restorer->writer, last_ns, merge->traces.realtime_offset);
	restore_doubt(restorer, merge, first_ns, last_ns);
	log_write_end(restorer->writer);
	ret = log_writer_error(restorer->writer);
	return ret ? import_scratch_failed(ret, err) : 0;
}

int own_import(struct ctf_merge *merge, struct shelter *shelter, u64 bytes,
	       struct error *err)
{
	static const struct translator_ops ops = { write_run, NULL, level_of };
	static struct restorer restorer;
	struct translator *translator = translator_new(&ops, &restorer);
	u64 first_ns = merge->first_ns;
	const struct ctf_item *item;

	restorer.reader.translator = restorer.aside.translator = translator;
	restorer.reader.start_ns =
		ctf_env_number(merge->traces.leader, "rtmon_start_ns", 0);
	memset(restorer.dropped_ns, 0xff, sizeof(restorer.dropped_ns));
	restorer.writer = begin_log(merge);
	translator->first_ns = first_ns;
	write_sync_at(restorer.writer, first_ns, merge->traces.realtime_offset);
	while ((item = ctf_merge_next(merge))) {
		if (item->event) {
			ctf_event_read(&restorer.event, item);
			take_event(&restorer);
		} else {
			take_loss(&restorer, item);
		}
		if (!shelter_step(shelter, restorer.event.bytes, bytes))
			break;
	}
	return end_log(&restorer, merge, first_ns, err);
}

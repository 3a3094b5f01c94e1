// SPDX-License-Identifier: MIT
/*
 * Writes track events: slices, counters and instants, with the dictionary's
 * fields.
 */
#include "convert/export/perfetto/perfetto.h"

/* A track's uuid has one of these, or a slice's kind, above its owner's number. */
enum {
	UUID_OF_LOG = 0x100,
	UUID_OF_CPU,
	UUID_OF_THREAD,
	UUID_OF_INSTANTS,
};

struct track_event {
	size_t packet;
	size_t event;
};

static u64 make_uuid(u32 kind, u32 owner)
{
	return (u64)kind << 32 | owner;
}

/* Whether the track is new, in which case the caller must describe it. */
static bool is_new(struct perfetto *trace, u64 uuid)
{
	if (map_get(&trace->tracks, uuid) != MAP_NONE)
		return false;
	map_put(&trace->tracks, uuid, true);
	text_clear(&trace->name);
	return true;
}

/* Describes a track.  It is named trace->name, unless it is @thread's own. */
static void describe(struct perfetto *trace, u64 uuid, u64 parent,
		     const struct task *thread)
{
	struct text *out = &trace->walk.out;
	size_t packet = perfetto_packet_open(trace, TRACK_SEQUENCE);
	size_t track = pb_open(out, PACKET_TRACK), owner;

	pb_number(out, DESCRIPTOR_UUID, uuid);
	if (parent)
		pb_number(out, DESCRIPTOR_PARENT, parent);
	if (uuid >> 32 == TRACK_COUNTER)
		pb_close(out, pb_open(out, DESCRIPTOR_COUNTER));
	if (thread) {
		owner = pb_open(out, DESCRIPTOR_THREAD);
		pb_number(out, OWNER_PID, thread->pid);
		pb_number(out, OWNER_TID, thread->tid);
		pb_close(out, owner);
	} else {
		pb_string(out, DESCRIPTOR_NAME, text_string(&trace->name));
	}
	pb_close(out, track);
	pb_close(out, packet);
}

static u64 cpu_track(struct perfetto *trace, int cpu)
{
	u64 uuid = make_uuid(cpu == NO_CPU ? UUID_OF_LOG : UUID_OF_CPU, cpu);

	if (!is_new(trace, uuid))
		return uuid;
	if (cpu == NO_CPU)
		text_add(&trace->name, "rtmon");
	else
		text_printf(&trace->name, "CPU %d", cpu);
	describe(trace, uuid, 0, NULL);
	return uuid;
}

/* Perfetto's threads need a pid, so a task with none gets a track of no process. */
static u64 thread_track(struct perfetto *trace, u32 id)
{
	const struct task *task = model_task(trace->walk.model, id);
	u64 uuid = make_uuid(UUID_OF_THREAD, id);

	if (!task->tid)
		return cpu_track(trace, task->idle_cpu);
	if (!is_new(trace, uuid))
		return uuid;
	text_task(&trace->name, trace->walk.model, id, trace->walk.ns);
	describe(trace, uuid, 0, task->pid == NO_TID ? NULL : task);
	return uuid;
}

static u64 slice_track(struct perfetto *trace, const struct slice *slice)
{
	bool is_counter = slice->kind == TRACK_COUNTER;
	u64 uuid = make_uuid(slice->kind,
			     is_counter ? slice->track : slice->owner);
	u64 parent = slice->kind == TRACK_CPU ?
			     cpu_track(trace, slice->owner) :
			     thread_track(trace, slice->owner);

	if (!is_new(trace, uuid))
		return uuid;
	if (is_counter)
		title_of_slice(&trace->name, trace->walk.model, slice);
	else
		text_add(&trace->name, title_of_row(slice->kind));
	describe(trace, uuid, parent, NULL);
	return uuid;
}

static u64 instant_track(struct perfetto *trace, const struct event *event)
{
	u64 uuid = make_uuid(UUID_OF_INSTANTS, event->task), parent;

	if (!walk_is_by_thread(trace->walk.model, event))
		return cpu_track(trace, event->record.cpu);
	parent = thread_track(trace, event->task);
	if (is_new(trace, uuid)) {
		text_add(&trace->name, "events");
		describe(trace, uuid, parent, NULL);
	}
	return uuid;
}

static struct track_event track_event_open(struct perfetto *trace, u64 track,
					   enum track_event_type type)
{
	struct text *out = &trace->walk.out;
	struct track_event opened = { perfetto_packet_open(trace,
							   MAIN_SEQUENCE) };

	opened.event = pb_open(out, PACKET_TRACK_EVENT);
	pb_number(out, TRACK_EVENT_TYPE, type);
	pb_number(out, TRACK_EVENT_TRACK, track);
	text_clear(&trace->name);
	return opened;
}

static void put_value(struct text *out, const struct event_value *value)
{
	static const u32 fields[] = {
		[VALUE_UNSIGNED] = ANNOTATION_UNSIGNED,
		[VALUE_SIGNED] = ANNOTATION_SIGNED,
		[VALUE_BOOL] = ANNOTATION_BOOL,
	};
	size_t annotation = pb_open(out, TRACK_EVENT_ANNOTATION);

	pb_string(out, ANNOTATION_NAME, value->name);
	if (value->type == VALUE_TEXT)
		pb_string(out, ANNOTATION_STRING, value->text);
	else
		pb_number(out, fields[value->type], value->number);
	pb_close(out, annotation);
}

/* @event and @flag become the track event's arguments.  Either may be NULL. */
static void track_event_close(struct perfetto *trace, struct track_event opened,
			      const struct event *event, const char *flag)
{
	struct event_values each = { trace->walk.model, trace->walk.symbols,
				     event, &trace->scratch };
	struct text *out = &trace->walk.out;

	while (event && values_next(&each))
		put_value(out, &each.value);
	if (flag)
		put_value(out, &(struct event_value){ .name = flag,
						      .type = VALUE_BOOL,
						      .number = true });
	pb_close(out, opened.event);
	pb_close(out, opened.packet);
}

static void put_title(struct perfetto *trace, const char *category)
{
	pb_string(&trace->walk.out, TRACK_EVENT_CATEGORY, category);
	pb_string(&trace->walk.out, TRACK_EVENT_NAME,
		  text_string(&trace->name));
}

static void put_counter(struct perfetto *trace, const struct slice *slice)
{
	struct track_event opened = track_event_open(
		trace, slice_track(trace, slice), TRACK_EVENT_COUNTER);

	pb_number(&trace->walk.out, TRACK_EVENT_VALUE, slice->who);
	track_event_close(trace, opened, NULL, NULL);
}

void perfetto_track_slice(struct perfetto *trace, const struct slice *slice,
			  const struct event *event, bool opens)
{
	struct track_event opened;

	if (slice->kind == TRACK_COUNTER) {
		if (opens)
			put_counter(trace, slice);
		return;
	}
	opened = track_event_open(trace, slice_track(trace, slice),
				  opens ? TRACK_EVENT_BEGIN : TRACK_EVENT_END);
	if (opens) {
		/* Perfetto gives this prefix to the calls that it knows. */
		if (slice->kind == TRACK_SYSCALL)
			text_add(&trace->name, "sys_");
		title_of_slice(&trace->name, trace->walk.model, slice);
		put_title(trace, title_of_row(slice->kind));
	}
	track_event_close(trace, opened, event,
			  title_of_edge_flag(&trace->walk, slice, event,
					     opens));
}

void perfetto_track_instant(struct perfetto *trace, const struct event *event)
{
	const struct model *model = trace->walk.model;
	struct track_event opened = track_event_open(
		trace, instant_track(trace, event), TRACK_EVENT_INSTANT);

	title_of_event(&trace->name, model, event);
	put_title(trace, class_name(values_record_def(model, event)->class));
	track_event_close(trace, opened, event, NULL);
}

void perfetto_track_remark(struct perfetto *trace, int cpu,
			   enum track_event_type type, const char *words)
{
	struct track_event opened =
		track_event_open(trace, cpu_track(trace, cpu), type);

	if (words) {
		text_add(&trace->name, words);
		put_title(trace, "export");
	}
	track_event_close(trace, opened, NULL, NULL);
}

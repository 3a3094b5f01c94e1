// SPDX-License-Identifier: MIT
/* Track events: slices, counters and instants, with the dictionary's fields. */
#include "convert/export/perfetto/perfetto.h"

/* A track's uuid is one of these, or a slice's kind, above an owner's number. */
enum {
	UUID_OF_LOG = 0x100,
	UUID_OF_CPU,
	UUID_OF_THREAD,
	UUID_OF_INSTANTS,
};

struct mark {
	size_t packet;
	size_t event;
};

static u64 make_uuid(u32 kind, u32 owner)
{
	return (u64)kind << 32 | owner;
}

/* If so, the caller describes it. */
static bool is_new(struct perfetto *trace, u64 uuid)
{
	if (map_get(&trace->tracks, uuid) != MAP_NONE)
		return false;
	map_put(&trace->tracks, uuid, true);
	text_clear(&trace->name);
	return true;
}

/* Named by trace->name, unless it is @thread's own. */
static void describe(struct perfetto *trace, u64 uuid, u64 parent,
		     const struct task *thread)
{
	struct text *out = &trace->walk.out;
	size_t packet = packet_open(trace, TRACK_SEQUENCE);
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

/* Perfetto's threads need a pid: without one, it is a track by itself. */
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
		text_slice_title(&trace->name, trace->walk.model, slice);
	else
		text_add(&trace->name, slice_kind_name(slice->kind));
	describe(trace, uuid, parent, NULL);
	return uuid;
}

static u64 instant_track(struct perfetto *trace, const struct event *event)
{
	u64 uuid = make_uuid(UUID_OF_INSTANTS, event->task), parent;

	if (!is_threads_own(trace->walk.model, event))
		return cpu_track(trace, event->record.cpu);
	parent = thread_track(trace, event->task);
	if (is_new(trace, uuid)) {
		text_add(&trace->name, "events");
		describe(trace, uuid, parent, NULL);
	}
	return uuid;
}

static struct mark mark_open(struct perfetto *trace, u64 track,
			     enum mark_type type)
{
	struct text *out = &trace->walk.out;
	struct mark mark = { packet_open(trace, MAIN_SEQUENCE) };

	mark.event = pb_open(out, PACKET_TRACK_EVENT);
	pb_number(out, MARK_TYPE, type);
	pb_number(out, MARK_TRACK, track);
	text_clear(&trace->name);
	return mark;
}

static void put_value(struct text *out, const struct value *value)
{
	static const u32 fields[] = {
		[VALUE_UNSIGNED] = ANNOTATION_UNSIGNED,
		[VALUE_SIGNED] = ANNOTATION_SIGNED,
		[VALUE_BOOL] = ANNOTATION_BOOL,
	};
	size_t annotation = pb_open(out, MARK_ANNOTATION);

	pb_string(out, ANNOTATION_NAME, value->name);
	if (value->type == VALUE_TEXT)
		pb_string(out, ANNOTATION_STRING, value->text);
	else
		pb_number(out, fields[value->type], value->number);
	pb_close(out, annotation);
}

/* @event and @flag give it arguments, unless they are NULL. */
static void mark_close(struct perfetto *trace, struct mark mark,
		       const struct event *event, const char *flag)
{
	struct values each = { trace->walk.model, trace->walk.symbols, event,
			       &trace->scratch };
	struct text *out = &trace->walk.out;

	while (event && values_next(&each))
		put_value(out, &each.value);
	if (flag)
		put_value(out, &(struct value){ .name = flag,
						.type = VALUE_BOOL,
						.number = true });
	pb_close(out, mark.event);
	pb_close(out, mark.packet);
}

static void put_title(struct perfetto *trace, const char *category)
{
	pb_string(&trace->walk.out, MARK_CATEGORY, category);
	pb_string(&trace->walk.out, MARK_NAME, text_string(&trace->name));
}

static void mark_counter(struct perfetto *trace, const struct slice *slice)
{
	struct mark mark =
		mark_open(trace, slice_track(trace, slice), MARK_COUNTER);

	pb_number(&trace->walk.out, MARK_VALUE, slice->who);
	mark_close(trace, mark, NULL, NULL);
}

void mark_slice(struct perfetto *trace, const struct slice *slice,
		const struct event *event, bool opens)
{
	struct mark mark;

	if (slice->kind == TRACK_COUNTER) {
		if (opens)
			mark_counter(trace, slice);
		return;
	}
	mark = mark_open(trace, slice_track(trace, slice),
			 opens ? MARK_BEGIN : MARK_END);
	if (opens) {
		/* As Perfetto names the calls that it knows. */
		if (slice->kind == TRACK_SYSCALL)
			text_add(&trace->name, "sys_");
		text_slice_title(&trace->name, trace->walk.model, slice);
		put_title(trace, slice_kind_name(slice->kind));
	}
	mark_close(trace, mark, event,
		   slice_flag(&trace->walk, slice, event, opens));
}

void mark_instant(struct perfetto *trace, const struct event *event)
{
	const struct model *model = trace->walk.model;
	struct mark mark =
		mark_open(trace, instant_track(trace, event), MARK_INSTANT);

	text_event_title(&trace->name, model, event);
	put_title(trace, class_name(event_def(model, event)->class));
	mark_close(trace, mark, event, NULL);
}

void mark_remark(struct perfetto *trace, int cpu, enum mark_type type,
		 const char *words)
{
	struct mark mark = mark_open(trace, cpu_track(trace, cpu), type);

	if (words) {
		text_add(&trace->name, words);
		put_title(trace, "export");
	}
	mark_close(trace, mark, NULL, NULL);
}

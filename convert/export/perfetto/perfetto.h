/* SPDX-License-Identifier: MIT */
/*
 * Writes a Perfetto trace.  What its trace processor understands of a kernel
 * goes out as ftrace events, and all else as track events.
 */
#ifndef CONVERT_EXPORT_PERFETTO_PERFETTO_H
#define CONVERT_EXPORT_PERFETTO_PERFETTO_H

#include "convert/export/perfetto/fields.h"
#include "convert/export/perfetto/protobuf.h"
#include "convert/export/titles.h"
#include "convert/export/values.h"

/*
 * Perfetto gives a track event that is on no thread to the last thread
 * described in its sequence, even before that is born.  So descriptions have a
 * sequence of their own.
 */
enum { MAIN_SEQUENCE = 1, TRACK_SEQUENCE, FIRST_SAMPLER_SEQUENCE };

/* A CPU, as the trace has shown it so far. */
struct perfetto_cpu {
	struct text bundle; /* ftrace events that are not yet in a packet */
	u32 task; /* of the last switch */
	u32 tid; /* as that switch gave it */
	bool has_switched;
	bool shows_first_task; /* as a track event, since no switch brought it */
};

struct perfetto_sampler;

struct perfetto {
	struct export_walk walk;
	ARRAY(struct perfetto_cpu) cpus;
	u8 abi; /* whose calls Perfetto can name, or UNKNOWN_8 */
	bool has_new_states; /* prev_state is as since Linux 4.14 */
	struct map pids; /* that the trace has given, by task */
	struct map thread_counts; /* of the living, by pid */
	struct map tracks; /* that are described, by uuid */
	struct perfetto_sampler *samplers[UINT8_MAX + 1];
	struct text name;
	struct text scratch;
};

/* Starts a packet at the walk's time.  Returns what pb_close() takes. */
static inline size_t perfetto_packet_open(struct perfetto *trace, u32 sequence)
{
	size_t packet = pb_open(&trace->walk.out, TRACE_PACKET);

	pb_number(&trace->walk.out, PACKET_TIMESTAMP, trace->walk.ns);
	pb_number(&trace->walk.out, PACKET_SEQUENCE, sequence);
	return packet;
}

/* ftrace.c */
struct perfetto_ftrace {
	struct text *out; /* for its fields */
	size_t event;
	size_t fields;
	int cpu;
};

struct perfetto_cpu *perfetto_cpu(struct perfetto *trace, int cpu);
struct perfetto_ftrace perfetto_ftrace_open(struct perfetto *trace, int cpu,
					    u32 tid, u8 nesting, u32 kind);
/* Opens an ftrace event on the CPU and in the task of @event. */
struct perfetto_ftrace perfetto_ftrace_open_as(struct perfetto *trace,
					       const struct event *event,
					       u32 kind);
void perfetto_ftrace_close(struct perfetto *trace,
			   struct perfetto_ftrace *ftrace);
void perfetto_ftrace_finish(struct perfetto *trace);
/* These two return false if ftrace has no such event. */
bool perfetto_ftrace_slice(struct perfetto *trace, const struct slice *slice,
			   const struct event *event, bool opens);
bool perfetto_ftrace_instant(struct perfetto *trace, const struct event *event);

/* threads.c */
void perfetto_thread_describe(struct perfetto *trace, u32 task);
void perfetto_set_cpu_task(struct perfetto *trace, int cpu, u32 task);
/* Returns false unless @event is a switch, a wake-up or a fork. */
bool perfetto_thread_event(struct perfetto *trace, const struct event *event);
void perfetto_threads_finish(struct perfetto *trace);

/* track_events.c */
void perfetto_track_slice(struct perfetto *trace, const struct slice *slice,
			  const struct event *event, bool opens);
void perfetto_track_instant(struct perfetto *trace, const struct event *event);
/* Adds a remark by the export to a CPU's track, or with NO_CPU to the log's. */
void perfetto_track_remark(struct perfetto *trace, int cpu,
			   enum track_event_type type, const char *words);

/* samples.c: returns false if @event is not a sample with a stack. */
bool perfetto_sample(struct perfetto *trace, const struct event *event);
void perfetto_samples_finish(struct perfetto *trace);

#endif

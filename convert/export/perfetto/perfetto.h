/* SPDX-License-Identifier: MIT */
/*
 * Writes a Perfetto trace.  What its trace processor understands of a kernel
 * goes out as ftrace events, and all else as marks: its track events.
 */
#ifndef CONVERT_EXPORT_PERFETTO_PERFETTO_H
#define CONVERT_EXPORT_PERFETTO_PERFETTO_H

#include "convert/export/perfetto/fields.h"
#include "convert/export/perfetto/protobuf.h"
#include "convert/export/values.h"

/*
 * Perfetto gives a mark that is on no thread to the last thread described in its
 * sequence, even before that is born.  So descriptions have their own.
 */
enum { MAIN_SEQUENCE = 1, TRACK_SEQUENCE, FIRST_SAMPLER_SEQUENCE };

/* A CPU, as the trace has shown it so far. */
struct shown_cpu {
	struct text bundle; /* ftrace events that are not yet in a packet */
	u32 task; /* of the last switch */
	u32 tid; /* as that switch gave it */
	bool has_switched;
	bool shows_first_task; /* as a mark, since no switch brought it */
};

struct sampler;

struct perfetto {
	struct walk walk;
	ARRAY(struct shown_cpu) cpus;
	u8 abi; /* whose calls Perfetto can name, or UNKNOWN_8 */
	bool has_new_states; /* prev_state is as since Linux 4.14 */
	struct map pids; /* that the trace has given, by task */
	struct map thread_counts; /* of the living, by pid */
	struct map tracks; /* that are described, by uuid */
	struct sampler *samplers[UINT8_MAX + 1];
	struct text name;
	struct text scratch;
};

/* Starts a packet at the walk's time.  Returns what pb_close() takes. */
static inline size_t packet_open(struct perfetto *trace, u32 sequence)
{
	size_t packet = pb_open(&trace->walk.out, TRACE_PACKET);

	pb_number(&trace->walk.out, PACKET_TIMESTAMP, trace->walk.ns);
	pb_number(&trace->walk.out, PACKET_SEQUENCE, sequence);
	return packet;
}

/* ftrace.c */
struct ftrace_event {
	struct text *out; /* for its fields */
	size_t event;
	size_t fields;
	int cpu;
};

struct shown_cpu *shown_cpu(struct perfetto *trace, int cpu);
struct ftrace_event ftrace_open(struct perfetto *trace, int cpu, u32 tid,
				u8 nesting, u32 kind);
/* The same, on the CPU and in the task of @event. */
struct ftrace_event ftrace_open_as(struct perfetto *trace,
				   const struct event *event, u32 kind);
void ftrace_close(struct perfetto *trace, struct ftrace_event *ftrace);
void ftrace_finish(struct perfetto *trace);
/* These return false for what ftrace has no event for. */
bool ftrace_slice(struct perfetto *trace, const struct slice *slice,
		  const struct event *event, bool opens);
bool ftrace_instant(struct perfetto *trace, const struct event *event);

/* threads.c */
void threads_describe(struct perfetto *trace, u32 task);
void threads_hand_over(struct perfetto *trace, int cpu, u32 task);
/* Returns false unless @event is a switch, a wake-up or a fork. */
bool threads_event(struct perfetto *trace, const struct event *event);
void threads_finish(struct perfetto *trace);

/* marks.c */
void mark_slice(struct perfetto *trace, const struct slice *slice,
		const struct event *event, bool opens);
void mark_instant(struct perfetto *trace, const struct event *event);
/* Words of the export's own, on a CPU's track or with NO_CPU the log's. */
void mark_remark(struct perfetto *trace, int cpu, enum mark_type type,
		 const char *words);

/* samples.c: returns false if @event is not a sample with a stack. */
bool samples_event(struct perfetto *trace, const struct event *event);
void samples_finish(struct perfetto *trace);

#endif

// SPDX-License-Identifier: MIT
#include "convert/export/perfetto/perfetto.h"

static struct perfetto *trace_of(struct export_walk *walk)
{
	return container_of(walk, struct perfetto, walk);
}

static void on_task(struct export_walk *walk, u32 task)
{
	perfetto_thread_describe(trace_of(walk), task);
}

static void on_set_cpu_task(struct export_walk *walk, int cpu, u32 task)
{
	perfetto_set_cpu_task(trace_of(walk), cpu, task);
}

static void on_open(struct export_walk *walk, const struct slice *slice,
		    const struct event *event)
{
	if (!perfetto_ftrace_slice(trace_of(walk), slice, event, true))
		perfetto_track_slice(trace_of(walk), slice, event, true);
}

static void on_close(struct export_walk *walk, const struct slice *slice,
		     const struct event *event)
{
	if (!perfetto_ftrace_slice(trace_of(walk), slice, event, false))
		perfetto_track_slice(trace_of(walk), slice, event, false);
}

static void on_event(struct export_walk *walk, const struct event *event,
		     bool in_slice)
{
	struct perfetto *trace = trace_of(walk);

	perfetto_thread_describe(trace, event->task);
	if (!perfetto_thread_event(trace, event) &&
	    !perfetto_ftrace_instant(trace, event) &&
	    !perfetto_sample(trace, event) && !in_slice)
		perfetto_track_instant(trace, event);
}

/* Perfetto decodes prev_state by the release, and calls by the machine. */
static void describe_system(struct perfetto *trace)
{
	const struct log *log = model_log(trace->walk.model);
	const char *release = log_fact(log, "kernel") ?: "";
	const char *machine = log_fact(log, "arch") ?: "";
	struct text *out = &trace->walk.out;
	size_t packet = perfetto_packet_open(trace, MAIN_SEQUENCE);
	size_t system = pb_open(out, PACKET_SYSTEM_INFO);
	size_t utsname = pb_open(out, SYSTEM_UTSNAME);
	char *rest;
	unsigned long major = strtoul(release, &rest, 10);
	unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;

	pb_string(out, UTS_SYSNAME, "Linux");
	pb_string(out, UTS_RELEASE, release);
	pb_string(out, UTS_MACHINE, machine);
	pb_close(out, utsname);
	pb_close(out, system);
	pb_number(out, PACKET_FLAGS, SEQUENCE_CLEARED);
	pb_close(out, packet);

	trace->has_new_states = major > 4 || (major == 4 && minor >= 14);
	trace->abi = !strcmp(machine, "x86_64")	 ? ABI_X86_64 :
		     !strcmp(machine, "aarch64") ? ABI_AARCH64 :
						   UNKNOWN_8;
}

int export_perfetto(const struct export_job *job, int fd, struct error *err)
{
	static const struct walk_ops ops = {
		.task = on_task,
		.set_cpu_task = on_set_cpu_task,
		.open = on_open,
		.close = on_close,
		.event = on_event,
	};
	struct perfetto trace = {};

	walk_init(&trace.walk, job, fd, &ops);
	describe_system(&trace);
	/* Perfetto sizes a trace by its events, so each end gets one. */
	perfetto_track_remark(&trace, NO_CPU, TRACK_EVENT_INSTANT, "start");
	walk_run(&trace.walk);
	perfetto_track_remark(&trace, NO_CPU, TRACK_EVENT_INSTANT, "end");
	perfetto_threads_finish(&trace);
	perfetto_ftrace_finish(&trace);
	perfetto_samples_finish(&trace);
	map_free(&trace.tracks);
	text_free(&trace.name);
	text_free(&trace.scratch);
	return walk_finish(&trace.walk, err);
}

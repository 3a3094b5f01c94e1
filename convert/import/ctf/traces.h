/* SPDX-License-Identifier: MIT */
/* What the open traces say of themselves, and how their clocks line up. */
#ifndef CONVERT_IMPORT_CTF_TRACES_H
#define CONVERT_IMPORT_CTF_TRACES_H

#include "convert/import/ctf/graph.h"

enum ctf_tracer {
	TRACER_OTHER, /* it may yet use LTTng's names */
	TRACER_LTTNG_KERNEL,
	TRACER_LTTNG_USER,
	TRACER_PERF,
	TRACER_RTMON,
};

struct ctf_trace {
	const bt_trace *handle;
	const char *name; /* as its input's */
	enum ctf_tracer tracer;
	const bt_clock_class *clock; /* or NULL */
	s64 offset_ns; /* from the clock's origin to its zero */
	u64 shift_ns; /* added to its times, to have them on the log's clock */
};

struct ctf_traces {
	ARRAY(struct ctf_trace *) list;
	const struct ctf_trace *kernel; /* or NULL */
	const struct ctf_trace *leader; /* the kernel's, or else the first */
	u64 realtime_offset; /* as an assembly's */
};

/* The trace of @stream, which is added if it is new. */
struct ctf_trace *ctf_traces_meet(struct ctf_traces *traces,
				  const bt_stream *stream, const char *name);
/* Once all are met.  Fails for traces that one log cannot hold. */
int ctf_traces_align(struct ctf_traces *traces, struct error *err);

/* From the trace's environment: NULL, or @otherwise, if it has no such entry. */
const char *ctf_env_text(const struct ctf_trace *trace, const char *key);
s64 ctf_env_number(const struct ctf_trace *trace, const char *key,
		   s64 otherwise);
bool ctf_is_of_kernel(const struct ctf_trace *trace);
const char *ctf_host(const struct ctf_trace *trace);
const char *ctf_kernel_release(const struct ctf_trace *trace);

u64 ctf_time(const struct ctf_trace *trace, const bt_clock_snapshot *snapshot);

#endif

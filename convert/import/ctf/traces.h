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
	const char *name; /* the name of its ctf_input */
	enum ctf_tracer tracer;
	const bt_clock_class *clock; /* or NULL */
	s64 offset_ns; /* from the clock's origin to its zero */
	u64 shift_ns; /* added to its times, to have them on the log's clock */
};

struct ctf_traces {
	ARRAY(struct ctf_trace *) list;
	const struct ctf_trace *kernel; /* or NULL */
	const struct ctf_trace *primary; /* the kernel's, or else the first */
	u64 realtime_offset; /* as in struct log_builder */
};

/* Returns the trace of @stream, and adds it if it is new. */
struct ctf_trace *ctf_traces_add(struct ctf_traces *traces,
				 const bt_stream *stream, const char *name);
/*
 * Call it once all traces are added.  It fails for traces that one log cannot
 * hold.
 */
int ctf_traces_align(struct ctf_traces *traces, struct error *err);

/*
 * These read the trace's environment, and return NULL or @otherwise for a
 * missing key.
 */
const char *ctf_env_text(const struct ctf_trace *trace, const char *key);
s64 ctf_env_number(const struct ctf_trace *trace, const char *key,
		   s64 otherwise);
bool ctf_is_lttng(const struct ctf_trace *trace);
/* A damaged file is opened as a trace of its own, and so is a copy of a trace. */
bool ctf_same_trace(const struct ctf_trace *a, const struct ctf_trace *b);
bool ctf_is_of_kernel(const struct ctf_trace *trace);
const char *ctf_host(const struct ctf_trace *trace);
const char *ctf_kernel_release(const struct ctf_trace *trace);

u64 ctf_time(const struct ctf_trace *trace, const bt_clock_snapshot *snapshot);

#endif

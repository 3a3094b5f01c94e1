// SPDX-License-Identifier: MIT
#include "convert/import/ctf/traces.h"

#define UUID_SIZE 16

const char *ctf_env_text(const struct ctf_trace *trace, const char *key)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(
			trace->handle, key);

	return value && bt_value_is_string(value) ? bt_value_string_get(value) :
						    NULL;
}

s64 ctf_env_number(const struct ctf_trace *trace, const char *key,
		   s64 otherwise)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(
			trace->handle, key);

	return value && bt_value_is_signed_integer(value) ?
		       bt_value_integer_signed_get(value) :
		       otherwise;
}

/* The first key is LTTng's, and the second perf's. */
const char *ctf_host(const struct ctf_trace *trace)
{
	return ctf_env_text(trace, "hostname") ?: ctf_env_text(trace, "host");
}

const char *ctf_kernel_release(const struct ctf_trace *trace)
{
	return ctf_env_text(trace, "kernel_release") ?:
		       ctf_env_text(trace, "release");
}

static enum ctf_tracer tracer_of(const struct ctf_trace *trace)
{
	const char *name = ctf_env_text(trace, "tracer_name") ?: "";
	const char *domain = ctf_env_text(trace, "domain") ?: "";

	if (ctf_env_number(trace, "rtmon_start_ns", -1) >= 0)
		return TRACER_RTMON;
	if (!strcmp(name, "perf"))
		return TRACER_PERF;
	if (!strcmp(domain, "ust") || !strcmp(name, "lttng-ust"))
		return TRACER_LTTNG_USER;
	if (!strcmp(domain, "kernel") || !strcmp(name, "lttng-modules"))
		return TRACER_LTTNG_KERNEL;
	return TRACER_OTHER;
}

static u64 cycles_to_ns(const bt_clock_class *clock, u64 cycles)
{
	u64 hertz = bt_clock_class_get_frequency(clock);

	if (hertz == NSEC_PER_SEC)
		return cycles;
	return cycles / hertz * NSEC_PER_SEC +
	       (u64)((long double)(cycles % hertz) * NSEC_PER_SEC / hertz);
}

u64 ctf_time(const struct ctf_trace *trace, const bt_clock_snapshot *snapshot)
{
	return cycles_to_ns(
		       bt_clock_snapshot_borrow_clock_class_const(snapshot),
		       bt_clock_snapshot_get_value(snapshot)) +
	       trace->shift_ns;
}

static s64 offset_of(const bt_clock_class *clock)
{
	s64 ns = 0;

	if (bt_clock_class_cycles_to_ns_from_origin(clock, 0, &ns))
		bt_current_thread_clear_error();
	return ns;
}

struct ctf_trace *ctf_traces_add(struct ctf_traces *traces,
				 const bt_stream *stream, const char *name)
{
	const bt_trace *handle = bt_stream_borrow_trace_const(stream);
	struct ctf_trace *trace;

	array_for_each(known, &traces->list)
		if ((*known)->handle == handle)
			return *known;
	trace = *array_push(&traces->list) = new_zeroed(struct ctf_trace, 1);
	trace->handle = handle;
	trace->name = name;
	trace->tracer = tracer_of(trace);
	trace->clock = bt_stream_class_borrow_default_clock_class_const(
		bt_stream_borrow_class_const(stream));
	trace->offset_ns = trace->clock ? offset_of(trace->clock) : 0;
	return trace;
}

static bool same_uuid(bt_uuid a, bt_uuid b)
{
	return a && b && !memcmp(a, b, UUID_SIZE);
}

bool ctf_same_trace(const struct ctf_trace *a, const struct ctf_trace *b)
{
	return !strcmp(a->name, b->name) ||
	       same_uuid(bt_trace_get_uuid(a->handle),
			 bt_trace_get_uuid(b->handle));
}

/* LTTng gives its clock the boot's id, but measures each trace's offset anew. */
static bool same_clock(const struct ctf_trace *a, const struct ctf_trace *b)
{
	return a->clock && b->clock &&
	       same_uuid(bt_clock_class_get_uuid(a->clock),
			 bt_clock_class_get_uuid(b->clock));
}

bool ctf_is_of_kernel(const struct ctf_trace *trace)
{
	return trace->tracer != TRACER_LTTNG_USER &&
	       trace->tracer != TRACER_OTHER;
}

bool ctf_is_lttng(const struct ctf_trace *trace)
{
	return trace->tracer == TRACER_LTTNG_KERNEL ||
	       trace->tracer == TRACER_LTTNG_USER;
}

/* Returns NULL if one log can hold both traces, or else what they are. */
static const char *conflict(const struct ctf_trace *a,
			    const struct ctf_trace *b)
{
	if (ctf_same_trace(a, b))
		return NULL;
	if (ctf_is_of_kernel(a) && ctf_is_of_kernel(b))
		return "two recordings of a kernel";
	if (!same_clock(a, b) && ctf_host(a) && ctf_host(b) &&
	    strcmp(ctf_host(a), ctf_host(b)) != 0)
		return "traces of two machines";
	return NULL;
}

static s64 offset_beside(const struct ctf_trace *trace,
			 const struct ctf_trace *primary)
{
	return same_clock(trace, primary) ? primary->offset_ns :
					    trace->offset_ns;
}

/*
 * Different clocks are lined up by their origins, so that no time falls below
 * zero.
 */
static void shift_clocks(struct ctf_traces *traces)
{
	const struct ctf_trace *primary = traces->primary;
	s64 least = primary->offset_ns;

	array_for_each(trace, &traces->list)
		least = MIN(least, offset_beside(*trace, primary));
	array_for_each(trace, &traces->list)
		(*trace)->shift_ns =
			(u64)offset_beside(*trace, primary) - least;
	if (least > 0 && primary->clock &&
	    (ctf_is_of_kernel(primary) ||
	     bt_clock_class_origin_is_unix_epoch(primary->clock)))
		traces->realtime_offset = least;
}

int ctf_traces_align(struct ctf_traces *traces, struct error *err)
{
	if (!traces->list.count)
		return error_set(err, -ENODATA,
				 "is CTF, but has no stream that can be read");
	array_for_each(trace, &traces->list)
		if (!traces->kernel && ctf_is_of_kernel(*trace))
			traces->kernel = *trace;
	traces->primary = traces->kernel ?: traces->list.at[0];
	array_for_each(trace, &traces->list) {
		const char *what = conflict(traces->primary, *trace);

		if (what)
			return error_set(
				err, -ENOTUNIQ,
				"holds %s, in ./%s and ./%s: name the directory of one",
				what, traces->primary->name, (*trace)->name);
	}
	shift_clocks(traces);
	return 0;
}

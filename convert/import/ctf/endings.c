// SPDX-License-Identifier: MIT
#include "convert/import/ctf/endings.h"

/* perf begins a new packet only for the event after so many. */
#define PERF_PACKET_EVENTS 100000
/* LTTng takes a snapshot one stream after another, far faster than this. */
#define LONGEST_FLUSH_NS NSEC_PER_SEC

static bool report_cut(const struct ctf_cursor *cursor, const char *sign)
{
	import_flaw(cursor->merge->import,
		    "is cut short: the stream %s%s ends %s, after %" PRIu64
		    " events",
		    ctf_cursor_directory(cursor), ctf_cursor_file(cursor), sign,
		    cursor->events);
	return true;
}

/* An export that does not say when it ends still ends all its streams together. */
static bool is_cut_export(const struct ctf_cursor *cursor, u64 end_ns)
{
	return cursor->item.trace->tracer == TRACER_RTMON &&
	       cursor->packet_end_ns < end_ns &&
	       report_cut(cursor, "before the export does");
}

bool ctf_ends_too_soon(const struct ctf_cursor *cursor)
{
	const struct ctf_trace *trace = cursor->item.trace;

	array_for_each(time, &cursor->merge->inputs->cut_times)
		if (*time && *time + trace->shift_ns == cursor->packet_end_ns)
			return true;
	if (trace->tracer == TRACER_PERF &&
	    cursor->packet_events == PERF_PACKET_EVENTS)
		return report_cut(cursor, "with a full packet");
	return is_cut_export(cursor, ctf_env_number(trace, "rtmon_end_ns", 0));
}

/* The last event of the trace's other streams; or 0 if a copy of this one goes on. */
static u64 last_event_beside(const struct ctf_cursor *cursor)
{
	u64 ns = 0;

	array_for_each(at, &cursor->merge->cursors) {
		const struct ctf_cursor *other = *at;

		if (other->original == cursor->original &&
		    other->packet_end_ns > cursor->packet_end_ns)
			return 0;
		if (ctf_same_trace(other->item.trace, cursor->item.trace))
			ns = MAX(ns, other->last_event_ns);
	}
	return ns;
}

/*
 * When LTTng stops, it flushes every stream, and so each ends after all events.
 * Before release 2.8, which numbered the packets, it left an empty one unflushed.
 */
static bool is_cut_lttng(const struct ctf_cursor *cursor)
{
	bool is_old =
		!bt_stream_class_supports_discarded_packets(cursor->class);
	const char *path = bt_stream_get_name(cursor->stream) ?: "";
	u64 last_ns = last_event_beside(cursor);
	enum ctf_ending ending;

	if (last_ns <= cursor->packet_end_ns)
		return false;
	ending = ctf_ending_of(path, is_old);
	if (ending == ENDING_UNKNOWN)
		return false;
	if (!is_old && last_ns - cursor->packet_end_ns > LONGEST_FLUSH_NS)
		return true;
	return ending == ENDING_FULL && !strstr(path, "/snapshot");
}

bool ctf_ends_before_others(const struct ctf_cursor *cursor)
{
	if (cursor->is_cut || !cursor->packet_end_ns)
		return false;
	if (ctf_is_lttng(cursor->item.trace))
		return is_cut_lttng(cursor) &&
		       report_cut(cursor, "while the others go on");
	return is_cut_export(cursor, cursor->merge->last_ns);
}

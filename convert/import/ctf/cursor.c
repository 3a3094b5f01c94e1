// SPDX-License-Identifier: MIT
#include "convert/import/ctf/cursor.h"

#include "lib/base/prefix.h"
#include "lib/ftrace/translator.h"
#include "lib/log/clocks.h"
#include "convert/import/ctf/endings.h"
#include "convert/import/ctf/event.h"

/* Real clocks step back by far less than this. */
#define SPIKE_NS NSEC_PER_SEC

static void fetch(struct ctf_cursor *cursor)
{
	array_for_each(message, &cursor->messages)
		bt_message_put_ref(*message);
	cursor->messages.count = cursor->taken = 0;
	ctf_mute(true);
	while (!cursor->ended && cursor->messages.count < CTF_FETCHED_AT_ONCE) {
		bt_message_array_const messages;
		u64 count = 0;
		int status = bt_message_iterator_next(cursor->port->iterator,
						      &messages, &count);

		cursor->ended = status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;
		if (status < 0)
			ctf_take_cause(&cursor->failure);
		for (u64 i = 0; !cursor->ended && i < count; i++)
			*array_push(&cursor->messages) = messages[i];
	}
	ctf_mute(false);
}

static const bt_message *next_message(struct ctf_cursor *cursor)
{
	if (cursor->taken == cursor->messages.count)
		fetch(cursor);
	return cursor->messages.count ? cursor->messages.at[cursor->taken++] :
					NULL;
}

const char *ctf_cursor_file(const struct ctf_cursor *cursor)
{
	if (cursor->stream)
		return basename(bt_stream_get_name(cursor->stream) ?: "");
	return basename(bt_port_get_name(
		bt_port_output_as_port_const(cursor->port->output)));
}

/* Inputs that share a UUID have their ports under the first of them. */
const char *ctf_cursor_directory(const struct ctf_cursor *cursor)
{
	const char *path = cursor->stream ? bt_stream_get_name(cursor->stream) :
					    NULL;

	array_for_each(input, &cursor->merge->inputs->list)
		if (path && has_prefix(path, input->path) &&
		    path + strlen(input->path) == strrchr(path, '/'))
			return input->name;
	return cursor->port->input->name;
}

static void warn_of_damage(const struct ctf_cursor *cursor)
{
	const char *directory = ctf_cursor_directory(cursor);
	const char *cause = cursor->failure.text;
	const char *file = ctf_cursor_file(cursor);
	struct import *import = cursor->merge->import;

	if (cursor->bad_cpu)
		import_flaw(
			import,
			"has CPU %" PRIu64
			" in the stream %s%s, past the limit of %d CPUs: those events have no CPU",
			cursor->bad_cpu, directory, file, MAX_CPUS);
	if (cursor->bad_times)
		import_flaw(
			import,
			"is damaged: the stream %s%s has times far from all near them (%" PRIu64
			"); each gets the time before it",
			directory, file, cursor->bad_times);
	if (strstr(cause, "EOF"))
		import_flaw(
			import,
			"is cut short: the stream %s%s ends inside a packet, after %" PRIu64
			" events",
			directory, file, cursor->events);
	else if (*cause)
		import_flaw(
			import,
			"is damaged: the stream %s%s cannot be read beyond %" PRIu64
			" events (%s)",
			directory, file, cursor->events, cause);
	else if (cursor->port->input->is_damaged)
		import_flaw(
			import,
			"is damaged: part of the stream %s%s is in no packet",
			directory, file);
}

struct ctf_cursor *ctf_cursor_open(struct ctf_merge *merge,
				   const struct ctf_port *port)
{
	struct ctf_cursor *cursor = new_zeroed(struct ctf_cursor, 1);
	const bt_message *first;

	cursor->merge = merge;
	cursor->port = port;
	cursor->item.cpu = NO_CPU;
	first = next_message(cursor);
	if (!first) {
		warn_of_damage(cursor);
		free(cursor);
		return NULL;
	}
	cursor->stream = bt_message_stream_beginning_borrow_stream_const(first);
	bt_stream_get_ref(cursor->stream);
	cursor->class = bt_stream_borrow_class_const(cursor->stream);
	cursor->item.trace = ctf_traces_add(&merge->traces, cursor->stream,
					    port->input->name);
	return cursor;
}

/* One damaged time must not stretch the log, or hold all later events back. */
static u64 time_of(struct ctf_cursor *cursor, const bt_clock_snapshot *snapshot)
{
	u64 ns = ctf_time(cursor->item.trace, snapshot);

	cursor->first_ns = cursor->first_ns ?: ns;
	if (ns < cursor->first_ns || ns - cursor->first_ns < TIME_LIMIT_NS / 2)
		return ns;
	cursor->bad_times++;
	return cursor->item.ns;
}

/*
 * Adds a loss and returns it.  Its times start as those of the stream's last
 * event.
 */
static struct ctf_item *add_loss(struct ctf_cursor *cursor)
{
	struct ctf_item *loss;

	cursor->loss_count = MIN(cursor->loss_count + 1, CTF_WAITING_ITEMS);
	loss = &cursor->losses[cursor->loss_count - 1];
	*loss = (struct ctf_item){ .trace = cursor->item.trace,
				   .ns = cursor->item.ns,
				   .until_ns = cursor->item.ns,
				   .lost = UNCOUNTED };
	return loss;
}

static void lose_events(struct ctf_cursor *cursor, const bt_message *message)
{
	struct ctf_item *loss = add_loss(cursor);
	u64 count;

	if (bt_message_discarded_events_get_count(message, &count) ==
	    BT_PROPERTY_AVAILABILITY_AVAILABLE)
		loss->lost = count;
	if (!bt_stream_class_discarded_events_have_default_clock_snapshots(
		    cursor->class))
		return;
	loss->ns = time_of(
		cursor,
		bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(
			message));
	loss->until_ns = time_of(
		cursor,
		bt_message_discarded_events_borrow_end_default_clock_snapshot_const(
			message));
}

static void lose_packets(struct ctf_cursor *cursor, const bt_message *message)
{
	struct ctf_item *loss = add_loss(cursor);

	if (!bt_stream_class_discarded_packets_have_default_clock_snapshots(
		    cursor->class))
		return;
	loss->ns = time_of(
		cursor,
		bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(
			message));
	loss->until_ns = time_of(
		cursor,
		bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
			message));
	cursor->gap_end_ns = loss->until_ns;
}

/* Where packets have no numbers, only a gap in time shows that one is missing. */
static void notice_gap(struct ctf_cursor *cursor, u64 begin_ns)
{
	struct ctf_item *loss;

	if (!cursor->port->input->is_damaged || !cursor->packet_end_ns ||
	    begin_ns <= cursor->packet_end_ns ||
	    bt_stream_class_supports_discarded_packets(cursor->class))
		return;
	loss = add_loss(cursor);
	loss->ns = cursor->packet_end_ns;
	cursor->gap_end_ns = loss->until_ns = begin_ns;
}

static void begin_packet(struct ctf_cursor *cursor, const bt_message *message)
{
	const bt_field *context = bt_packet_borrow_context_field_const(
		bt_message_packet_beginning_borrow_packet_const(message));
	u64 cpu, ns;

	cursor->in_packet = true;
	cursor->packet_events = 0;
	cursor->item.cpu = NO_CPU;
	if (ctf_member_number(context, "cpu_id", &cpu)) {
		if (cpu < MAX_CPUS)
			cursor->item.cpu = (int)cpu;
		else
			cursor->bad_cpu = cpu;
	}
	if (!bt_stream_class_packets_have_beginning_default_clock_snapshot(
		    cursor->class))
		return;
	ns = time_of(
		cursor,
		bt_message_packet_beginning_borrow_default_clock_snapshot_const(
			message));
	cursor->merge->first_ns = MIN(cursor->merge->first_ns, ns);
	cursor->item.ns = MAX(cursor->item.ns, ns);
	/* The library joins snapshots, but drops only packets that are equal. */
	cursor->overlaps = ns < cursor->packet_end_ns &&
			   ctf_is_lttng(cursor->item.trace);
	notice_gap(cursor, ns);
}

static void end_packet(struct ctf_cursor *cursor, const bt_message *message)
{
	cursor->in_packet = false;
	if (!bt_stream_class_packets_have_end_default_clock_snapshot(
		    cursor->class))
		return;
	cursor->packet_end_ns = time_of(
		cursor,
		bt_message_packet_end_borrow_default_clock_snapshot_const(
			message));
	cursor->merge->last_ns =
		MAX(cursor->merge->last_ns, cursor->packet_end_ns);
}

/*
 * Whether @ns is a spike: the next event is back near the last one, long before
 * it.
 */
static bool is_spike(const struct ctf_cursor *cursor, u64 ns)
{
	const bt_message *next;
	u64 next_ns;

	if (ns < cursor->item.ns + SPIKE_NS ||
	    cursor->taken == cursor->messages.count)
		return false;
	next = cursor->messages.at[cursor->taken];
	if (bt_message_get_type(next) != BT_MESSAGE_TYPE_EVENT)
		return false;
	next_ns = ctf_time(
		cursor->item.trace,
		bt_message_event_borrow_default_clock_snapshot_const(next));
	return next_ns >= cursor->item.ns && next_ns + SPIKE_NS < ns;
}

static void take_event(struct ctf_cursor *cursor, const bt_message *message)
{
	struct ctf_item *item = &cursor->item;
	u64 ns;

	item->event = bt_message_event_borrow_event_const(message);
	cursor->events++;
	cursor->packet_events++;
	if (!bt_stream_class_borrow_default_clock_class_const(cursor->class)) {
		item->ns = ++cursor->merge->untimed;
		return;
	}
	ns = time_of(
		cursor,
		bt_message_event_borrow_default_clock_snapshot_const(message));
	if (cursor->overlaps && ns <= cursor->last_event_ns) {
		item->event = NULL;
	} else if (is_spike(cursor, ns)) {
		cursor->bad_times++;
	} else {
		cursor->overlaps = false;
		cursor->last_event_ns = item->ns = ns;
	}
}

static void take_message(struct ctf_cursor *cursor, const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		take_event(cursor, message);
		break;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		begin_packet(cursor, message);
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		end_packet(cursor, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		lose_events(cursor, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		lose_packets(cursor, message);
		break;
	default:
		break;
	}
}

/* Without a loss, the last task of a broken stream would seem to run for ever. */
void ctf_cursor_cut(struct ctf_cursor *cursor)
{
	cursor->is_cut = true;
	add_loss(cursor)->ends_stream = true;
}

static void finish(struct ctf_cursor *cursor)
{
	cursor->finished = true;
	/* After some failures, the library only says that the stream has ended. */
	if (cursor->in_packet && !cursor->failure.text[0])
		error_set(&cursor->failure, 0, "an event cannot be decoded");
	warn_of_damage(cursor);
	cursor->is_cut = cursor->failure.text[0] ||
			 cursor->port->input->is_damaged;
	if (cursor->is_cut ? cursor->events : ctf_ends_too_soon(cursor))
		ctf_cursor_cut(cursor);
}

static void give_loss(struct ctf_cursor *cursor)
{
	int cpu = cursor->item.cpu;
	bool swap = cursor->loss_count > 1 &&
		    cursor->losses[1].ns < cursor->losses[0].ns;

	cursor->item = cursor->losses[swap];
	cursor->item.cpu = cpu;
	cursor->losses[0] = cursor->losses[!swap];
	cursor->loss_count--;
}

bool ctf_cursor_advance(struct ctf_cursor *cursor)
{
	cursor->item.event = NULL;
	while (!cursor->item.event) {
		const bt_message *message;

		/* A loss waits for its packet, which names the CPU. */
		if (cursor->loss_count &&
		    (cursor->in_packet || cursor->finished)) {
			give_loss(cursor);
			break;
		}
		if (cursor->finished)
			return false;
		message = next_message(cursor);
		if (message)
			take_message(cursor, message);
		else
			finish(cursor);
	}
	return true;
}

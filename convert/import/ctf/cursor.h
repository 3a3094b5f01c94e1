/* SPDX-License-Identifier: MIT */
/* Reads one stream's messages, and makes events and losses of them. */
#ifndef CONVERT_IMPORT_CTF_CURSOR_H
#define CONVERT_IMPORT_CTF_CURSOR_H

#include "convert/import/ctf/merge.h"

/* At most two losses come before a packet: one of events, and one of packets. */
#define CTF_WAITING_ITEMS 2

/* How many items a cursor has had at its latest time. */
struct ctf_tally {
	u64 ns;
	u64 count;
	const struct ctf_cursor *cursor;
};

struct ctf_cursor {
	struct ctf_item item;
	const struct ctf_port *port;

	/* For copies.c.  Each pair is of events, and of losses. */
	struct ctf_cursor
		*original; /* the first copy of its stream; often itself */
	struct ctf_tally read[2];
	struct ctf_tally given[2]; /* by all the copies, if it is the original */

	/* Only cursor.c changes the rest. */
	struct ctf_merge *merge;
	const bt_stream *stream;
	const bt_stream_class *class;
	ARRAY(const bt_message *) messages;
	size_t taken;
	struct ctf_item losses[CTF_WAITING_ITEMS];
	unsigned int loss_count;
	bool in_packet;
	u64 packet_end_ns; /* of the last packet; 0 if not known */
	u64 events;
	u64 packet_events;
	u64 last_event_ns;
	u64 gap_end_ns; /* of the last packets that are missing, or 0 */
	bool overlaps; /* the packet repeats events of the one before it */
	bool is_cut; /* or damaged, so that a loss ends it */
	u64 first_ns; /* its first time that is not 0 */
	u64 bad_times;
	u64 bad_cpu; /* a CPU that is past the limit, or 0 */
	bool ended;
	bool finished;
	struct error failure; /* empty unless a failure ended the stream */
};

/* Returns NULL, and reports a flaw, if nothing of the stream can be read. */
struct ctf_cursor *ctf_cursor_open(struct ctf_merge *merge,
				   const struct ctf_port *port);
/* Moves cursor->item on, and returns false at the end. */
bool ctf_cursor_advance(struct ctf_cursor *cursor);
/* Has a loss follow the last event of a stream that has ended. */
void ctf_cursor_cut(struct ctf_cursor *cursor);
/* These name the stream's first file, below what the user named. */
const char *ctf_cursor_directory(const struct ctf_cursor *cursor);
const char *ctf_cursor_file(const struct ctf_cursor *cursor);

#endif

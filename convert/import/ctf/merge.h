/* SPDX-License-Identifier: MIT */
/*
 * Gives the events and losses of all the streams in time order, but for the
 * losses that end streams, which may come last.  The library's
 * own muxer stops for good at a step back in time, or at any stream's damage.
 */
#ifndef CONVERT_IMPORT_CTF_MERGE_H
#define CONVERT_IMPORT_CTF_MERGE_H

#include "lib/base/cpulist.h"
#include "lib/log/run.h"
#include "convert/import/ctf/traces.h"

struct ctf_item {
	const struct ctf_trace *trace;
	const bt_event *event; /* NULL for a loss */
	int cpu; /* or NO_CPU */
	u64 ns;
	/* The rest are for a loss. */
	u64 until_ns;
	u64 lost; /* or UNCOUNTED */
	bool ends_stream; /* the file is cut or damaged there */
};

struct ctf_cursor;

struct ctf_merge {
	struct import *import;
	const struct ctf_inputs *inputs;
	struct ctf_traces traces;
	u64 first_ns; /* at which a packet begins; UINT64_MAX if none says */
	u64 last_ns; /* at which one has ended */
	cpu_set_t cpus; /* whose streams are not empty */

	/* Private. */
	ARRAY(struct ctf_cursor *) cursors;
	ARRAY(struct ctf_cursor *) heap; /* those that have not ended */
	size_t judged; /* so many cursors' ends, once the heap is empty */
	bool has_given;
	u64 untimed;
};

/*
 * The merge is never freed: like the library's handles, it ends with the
 * process.
 */
int ctf_merge_open(struct ctf_merge *merge, const struct ctf_port *ports,
		   size_t count, struct error *err);
/* Returns an item that is good until the next call, or NULL at the end. */
const struct ctf_item *ctf_merge_next(struct ctf_merge *merge);

#endif

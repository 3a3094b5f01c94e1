/* SPDX-License-Identifier: MIT */
/* Has libbabeltrace2 open traces, and hands over an iterator for each stream. */
#ifndef CONVERT_IMPORT_CTF_GRAPH_H
#define CONVERT_IMPORT_CTF_GRAPH_H

#include <babeltrace2/babeltrace.h>
#include <errno.h>

#include "convert/import/ctf/inputs.h"

/*
 * This says that the library refuses an input.  A crash in the subprocess says
 * the same.
 */
#define CTF_REFUSED (-EINVAL)

/* Muting takes two system calls, so this many messages are fetched under one. */
#define CTF_FETCHED_AT_ONCE 100

struct ctf_port {
	const struct ctf_input *input;
	const bt_port_output *output;
	bt_message_iterator *iterator;
};

typedef int ctf_ports_fn(void *arg, const struct ctf_port *ports, size_t count,
			 struct error *err);

/*
 * Returns what @fn does.  Call it only in a process that is about to end: it
 * limits the process's memory, and frees nothing of the library's.
 */
int ctf_graph_run(const struct ctf_input *inputs, size_t count,
		  ctf_ports_fn *fn, void *arg, struct error *err);

/* Takes the first cause of the library's last failure, and clears that failure. */
void ctf_take_cause(struct error *cause);

/*
 * Silences standard error: the library prints failed assertions at any level of
 * logging.
 */
void ctf_mute(bool muted);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * Finds the events that several instances of ftrace have recorded.  A tracepoint
 * writes to each instance in turn, so the copies differ in little but their times.
 */
#ifndef CONVERT_IMPORT_REPEATS_H
#define CONVERT_IMPORT_REPEATS_H

#include "lib/ftrace/event.h"
#include "convert/import/import.h"

struct repeats;

struct repeats *repeats_new(void);
void repeats_free(struct repeats *repeats);

/*
 * Whether @event belongs in the log: it is no copy of an earlier event, and its
 * instance has the clock of the others.  Events must come in time order.
 */
bool repeats_admit(struct repeats *repeats, const struct ftrace_event *event);

/* Reports the events that were left out although they are not plainly copies. */
void repeats_report(const struct repeats *repeats, struct import *import);

#endif

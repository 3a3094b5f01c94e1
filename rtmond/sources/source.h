/* SPDX-License-Identifier: MIT */
/*
 * Where records come from.  The recorder, in one thread, calls
 *
 *	open  start  (poll... flush)...  stop  flush  close
 *
 * The log does not exist until start.  An open that fails leaves nothing
 * behind; close may follow any other step.
 */
#ifndef RTMOND_SOURCES_SOURCE_H
#define RTMOND_SOURCES_SOURCE_H

#include "rtmond/core/recording.h"

struct source;

struct source_ops {
	/* On return, every event is kept or counted. */
	int (*start)(struct source *source, struct error *err);
	/*
	 * Called every @poll_ns and when @fd is readable.  Must be cheap and
	 * never block.  Sets @fill, and may write.
	 */
	void (*poll)(struct source *source);
	/* Writes everything that happened before the last poll. */
	void (*flush)(struct source *source);
	/* Makes the next flush the last, with any loss that is still open. */
	void (*stop)(struct source *source);
	void (*close)(struct source *source);
	/*
	 * Optional.  This is called in place of poll and flush while the
	 * recording is held up, to do what would harm programs if it waited.
	 */
	void (*poll_urgent)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	struct recording *recording;
	int fd; /* or -1 */
	s64 poll_ns; /* the longest wait that it can bear for now; 0 for any */
	unsigned int fill; /* of its fullest buffer, in percent */
	u64 events; /* kept so far */
	u64 dropped;
	/* How many programs' events are missing, and not counted as dropped. */
	unsigned int unrecorded;
	/* If not 0, the flush left out something after this CLOCK_MONOTONIC. */
	u64 complete_until;
	/* What it cannot record here and why, or NULL: shown, and logged. */
	char *missing;
	char *summary; /* lines for the closing summary, from stop on; or NULL */
};

typedef int source_open_fn(struct recording *recording, struct source **source,
			   struct error *err);

source_open_fn module_source_open; /* the kernel's events */
source_open_fn tracefs_source_open; /* the same, without the module */
source_open_fn user_source_open; /* programs' pools */
source_open_fn mapping_source_open; /* every process's code, for symbols */
source_open_fn sampler_source_open; /* profile samples */
source_open_fn kallsyms_source_open; /* names for the kernel's addresses */

/* Whether this kernel lets us take samples at all. */
int sampler_source_check(struct error *err);

/* Takes up the programs that a grown list of producers names. */
void user_source_widen(struct source *source);

/* Environment for a command that rtmond runs, or NULL: "NAME=value". */
const char *user_source_environment(const struct source *source);

#endif

/* SPDX-License-Identifier: MIT */
/* What a trace.dat says of its recording, and libtracecmd keeps to itself. */
#ifndef CONVERT_IMPORT_DAT_OPTIONS_H
#define CONVERT_IMPORT_DAT_OPTIONS_H

#include "lib/base/alloc.h"
#include "lib/base/cpulist.h"

#define DAT_MAGIC "\x17\x08\x44tracing"

/* The kernel's statistics of one instance, from the end of the recording. */
struct dat_instance {
	char *name; /* "" for the top */
	u64 now; /* by its own clock: nanoseconds or ticks */
	bool has_now;
	bool in_ticks;
	bool has_events;
};

struct dat_options {
	char clock[32]; /* of the first instance, or "" */
	u32 multiplier; /* for ticks, from --tsc2nsec; or 0 */
	u32 shift;
	s64 offset_ns; /* from --date and --ts-offset */
	bool is_synced; /* a guest's times are moved to its host's clock */
	bool follows_tasks; /* it has the memory maps of the tasks of -F or -P */
	ARRAY(struct dat_instance) instances;
	/* Events that found a buffer full that may not be overwritten, by CPU. */
	u64 dropped[MAX_CPUS];
};

/* What a damaged file does not give stays zero. */
void dat_options_read(struct dat_options *options, const char *path);
void dat_options_free(struct dat_options *options);

#endif

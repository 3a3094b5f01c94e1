/* SPDX-License-Identifier: MIT */
/* Translates what `perf data convert --to-ctf` writes. */
#ifndef CONVERT_IMPORT_CTF_PERF_H
#define CONVERT_IMPORT_CTF_PERF_H

#include "convert/import/log_builder.h"
#include "convert/import/ctf/extra_runs.h"
#include "convert/import/ctf/event.h"

struct perf_sampler {
	const bt_event_class *class;
	u64 samples;
	u64 counted; /* the sum of their periods */
	bool has_cpus;
	bool has_stacks;
};

struct perf {
	struct translator *translator;
	struct ftrace_event adapted;
	ARRAY(char) early; /* events that wait for the first time */
	bool has_begun;

	bool splits_addresses; /* an address with the top bit set is the kernel's */
	struct extra_runs extra;
	ARRAY(struct perf_sampler) samplers;
	struct map stacks;
	u32 stack_count;
};

/* perf.c */
void ctf_perf_open(struct perf *perf, struct log_builder *builder,
		   const struct ctf_trace *trace);
/* Writes one event of the log for @event. */
void ctf_perf_take(struct perf *perf, struct ctf_event *event);
void ctf_perf_close(struct perf *perf);

/* perf_samples.c */
/*
 * Returns false to have @event kept as a foreign one.  It may set its CPU to
 * NO_CPU.
 */
bool ctf_perf_take_sample(struct perf *perf, struct ctf_event *event);
void ctf_perf_close_samplers(struct perf *perf);

#endif

/* SPDX-License-Identifier: MIT */
/* What `perf data convert --to-ctf` writes. */
#ifndef CONVERT_IMPORT_CTF_PERF_H
#define CONVERT_IMPORT_CTF_PERF_H

#include "convert/import/assembly.h"
#include "convert/import/ctf/aside.h"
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
	struct ftrace_event said;
	ARRAY(char) early; /* events that wait for the first time */
	bool has_begun;

	bool splits_addresses; /* the kernel has those with the top bit set */
	struct aside aside;
	ARRAY(struct perf_sampler) samplers;
	struct map stacks;
	u32 stack_count;
};

/* perf.c */
void ctf_perf_open(struct perf *perf, struct assembly *assembly,
		   const struct ctf_trace *trace);
/* Writes one event of the log for it. */
void ctf_perf_take(struct perf *perf, struct ctf_event *event);
void ctf_perf_close(struct perf *perf);

/* perf_samples.c */
/* False if it is to be kept as it is; it may take its CPU away. */
bool ctf_perf_take_sample(struct perf *perf, struct ctf_event *event);
void ctf_perf_close_samplers(struct perf *perf);

#endif

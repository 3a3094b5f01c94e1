/* SPDX-License-Identifier: MIT */
/* One --sample option: COUNTER[,period=N][,stack=HOW][,copy=BYTES][,read=A+B] */
#ifndef RTMOND_CORE_SAMPLER_CONFIG_H
#define RTMOND_CORE_SAMPLER_CONFIG_H

#include "lib/log/dictionary.h"

#define MAX_SAMPLERS 8
#define MAX_FURTHER_COUNTERS 4

struct sampler_counter {
	char name[20];
	u32 type; /* as in perf_event_attr */
	u64 config;
};

struct sampler_config {
	/* The first is sampled; the others are read with each sample. */
	struct sampler_counter counters[1 + MAX_FURTHER_COUNTERS];
	unsigned int counter_count;
	u64 period;
	u8 call_graph; /* CALL_GRAPH_* */
	u32 copy_size; /* of the stack, for DWARF */
};

int sampler_config_parse(const char *text, struct sampler_config *config,
			 struct error *err);

bool sampler_counter_is_time(const struct sampler_counter *counter);

#endif

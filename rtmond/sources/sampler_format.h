/* SPDX-License-Identifier: MIT */
/* What we ask perf to put in a sample, and how to take one apart. */
#ifndef RTMOND_SOURCES_SAMPLER_FORMAT_H
#define RTMOND_SOURCES_SAMPLER_FORMAT_H

#include "rtmond/core/sampler_config.h"
#include "rtmond/sources/perf.h"

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST (1U << 4)

#define SAMPLE_MAX_FRAMES 128
#define SAMPLE_MAX_REGISTERS 32

/* How every sample begins. */
struct sample_head {
	struct perf_event_header header;
	u64 ip;
	u32 pid, tid;
	u64 time;
	u64 stream; /* tells an inherited event from its parent */
};

struct decoded_sample {
	u64 totals[MAX_FURTHER_COUNTERS];
	size_t total_count;

	u64 frames[SAMPLE_MAX_FRAMES]; /* as in a STACK note */
	size_t frame_count;
	size_t kernel_frames;

	/* As in a STACK_COPY note; there is none if @machine is 0. */
	u16 machine;
	u64 pc;
	u64 sp;
	u64 registers[SAMPLE_MAX_REGISTERS];
	size_t register_count;
	const u8 *copy;
	size_t copy_size;
};

/*
 * Makes the events for @config, and has the kernel try them.  Refuses with the
 * reason, or leaves out of @group what the kernel can do without: kernel mode
 * (exclude_kernel) and the count of losses (FORMAT_LOST).
 */
int sample_request(const struct sampler_config *config,
		   struct perf_group *group, struct error *err);

void sample_decode(const struct sample_head *head,
		   const struct perf_event_attr *attr,
		   struct decoded_sample *sample);

/* Of all samples that the event at @fd has lost; 0 if the kernel cannot say. */
u64 sample_read_lost(int fd, const struct perf_event_attr *attr);

#endif

// SPDX-License-Identifier: MIT
#include <criterion/criterion.h>
#include <elf.h>
#include <unistd.h>

#include "rtmond/sources/sampler_cost.h"
#include "rtmond/sources/sampler_stacks.h"

static struct sampler_config parse(const char *text)
{
	struct sampler_config config;
	struct error err;

	cr_assert_eq(sampler_config_parse(text, &config, &err), 0, "%s",
		     err.text);
	return config;
}

Test(sampler, a_configuration_is_parsed)
{
	struct sampler_config config =
		parse("r01C2,period=5000,stack=dwarf,copy=1001,read=ns+cycles");

	cr_expect_str_eq(config.counters[0].name, "r1c2");
	cr_expect_eq(config.counters[0].type, PERF_TYPE_RAW);
	cr_expect_eq(config.counters[0].config, 0x1c2);
	cr_expect_eq(config.counter_count, 3);
	cr_expect_eq(config.counters[2].type, PERF_TYPE_HARDWARE);
	cr_expect_eq(config.period, 5000);
	cr_expect_eq(config.copy_size, 1008);
	cr_expect_eq(parse("ns").call_graph, CALL_GRAPH_FP);
	cr_expect_eq(parse("page-faults").period, 1);
}

Test(sampler, a_bad_configuration_is_refused_with_the_cause)
{
	static const char *const cases[][2] = {
		{ "", "not a counter" },
		{ "r", "not a counter" },
		{ "r-1", "not a counter" },
		{ "ns,read=bogus", "'bogus' is not a counter" },
		{ "ns,period=9999", "at least 10000" },
		{ "cycles,period=0", "at least 1" },
		{ "ns,period=-1", "whole number" },
		{ "cycles,period=1ms", "whole number" },
		{ "ns,period=9223372036854775808", "whole number" },
		{ "ns,period", "not a setting" },
		{ "ns,", "not a setting" },
		{ "ns,stack=orc", "use none, fp" },
		{ "ns,copy=64", "only for stack=dwarf" },
		{ "ns,stack=dwarf,copy=65536", "up to" },
		{ "ns,read=ns+ns+ns+ns+ns", "at most 4" },
	};
	struct sampler_config config;
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cr_assert_lt(sampler_config_parse(cases[i][0], &config, &err),
			     0, "%s", cases[i][0]);
		cr_expect(strstr(err.text, cases[i][1]), "%s", err.text);
	}
}

Test(sampler, the_cost_has_its_mean_median_and_extremes)
{
	static struct sampler_cost small, spread;

	cr_expect_eq(sampler_cost_median(&small), 0);
	sampler_cost_add(&small, 200);
	sampler_cost_add(&small, 7);
	sampler_cost_add(&small, 30);
	cr_expect(small.min == 7 && small.max == 200);
	cr_expect(sampler_cost_mean(&small) == 79 &&
		  sampler_cost_median(&small) == 30);

	for (u64 i = 1; i <= 1001; i++)
		sampler_cost_add(&spread, i * i * i);
	sampler_cost_add(&spread, 0);
	sampler_cost_add(&spread, UINT64_MAX / 2);
	cr_expect_float_eq(sampler_cost_median(&spread) / (501.0 * 501 * 501),
			   1, 0.01);
}

Test(sampler, a_stack_is_stored_once)
{
	struct decoded_sample sample = { .frames = { 1, 2, 3 },
					 .frame_count = 3 };
	struct stack_store store = {};
	u32 first = stack_store_add(&store, &sample, 0);
	size_t size = store.notes.bytes.count;

	cr_expect_eq(stack_store_add(&store, &sample, 1UL << 40), first);
	cr_expect_eq(store.notes.bytes.count, size);
	sample.kernel_frames = 1;
	cr_expect_neq(stack_store_add(&store, &sample, 0), first);
	sample.frame_count = 0;
	cr_expect_eq(stack_store_add(&store, &sample, 0), UNKNOWN_32);
	stack_store_free(&store);
}

Test(sampler, copies_share_what_has_not_changed)
{
	static u64 memory[2048];
	struct decoded_sample sample = { .machine = EM_X86_64,
					 .copy_size = 8192 };
	struct stack_store store = {};
	size_t size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(memory); i++)
		memory[i] = i;
	for (size_t depth = 0; depth < 2; depth++) {
		run_clear(&store.notes);
		sample.sp = 0x7000 + depth * 40;
		sample.copy = (u8 *)memory + depth * 40;
		stack_store_add(&store, &sample, 0);
		size = store.notes.bytes.count;
		cr_expect(depth || size > 8192);
	}
	cr_expect_lt(size, 600);
	stack_store_free(&store);
}

/* No emulator has last-branch records, so this one is made by hand. */
Test(sampler, branch_records_follow_the_kernel_frames)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER,
		.read_format = PERF_FORMAT_GROUP | FORMAT_LOST,
	};
	struct {
		struct sample_head head;
		u64 totals[5], chain[4], branches[7], abi, registers[33];
	} record = {
		.totals = { 2, 100, 0, 55, 0 },
		.chain = { 3, PERF_CONTEXT_KERNEL, 0xa, 0xb },
		.branches = { 2, 0x200, 0x100, 0, 0x300, 0x1f0, 0 },
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.registers = { [8] = 0x110, [32] = 0x110 },
	};
	const u64 frames[] = { 0xa, 0xb, 0x110, 0x201, 0x301 };
	struct decoded_sample sample;

	sample_decode(&record.head, &attr, &sample);
	cr_expect(sample.total_count == 1 && sample.totals[0] == 55);
	cr_expect(sample.kernel_frames == 2 && !sample.machine);
	cr_assert_eq(sample.frame_count, ARRAY_SIZE(frames));
	cr_expect_arr_eq(sample.frames, frames, sizeof(frames));
}

static void sum_record(const struct perf_event_header *record, void *arg)
{
	const u64 *words = (const void *)(record + 1);

	*(u64 *)arg += words[0] + words[1];
}

Test(sampler, a_record_is_whole_across_the_end_of_its_ring)
{
	struct perf_event_header header = { .size = 24 };
	struct {
		struct perf_event_mmap_page page;
		u64 data[8];
	} shared = { .page = { .data_tail = 112,
			       .data_head = 160,
			       .data_offset = sizeof(shared.page) },
		     .data = { [7] = 1, [0] = 20, [2] = 300, [3] = 4000 } };
	struct perf_ring ring = { &shared.page, sizeof(shared.data) };
	u64 sum = 0;

	memcpy(&shared.data[6], &header, sizeof(header));
	memcpy(&shared.data[1], &header, sizeof(header));
	cr_expect_eq(perf_ring_drain(&ring, sum_record, &sum), 48);
	cr_expect_eq(sum, 4321);
	cr_expect_eq(shared.page.data_tail, 160);
}

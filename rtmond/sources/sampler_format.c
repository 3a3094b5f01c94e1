// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_format.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

/* Where each of DWARF's registers is among those that a sample has. */
struct register_map {
	u16 machine;
	u8 count;
	u8 places[SAMPLE_MAX_REGISTERS];
};

#if defined(__x86_64__)
/* ax bx cx dx si di bp sp ip, then r8 to r15 */
#define REGISTER_MASK 0xff01ffULL
enum { PLACE_SP = 7, PLACE_PC = 8 };
#elif defined(__i386__)
#define REGISTER_MASK 0x1ffULL
enum { PLACE_SP = 7, PLACE_PC = 8 };
#else
/* x0 to x30, sp, pc */
#define REGISTER_MASK 0x1ffffffffULL
enum { PLACE_SP = 31, PLACE_PC = 32 };
#endif

static const struct register_map register_maps[PERF_SAMPLE_REGS_ABI_64 + 1] = {
#if defined(__aarch64__)
	[PERF_SAMPLE_REGS_ABI_64] = { EM_AARCH64,
				      32,
				      { 0,  1,	2,  3,	4,  5,	6,  7,
					8,  9,	10, 11, 12, 13, 14, 15,
					16, 17, 18, 19, 20, 21, 22, 23,
					24, 25, 26, 27, 28, 29, 30, 31 } },
#else
	[PERF_SAMPLE_REGS_ABI_32] = { EM_386, 9, { 0, 2, 3, 1, 7, 6, 4, 5, 8 } },
	[PERF_SAMPLE_REGS_ABI_64] = { EM_X86_64,
				      17,
				      { 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12,
					13, 14, 15, 16, 8 } },
#endif
};

static void request_call_graph(const struct sampler_config *config,
			       struct perf_event_attr *attr)
{
	if (config->call_graph == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_user = config->call_graph != CALL_GRAPH_FP;
	if (config->call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER |
				     PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = REGISTER_MASK;
		attr->sample_stack_user = config->copy_size;
	} else if (config->call_graph == CALL_GRAPH_LBR) {
		/* The registers say where a sample in the kernel came from. */
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK |
				     PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = REGISTER_MASK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER |
					   PERF_SAMPLE_BRANCH_CALL_STACK;
	}
}

static void request_counters(const struct sampler_config *config,
			     struct perf_group *group)
{
	struct perf_event_attr *leader = group->attrs;

	*group = (struct perf_group){ .count = config->counter_count };
	for (size_t i = 0; i < group->count; i++)
		group->attrs[i] = perf_attr(config->counters[i].type,
					    config->counters[i].config);
	leader->disabled = 1;
	leader->sample_period = config->period;
	leader->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			      PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID;
	leader->read_format = FORMAT_LOST;
	if (group->count > 1) {
		leader->sample_type |= PERF_SAMPLE_READ;
		leader->read_format |= PERF_FORMAT_GROUP;
	}
}

static int refuse_counter(const struct sampler_counter *counter, int code,
			  struct error *err)
{
	const char *reason = "the kernel refuses it, alone or with the others";

	if (code == -EACCES || code == -EPERM)
		reason = "run as root, or lower kernel.perf_event_paranoid";
	else if (code == -ENOSYS)
		reason = "the kernel is built without CONFIG_PERF_EVENTS";
	else if (code == -ENOENT || code == -ENODEV)
		reason =
			"this CPU lacks that counter, or a hypervisor hides it; ns needs none";
	else if (code == -EOPNOTSUPP)
		reason = "this CPU's counters cannot interrupt; ns needs none";
	return error_set(err, code, "cannot sample with %s (%m): %s",
			 counter->name, reason);
}

static int try_counters(const struct sampler_config *config,
			struct perf_group *group, struct error *err)
{
	size_t failed = 0;
	int ret = perf_try(group, false, &failed);

	if (ret == -EINVAL) {
		group->attrs[0].read_format &= ~FORMAT_LOST;
		ret = perf_try(group, false, &failed);
	}
	if (ret == -EACCES) {
		for (size_t i = 0; i < group->count; i++)
			group->attrs[i].exclude_kernel = 1;
		ret = perf_try(group, false, &failed);
	}
	return ret ? refuse_counter(&config->counters[failed], ret, err) : 0;
}

int sample_request(const struct sampler_config *config,
		   struct perf_group *group, struct error *err)
{
	bool lbr = config->call_graph == CALL_GRAPH_LBR;
	size_t failed;
	int ret;

	if (config->call_graph == CALL_GRAPH_SHADOW)
		return error_set(
			err, -EOPNOTSUPP,
			"stack=shadow: perf_event_open has no way to read a program's shadow stack; use fp or dwarf");
	if (lbr && config->counters[0].type == PERF_TYPE_SOFTWARE)
		return error_set(
			err, -EOPNOTSUPP,
			"stack=lbr: last-branch records come only with a hardware counter such as cycles, not with %s",
			config->counters[0].name);
	request_counters(config, group);
	ret = try_counters(config, group, err);
	if (ret < 0)
		return ret;
	request_call_graph(config, group->attrs);
	ret = perf_try(group, false, &failed);
	if (ret < 0)
		return error_set(
			err, ret, "stack=%s (%m): %s",
			enum_name(MEANS_CALL_GRAPH, config->call_graph),
			lbr ? "this CPU keeps no call stack in last-branch records; use fp or dwarf" :
			      "the kernel refuses it");
	return 0;
}

static void add_frame(struct decoded_sample *sample, u64 address)
{
	if (sample->frame_count < SAMPLE_MAX_FRAMES)
		sample->frames[sample->frame_count++] = address;
}

/* Each of these takes its part of a sample, and returns where the next is. */

static const u64 *take_totals(const u64 *at, const struct perf_event_attr *attr,
			      struct decoded_sample *sample)
{
	size_t stride = attr->read_format & FORMAT_LOST ? 2 : 1;
	u64 count = *at++;

	for (u64 i = 1; i < count; i++)
		sample->totals[sample->total_count++] = at[i * stride];
	return at + count * stride;
}

static const u64 *take_chain(const u64 *at, struct decoded_sample *sample)
{
	u64 count = *at++, context = 0;

	for (u64 i = 0; i < count; i++) {
		if (at[i] >= PERF_CONTEXT_MAX) {
			context = at[i];
		} else if (context == PERF_CONTEXT_KERNEL) {
			add_frame(sample, at[i]);
			sample->kernel_frames = sample->frame_count;
		} else if (context == PERF_CONTEXT_USER && at[i]) {
			add_frame(sample, at[i]);
		}
	}
	return at + count;
}

static const u64 *take_registers(const u64 *at, struct decoded_sample *sample)
{
	const struct register_map *map;

	/* A kernel thread has no user registers. */
	if (*at == PERF_SAMPLE_REGS_ABI_NONE)
		return at + 1;
	map = &register_maps[*at++];
	sample->machine = map->machine;
	sample->register_count = map->count;
	for (size_t i = 0; i < map->count; i++)
		sample->registers[i] = at[map->places[i]];
	sample->pc = at[PLACE_PC];
	sample->sp = at[PLACE_SP];
	return at + __builtin_popcountll(REGISTER_MASK);
}

static void take_branches(const u64 *at, struct decoded_sample *sample)
{
	const struct perf_branch_entry *calls = (const void *)(at + 1);

	take_registers((const void *)(calls + *at), sample);
	sample->machine = 0;
	if (!sample->pc)
		return;
	add_frame(sample, sample->pc);
	/* A reader looks one byte before a return address, to find the call. */
	for (u64 i = 0; i < *at; i++)
		if (calls[i].from)
			add_frame(sample, calls[i].from + 1);
}

static void take_copy(const u64 *at, struct decoded_sample *sample)
{
	u64 room;

	at = take_registers(at, sample);
	room = *at++;
	sample->copy = (const u8 *)at;
	sample->copy_size = room ? at[room / sizeof(*at)] : 0;
	if (!sample->machine && sample->pc)
		add_frame(sample, sample->pc);
}

void sample_decode(const struct sample_head *head,
		   const struct perf_event_attr *attr,
		   struct decoded_sample *sample)
{
	const u64 *at = (const u64 *)(head + 1);

	sample->total_count = sample->frame_count = sample->kernel_frames = 0;
	sample->machine = 0;
	sample->pc = 0;
	if (attr->sample_type & PERF_SAMPLE_READ)
		at = take_totals(at, attr, sample);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		at = take_chain(at, sample);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(at, sample);
	else if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		take_copy(at, sample);
}

u64 sample_read_lost(int fd, const struct perf_event_attr *attr)
{
	u64 values[1 + 2 * PERF_GROUP_MAX];

	if (!(attr->read_format & FORMAT_LOST) ||
	    read(fd, values, sizeof(values)) <= 0)
		return 0;
	return values[attr->read_format & PERF_FORMAT_GROUP ? 2 : 1];
}

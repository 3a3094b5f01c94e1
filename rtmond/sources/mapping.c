// SPDX-License-Identifier: MIT
/*
 * Follows every process's code: /proc gives what is there at the start, and
 * perf's records give each later fork, exec and mapping, however short the
 * process's life.  Events that belong to a CPU and count nothing add no work to
 * a context switch or a tick.
 */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "rtmond/sources/mapping_note.h"
#include "rtmond/sources/perf.h"
#include "rtmond/sources/processes.h"
#include "rtmond/sources/source.h"

/* An exec takes about 600 bytes. */
#define RING_SIZE (256 * 1024UL)
#define TASK_RING_SIZE (128 * 1024UL) /* in any user's share of locked memory */
#define POLL_NS (50 * NSEC_PER_MSEC)

struct mmap_record {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, size, offset;
	union {
		struct {
			u32 major, minor;
			u64 inode, generation;
		};
		struct {
			u8 id_size, reserved[3];
			u8 id[RECORD_BUILD_ID_SIZE];
		};
	};
	u32 protection, flags;
	char path[];
};

struct task_record {
	struct perf_event_header header;
	u32 pid;
	u32 parent; /* only in a fork */
};

#define LARGEST_RECORD (sizeof(struct mmap_record) + PATH_MAX + 64)

struct follower {
	struct source source;
	struct perf_set perf;
	struct run_builder notes;
	bool everyone; /* or only the targets */
	u64 drained; /* when the rings were last emptied */
	u64 last_record; /* in the ring in hand */
	u64 missed_since; /* or 0 */
	cpu_set_t overflowed; /* dealt with, before the kernel says so */
	int cpu; /* in hand */
};

static void write_notes(struct follower *follower, size_t at_least)
{
	if (follower->notes.bytes.count >= at_least)
		recording_write_notes(follower->source.recording,
				      RTMON_CLOCK_MONOTONIC, &follower->notes);
}

static void scan_process(pid_t pid, void *arg)
{
	struct follower *follower = arg;

	mapping_notes_from_proc(&follower->notes,
				clock_now(RTMON_CLOCK_MONOTONIC), pid);
	write_notes(follower, RUN_SIZE_TARGET);
}

static pid_t process_of(pid_t tid)
{
	char path[32], line[128];
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	status = fopen(path, "re");
	if (!status)
		return tid;
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, "Tgid:", 5))
			tid = (pid_t)strtol(line + 5, NULL, 10);
	fclose(status);
	return tid;
}

static void scan(struct follower *follower)
{
	const struct targets *targets =
		&follower->source.recording->config->targets;

	if (follower->everyone) {
		processes_for_each(scan_process, follower);
		return;
	}
	array_for_each(pid, &targets->processes)
		scan_process(*pid, follower);
	array_for_each(tid, &targets->threads)
		scan_process(process_of(*tid), follower);
}

static void take_mmap(struct follower *follower,
		      const struct mmap_record *record)
{
	struct mapping mapping = { .pid = record->pid,
				   .start = record->start,
				   .size = record->size,
				   .offset = record->offset,
				   .path = record->path };

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		mapping.build_id = build_id_of(record->id, record->id_size);
	else
		mapping.inode = record->inode;
	mapping_note_add(&follower->notes, follower->last_record, &mapping);
}

static void add_space(struct follower *follower, u32 pid, u32 parent)
{
	struct rec_space *note =
		run_add(&follower->notes, EV_SPACE, follower->last_record);

	note->pid = pid;
	note->parent = parent;
}

static void miss(struct follower *follower, u64 since)
{
	if (since &&
	    (!follower->missed_since || since < follower->missed_since))
		follower->missed_since = since;
}

static void take_record(const struct perf_event_header *record, void *arg)
{
	const struct task_record *task = (const void *)record;
	struct follower *follower = arg;

	if (record->type == PERF_RECORD_LOST) {
		if (!CPU_ISSET(follower->cpu, &follower->overflowed))
			miss(follower, follower->last_record);
		return;
	}
	CPU_CLR(follower->cpu, &follower->overflowed);
	/* sample_id_all puts the time last. */
	memcpy(&follower->last_record,
	       (const u8 *)record + record->size - sizeof(u64), sizeof(u64));

	/* Pid 0 is outside our pid namespace. */
	if (!task->pid)
		return;
	if (record->type == PERF_RECORD_MMAP2)
		take_mmap(follower, (const void *)record);
	else if (record->type == PERF_RECORD_FORK && task->pid != task->parent)
		add_space(follower, task->pid, task->parent);
	else if (record->type == PERF_RECORD_COMM &&
		 record->misc & PERF_RECORD_MISC_COMM_EXEC)
		add_space(follower, task->pid, UNKNOWN_32);
	write_notes(follower, RUN_SIZE_TARGET);
}

/* A missed exec would give one program's names to another's addresses. */
static void start_over(struct follower *follower)
{
	struct rec_mappings_lost *note = run_add(
		&follower->notes, EV_MAPPINGS_LOST, follower->missed_since);

	note->to_ns = clock_now(RTMON_CLOCK_MONOTONIC);
	follower->missed_since = 0;
	scan(follower);
}

static void drain(struct follower *follower, struct perf_lane *lane)
{
	size_t size = follower->perf.ring_size, held;

	follower->cpu = lane->cpu;
	follower->last_record = follower->drained;
	held = perf_ring_drain(&lane->ring, take_record, follower);
	follower->source.fill = MAX(follower->source.fill, held * 100 / size);

	/* The kernel reports a loss only with the next record, which may wait. */
	if (held + LARGEST_RECORD > size) {
		miss(follower, follower->last_record);
		CPU_SET(lane->cpu, &follower->overflowed);
	}
}

static void mapping_poll(struct source *source)
{
	struct follower *follower =
		container_of(source, struct follower, source);
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);

	source->fill = 0;
	array_for_each(lane, &follower->perf.lanes)
		drain(follower, lane);
	follower->drained = now;
	if (follower->perf.lanes.count)
		miss(follower, perf_set_revive(&follower->perf));
	if (follower->missed_since)
		start_over(follower);
}

static void mapping_flush(struct source *source)
{
	write_notes(container_of(source, struct follower, source), 1);
}

static void mapping_stop(struct source *source)
{
	mapping_poll(source);
}

/* Programs spend time in clock_gettime, and no file has its unwind table. */
static void add_vdso(struct follower *follower)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (header && header->e_ident[EI_CLASS] == ELFCLASS64)
		run_add_tail(
			&follower->notes, EV_VDSO, follower->drained, header,
			header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

static int follow(struct follower *follower, struct error *err)
{
	struct perf_event_attr attr =
		perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct perf_group *group = array_push(&follower->perf.groups);
	size_t failed;

	attr.exclude_kernel = 1;
	attr.mmap = attr.mmap2 = attr.build_id = 1;
	attr.task = attr.comm = attr.comm_exec = 1;
	attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TIME;
	*group = (struct perf_group){ { attr }, .count = 1 };
	/* Before Linux 5.12, we read each file's build id ourselves. */
	if (perf_try(group, false, &failed) == -EINVAL)
		group->attrs[0].build_id = 0;
	follower->perf.ring_size = follower->everyone ? RING_SIZE :
							TASK_RING_SIZE;
	return perf_set_open(&follower->perf, NULL, err);
}

static int follow_targets(struct follower *follower, struct error *err)
{
	const struct targets *targets =
		&follower->source.recording->config->targets;

	array_for_each(pid, &targets->processes)
		perf_set_add_process(&follower->perf, *pid, true);
	array_for_each(tid, &targets->threads)
		perf_set_add_process(&follower->perf, *tid, true);
	return follower->perf.tasks.count ? follow(follower, err) : 0;
}

static void ignore_record(const struct perf_event_header *record, void *arg)
{
}

static int mapping_start(struct source *source, struct error *err)
{
	struct follower *follower =
		container_of(source, struct follower, source);
	bool profile = source->recording->config->classes & BIT(CLASS_PROFILE);
	int ret;

	/* A program that logs user events is noted by their source. */
	if (!follower->everyone && !profile)
		return 0;
	ret = follower->everyone ? 0 : follow_targets(follower, err);
	if (ret < 0)
		return ret;
	follower->drained = clock_now(RTMON_CLOCK_MONOTONIC);
	array_for_each(lane, &follower->perf.lanes)
		perf_ring_drain(&lane->ring, ignore_record, NULL);
	if (profile)
		add_vdso(follower);
	scan(follower);
	source->poll_ns = follower->perf.lanes.count ? POLL_NS : 0;
	return 0;
}

static void mapping_close(struct source *source)
{
	struct follower *follower =
		container_of(source, struct follower, source);

	perf_set_close(&follower->perf);
	run_free(&follower->notes);
	free(source->missing);
	free(follower);
}

int mapping_source_open(struct recording *recording, struct source **source,
			struct error *err)
{
	static const struct source_ops ops = {
		.start = mapping_start,
		.poll = mapping_poll,
		.flush = mapping_flush,
		.stop = mapping_stop,
		.close = mapping_close,
	};
	const struct recording_config *config = recording->config;
	struct follower *follower = new_zeroed(struct follower, 1);
	struct error why;

	follower->source = (struct source){ &ops, recording, .fd = -1 };
	follower->everyone = config->kernel ||
			     (config->targets.cgroup &&
			      config->classes & BIT(CLASS_PROFILE));
	/* Now, so that the call to each CPU comes before the recording. */
	if (follower->everyone && follow(follower, &why) < 0) {
		perf_set_close(&follower->perf);
		follower->source.missing = new_string(
			"not recorded: function names in processes that start later: %s",
			why.text);
	}
	*source = &follower->source;
	return 0;
}

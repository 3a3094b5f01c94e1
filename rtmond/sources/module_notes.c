// SPDX-License-Identifier: MIT
#include "rtmond/sources/module_notes.h"

#include <rtmon/abi.h>
#include <sys/ioctl.h>

#include "rtmond/core/report.h"
#include "rtmond/sources/levels.h"

#define FIRST_FETCH_SIZE (64 * 1024UL)

static void fetch(struct module_notes *notes, int fd, unsigned long command)
{
	size_t wanted = FIRST_FETCH_SIZE;
	int size;

	notes->fetched.count = 0;
	do {
		struct rtmon_notes request;

		array_reserve(&notes->fetched, wanted);
		request = (struct rtmon_notes){ (uintptr_t)notes->fetched.at,
						notes->fetched.capacity };
		size = ioctl(fd, command, &request);
		if (size < 0) {
			report_line(
				"some names will be missing from the log: %m");
			return;
		}
		/* More tasks may have come by the next try. */
		wanted = size + size / 8;
	} while (size > notes->fetched.capacity);
	notes->fetched.count = size;
}

static size_t size_at(const struct module_notes *notes, size_t at)
{
	if (at == notes->fetched.count)
		return 0;
	return record_size(dictionary_builtin(), notes->fetched.at + at,
			   notes->fetched.count - at);
}

static void add(struct module_notes *notes, const u8 *note, size_t size,
		u64 clock, struct recording *recording)
{
	size_t head = sizeof(struct rec_head);
	size_t fixed = dictionary_builtin()->shapes[*note].size;
	void *copy = run_add_tail(&notes->run, *note, clock, note + fixed,
				  size - fixed);

	memcpy(copy + head, note + head, fixed - head);
	if (notes->run.bytes.count >= RUN_SIZE_TARGET)
		recording_write_notes(recording, recording->clock, &notes->run);
}

/* Returns the first time from @clock on that has the low bits of @note's. */
static u64 time_from(u64 clock, const u8 *note)
{
	const struct rec_head *head = (const void *)note;

	return clock + ((head->time - clock) & RECORD_TIME_MASK);
}

/*
 * A note has only the low bits of its time.  This returns the latest epoch for
 * the first one that lets the last be no later than @end.  A late note does no
 * harm, since events overrule it, but an early one tells of a state too soon.
 */
static u64 first_epoch(const struct module_notes *notes, u64 end)
{
	u64 last = 0;

	for (size_t at = 0, size; (size = size_at(notes, at)); at += size)
		last = time_from(last, notes->fetched.at + at);
	return record_epoch(end - last);
}

void module_notes_write_tasks(struct module_notes *notes, int fd,
			      struct recording *recording)
{
	u64 begin = clock_now(recording->clock), clock;

	fetch(notes, fd, RTMON_IOC_TASKS);
	clock = first_epoch(notes, clock_now(recording->clock));
	for (size_t at = 0, size; (size = size_at(notes, at)); at += size) {
		const u8 *note = notes->fetched.at + at;

		clock = time_from(clock, note);
		/* No note is older than the call, whatever its CPU's counter said. */
		add(notes, note, size, MAX(clock, begin), recording);
	}
	recording_write_notes(recording, recording->clock, &notes->run);
}

void module_notes_list_processes(int fd, process_fn *fn, void *arg)
{
	struct module_notes notes = {};

	fetch(&notes, fd, RTMON_IOC_TASKS);
	for (size_t at = 0, size; (size = size_at(&notes, at)); at += size) {
		const struct rec_task *task = (void *)(notes.fetched.at + at);

		if (task->tid == task->pid && !task->kernel)
			fn(task->pid, arg);
	}
	module_notes_free(&notes);
}

void module_notes_write_labels(struct module_notes *notes, int fd, bool again,
			       struct recording *recording)
{
	u64 clock = recording->start[recording->clock];
	struct device_irqs devices = {};

	fetch(notes, fd, RTMON_IOC_LABELS);
	for (size_t at = 0, size; (size = size_at(notes, at)); at += size) {
		struct rec_label *label = (void *)(notes->fetched.at + at);
		u8 *level = &notes->levels[label->label];

		/*
		 * A label's level is decided once, since the device may be gone
		 * by the end.
		 */
		if (!*level)
			*level = 1 + levels_find(label, &devices);
		else if (!again)
			continue;
		label->level = *level - 1;
		add(notes, (u8 *)label, size, clock, recording);
	}
	recording_write_notes(recording, recording->clock, &notes->run);
	device_irqs_free(&devices);
}

void module_notes_free(struct module_notes *notes)
{
	free(notes->fetched.at);
	run_free(&notes->run);
}

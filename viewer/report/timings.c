// SPDX-License-Identifier: MIT
#include "viewer/report/timings.h"

#include "lib/base/sorted.h"
#include "viewer/text/names.h"

static u64 key_of(enum timing_group group, u32 subject)
{
	return (u64)group << 32 | subject;
}

struct timing *timings_count(struct timings *timings, enum timing_group group,
			     u32 subject, s64 ns, s64 duration_ns)
{
	u64 key = key_of(group, subject);
	u32 number = map_get(&timings->numbers, key);
	struct timing *timing;

	if (number == MAP_NONE) {
		number = timings->all.count;
		map_put(&timings->numbers, key, number);
		*array_push(&timings->all) =
			(struct timing){ group, subject, .max_ns = NO_TIME,
					 .max_at_ns = NO_TIME };
	}
	timing = &timings->all.at[number];
	timing->count++;
	if (duration_ns == NO_TIME)
		return timing;
	histogram_add(&timing->timed, duration_ns);
	/* Overlapping requests of a forged log could add up to anything. */
	timing->total_ns = MIN(timing->total_ns + duration_ns, INT64_MAX / 2);
	if (duration_ns > timing->max_ns) {
		timing->max_ns = duration_ns;
		timing->max_at_ns = ns - duration_ns;
	}
	return timing;
}

static struct timing *count(struct timings *timings, const struct event *event,
			    enum timing_group group, u32 subject)
{
	return timings_count(timings, group, subject, event->record.ns,
			     event->duration_ns);
}

void timings_add(struct timings *timings, const struct event *event)
{
	const struct rec_syscall_end *call = event->record.data;
	const struct rec_fault_end *fault = event->record.data;
	const struct rec_disk_done *disk = event->record.data;

	switch (event->record.id) {
	case EV_INTREXIT:
		count(timings, event, TIMING_INTERRUPT, event->label);
		break;
	case EV_SYSCALL_END:
		count(timings, event, TIMING_SYSCALL, event->who)->errors +=
			call->ret < 0 && call->ret >= -MAX_ERRNO;
		break;
	case EV_SIGRETURN:
		count(timings, event, TIMING_HANDLER, event->who);
		break;
	case EV_SPAN_END:
		count(timings, event, TIMING_SPAN, event->who);
		break;
	case EV_YIELD:
		if (event->task != NO_TASK)
			count(timings, event, TIMING_ACTIVITY, event->task);
		break;
	case EV_FAULT_END:
		count(timings, event, TIMING_KERNEL,
		      fault->major ? MAJOR_FAULT : MINOR_FAULT);
		break;
	case EV_RECLAIM_END:
		count(timings, event, TIMING_KERNEL, RECLAIM);
		break;
	case EV_COMPACT_END:
		count(timings, event, TIMING_KERNEL, COMPACTION);
		break;
	case EV_LOCK_DONE:
		count(timings, event, TIMING_KERNEL, LOCK);
		break;
	case EV_DISK_DONE:
		count(timings, event, TIMING_DISK,
		      disk->device << 8 | disk->direction)
			->errors += disk->error != UNKNOWN_8;
		break;
	default:
		break;
	}
}

void timings_lead_with(struct timings *timings, u32 task)
{
	for (int group = TIMING_WAKE_UP; group <= TIMING_TIMER; group++) {
		u32 number = map_get(&timings->numbers, key_of(group, task));

		if (number != MAP_NONE)
			timings->all.at[number].leads = true;
	}
}

static bool is_by_task(enum timing_group group)
{
	return group == TIMING_ACTIVITY || group == TIMING_WAKE_UP ||
	       group == TIMING_TIMER;
}

static int compare_timings(const void *left, const void *right)
{
	const struct timing *a = left, *b = right;

	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	if (a->leads != b->leads)
		return COMPARE(b->leads, a->leads);
	if (is_by_task(a->group) && a->max_ns != b->max_ns)
		return COMPARE(b->max_ns, a->max_ns);
	return COMPARE(b->total_ns, a->total_ns) ?:
		       COMPARE(a->subject, b->subject);
}

void timings_rank(struct timings *timings)
{
	array_sort(&timings->all, compare_timings);
}

void timings_free(struct timings *timings)
{
	array_for_each(timing, &timings->all)
		histogram_free(&timing->timed);
	free(timings->all.at);
	map_free(&timings->numbers);
}

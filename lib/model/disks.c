// SPDX-License-Identifier: MIT
/* Follows a disk request from the task that queued it to its completion. */
#include "lib/model/machine.h"

#define SECTOR_SIZE 512
/* Some requests are never seen to complete, so past this many the oldest go. */
#define MAX_REQUESTS 1024

/* A request grows by merging, so it covers the sectors that were queued. */
static bool covers(const struct rec_disk_queue *record,
		   const struct disk_request *request)
{
	if (request->device != record->device ||
	    request->direction != record->direction)
		return false;
	return request->sector == record->sector ||
	       request->sector - record->sector < record->bytes / SECTOR_SIZE;
}

static void remember(struct replay *replay, const struct rec_disk_queue *record,
		     bool queued)
{
	const struct event *event = &replay->step.event;
	struct disk_request *all = replay->requests.at;

	if (replay->at.lost_cpus)
		return;
	if (replay->requests.count == MAX_REQUESTS)
		memmove(all, all + 1, --replay->requests.count * sizeof(*all));
	*array_push(&replay->requests) = (struct disk_request){
		.began_ns = replay->at.ns,
		.sector = record->sector,
		.asker = queued && !event->nesting ? event->task : NO_TASK,
		.device = record->device,
		.direction = record->direction,
		.queued = queued,
	};
}

static void complete(struct replay *replay, const struct rec_disk_queue *record)
{
	size_t kept = 0;

	array_for_each(request, &replay->requests)
		if (!covers(record, request))
			replay->requests.at[kept++] = *request;
	replay->requests.count = kept;
}

/* DISK_QUEUE, DISK_ISSUE and DISK_DONE begin with the same fields. */
void replay_on_disk_event(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_disk_queue *record = event->record.data;
	bool done = event->record.id == EV_DISK_DONE;

	if (event->record.id == EV_DISK_QUEUE) {
		remember(replay, record, true);
		return;
	}
	array_for_each(request, &replay->requests) {
		if (!covers(record, request))
			continue;
		event->other = request->asker;
		if (done || request->queued)
			event->duration_ns = replay->at.ns - request->began_ns;
		if (done)
			complete(replay, record);
		return;
	}
	if (!done)
		remember(replay, record, false);
}

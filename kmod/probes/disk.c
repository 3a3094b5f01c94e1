// SPDX-License-Identifier: MIT
/* Block requests, from the task that asks to the interrupt that answers. */
#include <linux/blk-mq.h>
#include <linux/hash.h>
#include <linux/slab.h>
#include <trace/events/block.h>

#include "probe.h"

#define FILTER_BITS 10
#define FILTER_WAYS 8

/*
 * The bios in flight that targets queued: a request is issued and completed in
 * whatever task is there at the time.
 */
struct disk_filter {
	struct bio *bios[BIT(FILTER_BITS)][FILTER_WAYS];
	bool overflowed; /* too many requests are better than too few */
};

struct transfer {
	const struct gendisk *disk;
	disk_op_t op;
	sector_t sector;
	unsigned int bytes;
};

static bool filter_replace(struct disk_filter *filter, struct bio *bio,
			   struct bio *old, struct bio *new)
{
	struct bio **ways = filter->bios[hash_ptr(bio, FILTER_BITS)];

	for (int i = 0; i < FILTER_WAYS; i++)
		if (READ_ONCE(ways[i]) == old &&
		    cmpxchg(&ways[i], old, new) == old)
			return true;
	return false;
}

static bool filter_take_bio(struct rtmon_recording *recording, struct bio *bio)
{
	struct disk_filter *filter = recording->disk_filter;

	if (!targets_narrow(&recording->targets))
		return true;
	/* The bio's address may be left over from one whose end was never seen. */
	filter_replace(filter, bio, bio, NULL);
	if (!targets_match_current(&recording->targets))
		return false;
	if (!filter_replace(filter, bio, NULL, bio))
		WRITE_ONCE(filter->overflowed, true);
	return true;
}

/* A flush is shared by all who wait for one, so it is always kept. */
static bool filter_has_request(struct rtmon_recording *recording,
			       struct request *request, bool forget)
{
	struct disk_filter *filter = recording->disk_filter;
	bool found = false;
	struct bio *bio;

	if (!targets_narrow(&recording->targets) ||
	    req_op(request) == REQ_OP_FLUSH)
		return true;
	__rq_for_each_bio(bio, request)
		found |= filter_replace(filter, bio, bio, forget ? NULL : bio);
	return found || READ_ONCE(filter->overflowed);
}

static u8 direction_of(const struct transfer *transfer)
{
	switch (transfer->op) {
	case REQ_OP_READ:
		return DIRECTION_READ;
	case REQ_OP_WRITE:
		return transfer->bytes ? DIRECTION_WRITE : DIRECTION_FLUSH;
	case REQ_OP_FLUSH:
		return DIRECTION_FLUSH;
	case REQ_OP_DISCARD:
		return DIRECTION_DISCARD;
	default:
		return DIRECTION_OTHER;
	}
}

/* A completion's record is the others' with one more field. */
static void record_transfer(struct rtmon_recording *recording, u8 id,
			    const struct transfer *transfer, int error)
{
	const struct gendisk *disk = transfer->disk;
	bool has_sector = transfer->bytes && transfer->op != REQ_OP_DRV_IN &&
			  transfer->op != REQ_OP_DRV_OUT;
	struct rec_disk_done *event;

	event = event_begin(recording, id,
			    id == EV_DISK_DONE ? sizeof(struct rec_disk_done) :
						 sizeof(struct rec_disk_queue));
	if (!event)
		return;
	event->device = disk ? label_of_name(recording->labels, LABEL_DISK,
					     disk->first_minor,
					     disk->disk_name) :
			       UNKNOWN_16;
	event->direction = direction_of(transfer);
	event->sector = has_sector ? transfer->sector : U64_MAX;
	event->bytes = transfer->bytes;
	if (id == EV_DISK_DONE)
		event->error = -error ?: UNKNOWN_8;
	event_commit(recording);
}

static void record_request(struct rtmon_recording *recording, u8 id,
			   struct request *request, unsigned int bytes,
			   int error)
{
	struct transfer transfer = { disk_of_request(request), req_op(request),
				     blk_rq_pos(request), bytes };

	record_transfer(recording, id, &transfer, error);
}

static void on_queue(void *data, struct bio *bio)
{
	struct transfer transfer = { disk_of_bio(bio), bio_op(bio),
				     bio->bi_iter.bi_sector,
				     bio->bi_iter.bi_size };

	if (filter_take_bio(data, bio))
		record_transfer(data, EV_DISK_QUEUE, &transfer, 0);
}

static void on_issue(void *data, struct request *request)
{
	if (filter_has_request(data, request, false))
		record_request(data, EV_DISK_ISSUE, request,
			       blk_rq_bytes(request), 0);
}

static void on_done(void *data, struct request *request, int error,
		    unsigned int bytes)
{
	if (!filter_has_request(data, request, bytes >= blk_rq_bytes(request)))
		return;
	/* The end of a flush sequence, whose steps were each recorded. */
	if (req_op(request) == REQ_OP_WRITE && !bytes)
		return;
	record_request(data, EV_DISK_DONE, request, bytes, error);
}

static int create_filter(struct rtmon_recording *recording)
{
	recording->disk_filter =
		kvzalloc(sizeof(*recording->disk_filter), GFP_KERNEL);
	return recording->disk_filter ? 0 : -ENOMEM;
}

static void free_filter(struct rtmon_recording *recording)
{
	kvfree(recording->disk_filter);
}

ADAPT(block_getrq, on_queue)
ADAPT(block_rq_issue, on_issue)
ADAPT(block_rq_complete, on_done)

static const struct probe probes[] = {
	ADAPTED_PROBE(block_getrq),
	ADAPTED_PROBE(block_rq_issue),
	ADAPTED_PROBE(block_rq_complete),
	{},
};

const struct probe_set disk_probes = {
	.needs = RTMON_CLASS(CLASS_DISK),
	.probes = probes,
	.attach = create_filter,
	.detach = free_filter,
};

// SPDX-License-Identifier: MIT
#include "viewer/ui/tails.h"

/* A slice ends with the bucket that brings it to so many late cycles. */
#define LATE_AT_A_TIME 16384

struct tails *tails_new(struct responses *responses, struct symbols *symbols,
			bool ascii)
{
	struct tails *tails = new_zeroed(struct tails, 1);

	tails->responses = responses_hold(responses);
	tails->threads =
		new_zeroed(struct thread_tail, responses->threads.count + 1);
	tails->sorter = tail_sorter_new(&(struct tail_sorter_options){
		.scan = responses->scan, .symbols = symbols, .ascii = ascii });
	return tails;
}

void tails_free(struct tails *tails)
{
	if (!tails)
		return;
	if (tails->sorter)
		tail_sorter_free(tails->sorter);
	for (size_t i = 0; i < tails->responses->threads.count; i++)
		tail_free(&tails->threads[i].tail);
	responses_release(tails->responses);
	free(tails->threads);
	free(tails->read.at);
	free(tails);
}

/* Returns NULL for a thread that is not judged. */
static struct thread_tail *tail_of(const struct tails *tails,
				   const struct loop *loop)
{
	const struct thread_responses *thread =
		responses_of(tails->responses, loop->info.task);

	return thread && thread->is_judged ?
		       &tails->threads[thread - tails->responses->threads.at] :
		       NULL;
}

static void take_cycle(void *arg, const struct loop *loop,
		       const struct cycle *cycle)
{
	struct tails *tails = arg;
	struct thread_tail *thread = tail_of(tails, loop);
	bool is_late = thread && lateness_is_in_tail(loop, cycle);

	if (!thread || (!is_late && (!thread->is_in_overrun || cycle->behind)))
		return;
	thread->is_in_overrun = is_late;
	*array_push(&tails->read) = (struct loop_cycle){ loop, *cycle };
}

static void read_slice(struct tails *tails)
{
	struct responses *responses = tails->responses;
	unsigned int first = tails->bucket;
	unsigned int end =
		MIN(first + responses->slice, responses->grid.columns);

	for (u64 late = 0; tails->bucket < end && late < LATE_AT_A_TIME;)
		late += responses->late_releases[tails->bucket++];
	tails->read.count = tails->added = 0;
	responses_read_buckets(responses, first, tails->bucket - first,
			       take_cycle, tails);
}

static void add_until_full(struct tails *tails)
{
	while (tails->added < tails->read.count &&
	       !tail_sorter_is_full(tails->sorter)) {
		const struct loop_cycle *next = &tails->read.at[tails->added++];

		tail_sorter_add(tails->sorter,
				&tail_of(tails, next->loop)->tail, NULL,
				next->loop, &next->cycle);
	}
}

bool tails_work(struct tails *tails)
{
	if (tail_sorter_is_full(tails->sorter)) {
		tail_sorter_work(tails->sorter);
	} else if (tails->added < tails->read.count) {
		add_until_full(tails);
	} else if (tails->bucket < tails->responses->grid.columns) {
		read_slice(tails);
	} else if (!tail_sorter_work(tails->sorter)) {
		tail_sorter_free(tails->sorter);
		tails->sorter = NULL;
	}
	return !tails->sorter;
}

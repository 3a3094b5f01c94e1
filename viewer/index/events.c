// SPDX-License-Identifier: MIT
/* Reads the events themselves from the log again, where summaries are not enough. */
#include "viewer/index/internal.h"

#define PAGE_EVENTS 32768
/* Any number of events can share a moment, and so a leaf. */
#define LARGEST_CACHED_LEAF (8UL * LEAF_EVENTS)

/* Returns the last checkpoint that is before both @ns and event @seq. */
static const struct index_checkpoint *
checkpoint_before(const struct index *index, s64 ns, u64 seq)
{
	const struct index_checkpoint *checkpoint = index->checkpoints.at;

	for (size_t left = index->checkpoints.count; left > 1; left -= left / 2)
		if (checkpoint[left / 2].ns < ns &&
		    checkpoint[left / 2].seq <= seq)
			checkpoint += left / 2;
	return checkpoint;
}

/*
 * Returns false if the index is invalid: this replay could then differ from the
 * one that built the index.
 */
static bool go_to(struct index *index, struct replay *replay,
		  const struct index_checkpoint *checkpoint)
{
	const void *saved = checkpoint->size ?
				    store_at(&index->store, checkpoint->offset,
					     checkpoint->size) :
				    NULL;

	if (index_is_invalid(index))
		return false;
	replay_restore(replay, saved);
	return true;
}

/* Returns false on meeting anything later than the leaf. */
static inline bool finish_step(struct leaf_reader *reader,
			       const struct step *step,
			       const struct index_node *leaf,
			       const struct leaf_visitor *visitor)
{
	for (; reader->change < step->changes.count; reader->change++) {
		const struct change *change = &step->changes.at[reader->change];

		if (change->ns > leaf->last_ns)
			return false;
		if (change->ns >= leaf->first_ns)
			visitor->change(change, visitor->arg);
	}
	if (!reader->event)
		return true;
	if (reader->event->record.ns > leaf->last_ns)
		return false;
	if (reader->event->record.ns >= leaf->first_ns && visitor->event)
		visitor->event(reader->event, visitor->arg);
	reader->event = NULL;
	return true;
}

static void replay_leaf(struct index *index, const struct index_node *leaf,
			const struct leaf_visitor *visitor)
{
	const struct index_checkpoint *checkpoint =
		checkpoint_before(index, leaf->first_ns, NO_SEQ);
	const struct log *log = index->model->log;
	struct leaf_reader *reader = &index->reader;
	const struct step *step = replay_step(reader->replay);
	bool more = true;

	if (index_is_invalid(index))
		return;
	if (reader->passed_ns >= leaf->first_ns ||
	    reader->seq < checkpoint->seq) {
		if (!go_to(index, reader->replay, checkpoint))
			return;
		*reader = (struct leaf_reader){ .replay = reader->replay,
						.seq = checkpoint->seq };
	}
	while (finish_step(reader, step, leaf, visitor) && more) {
		reader->event = replay_next(reader->replay);
		reader->change = 0;
		if (unlikely(log_has_changed(log)))
			return;
		more = reader->event;
		reader->seq += more;
	}
	reader->passed_ns = leaf->last_ns;
}

static void keep_change(const struct change *change, void *arg)
{
	struct cached_leaf *last_leaf = arg;

	*array_push(&last_leaf->changes) = *change;
}

void index_visit_leaf(struct index *index, const struct index_node *leaf,
		      const struct leaf_visitor *visitor)
{
	struct cached_leaf *last_leaf = &index->last_leaf;

	if (visitor->event || leaf->events > LARGEST_CACHED_LEAF) {
		replay_leaf(index, leaf, visitor);
		return;
	}
	if (last_leaf->first_ns != leaf->first_ns) {
		last_leaf->first_ns = leaf->first_ns;
		last_leaf->changes.count = 0;
		replay_leaf(index, leaf,
			    &(struct leaf_visitor){ keep_change, NULL,
						    last_leaf });
	}
	array_for_each(change, &last_leaf->changes)
		visitor->change(change, visitor->arg);
}

const struct index_node *index_leaf_at(struct index *index, s64 ns)
{
	const u64 *offset = index->forest.roots.at;

	for (size_t left = index->forest.roots.count; left;) {
		const struct index_node *node = node_at(&index->store, *offset);

		if (!node)
			break;
		if (node->last_ns < ns) {
			offset++;
			left--;
		} else if (node->child_count) {
			offset = node->children;
			left = node->child_count;
		} else {
			return node;
		}
	}
	return NULL;
}

static void keep(struct event_page *page, const struct dictionary *dictionary,
		 const struct event *event)
{
	size_t size = record_size(dictionary, event->record.data, SIZE_MAX);

	array_reserve(&page->data, size);
	memcpy(page->data.at + page->data.count, event->record.data, size);
	page->data.count += size;
	*array_push(&page->events) = *event;
}

/* Call this once the page is full, since its data moves while it grows. */
static void point_at_copies(struct event_page *page,
			    const struct dictionary *dictionary)
{
	const u8 *data = page->data.at;

	array_for_each(event, &page->events) {
		event->record.data = data;
		data += record_size(dictionary, data, SIZE_MAX);
	}
}

static void fill_page(struct index *index, struct event_page *page, u64 seq)
{
	const struct index_checkpoint *checkpoint =
		checkpoint_before(index, END_OF_TIME, seq);
	bool last = checkpoint + 1 ==
		    index->checkpoints.at + index->checkpoints.count;
	u64 first = seq - (seq - checkpoint->seq) % PAGE_EVENTS;
	u64 end = MIN(first + PAGE_EVENTS, last ? NO_SEQ : checkpoint[1].seq);
	const struct event *event;

	if (index_is_invalid(index))
		return;
	if (index->page_replay_seq > first ||
	    index->page_replay_seq < checkpoint->seq) {
		if (!go_to(index, index->page_replay, checkpoint))
			return;
		index->page_replay_seq = checkpoint->seq;
	}
	page->first_seq = first;
	page->events.count = 0;
	page->data.count = 0;
	while (index->page_replay_seq < MIN(end, index->status.events) &&
	       (event = replay_next(index->page_replay)) &&
	       !log_has_changed(index->model->log))
		if (index->page_replay_seq++ >= first)
			keep(page, index->model->dictionary, event);
	point_at_copies(page, index->model->dictionary);
}

static bool has_event(const struct event_page *page, u64 seq)
{
	return seq - page->first_seq < page->events.count;
}

const struct event *index_event(struct index *index, u64 seq)
{
	struct event_page *page = index->pages, *oldest = page;

	if (seq >= index->status.events)
		return NULL;
	for (; page < index->pages + PAGES && !has_event(page, seq); page++)
		oldest = page->used < oldest->used ? page : oldest;
	if (page == index->pages + PAGES) {
		page = oldest;
		fill_page(index, page, seq);
	}
	page->used = ++index->page_uses;
	/* The page can lack the event only if the index is invalid. */
	return has_event(page, seq) ? &page->events.at[seq - page->first_seq] :
				      NULL;
}

u64 index_seq_at(struct index *index, s64 ns)
{
	const struct index_node *leaf = index_leaf_at(index, ns);
	u64 low, high;

	if (!leaf)
		return index->status.events;
	low = leaf->first_seq;
	high = leaf->first_ns < ns ? low + leaf->events : low;
	while (low < high) {
		u64 middle = low + (high - low) / 2;
		const struct event *event = index_event(index, middle);

		if (event && event->record.ns < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

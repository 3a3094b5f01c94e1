// SPDX-License-Identifier: MIT
/* Goes back to the log for the events themselves. */
#include "viewer/index/private.h"

#define PAGE_EVENTS 32768
/* Any number of events can share a moment, and so a leaf. */
#define LARGEST_KEPT_LEAF (8UL * LEAF_EVENTS)

/* The last landmark that is before both @ns and event @seq. */
static const struct landmark *landmark_before(const struct index *index, s64 ns,
					      u64 seq)
{
	const struct landmark *landmark = index->landmarks.at;

	for (size_t left = index->landmarks_ready; left > 1; left -= left / 2)
		if (landmark[left / 2].ns < ns && landmark[left / 2].seq <= seq)
			landmark += left / 2;
	return landmark;
}

/* False if the index is spoilt: a replay would then stray from the first. */
static bool go_to(struct index *index, struct replay *replay,
		  const struct landmark *landmark)
{
	const void *checkpoint = landmark->size ? store_at(&index->store,
							   landmark->offset,
							   landmark->size) :
						  NULL;

	if (index_is_spoilt(index))
		return false;
	replay_restore(replay, checkpoint);
	return true;
}

/* Returns false on meeting anything later than the leaf. */
static inline bool finish_step(struct walk *walk, const struct step *step,
			       const struct node *leaf,
			       const struct visitor *visitor)
{
	for (; walk->change < step->changes.count; walk->change++) {
		const struct change *change = &step->changes.at[walk->change];

		if (change->ns > leaf->last_ns)
			return false;
		if (change->ns >= leaf->first_ns)
			visitor->change(change, visitor->arg);
	}
	if (!walk->event)
		return true;
	if (walk->event->record.ns > leaf->last_ns)
		return false;
	if (walk->event->record.ns >= leaf->first_ns && visitor->event)
		visitor->event(walk->event, visitor->arg);
	walk->event = NULL;
	return true;
}

static void replay_leaf(struct index *index, const struct node *leaf,
			const struct visitor *visitor)
{
	const struct landmark *landmark =
		landmark_before(index, leaf->first_ns, NO_SEQ);
	const struct log *log = index->model->log;
	struct walk *walk = &index->walk;
	const struct step *step = replay_step(walk->replay);
	bool more = true;

	if (index_is_spoilt(index))
		return;
	if (walk->passed_ns >= leaf->first_ns || walk->seq < landmark->seq) {
		if (!go_to(index, walk->replay, landmark))
			return;
		*walk = (struct walk){ .replay = walk->replay,
				       .seq = landmark->seq };
	}
	while (finish_step(walk, step, leaf, visitor) && more) {
		walk->event = replay_next(walk->replay);
		walk->change = 0;
		if (unlikely(log_has_changed(log)))
			return;
		more = walk->event;
		walk->seq += more;
	}
	walk->passed_ns = leaf->last_ns;
}

static void keep_change(const struct change *change, void *arg)
{
	struct kept_leaf *kept = arg;

	*array_push(&kept->changes) = *change;
}

void walk_leaf(struct index *index, const struct node *leaf,
	       const struct visitor *visitor)
{
	struct kept_leaf *kept = &index->kept;

	if (visitor->event || leaf->events > LARGEST_KEPT_LEAF) {
		replay_leaf(index, leaf, visitor);
		return;
	}
	if (kept->first_ns != leaf->first_ns) {
		kept->first_ns = leaf->first_ns;
		kept->changes.count = 0;
		replay_leaf(index, leaf,
			    &(struct visitor){ keep_change, NULL, kept });
	}
	array_for_each(change, &kept->changes)
		visitor->change(change, visitor->arg);
}

const struct node *leaf_at(struct index *index, s64 ns)
{
	const u64 *offset = index->forest.roots.at;

	for (size_t left = index->forest.roots.count; left;) {
		const struct node *node = node_at(&index->store, *offset);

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

static void keep(struct page *page, const struct dictionary *dictionary,
		 const struct event *event)
{
	size_t size = record_size(dictionary, event->record.data, SIZE_MAX);

	array_reserve(&page->data, size);
	memcpy(page->data.at + page->data.count, event->record.data, size);
	page->data.count += size;
	*array_push(&page->events) = *event;
}

/* The copies have stopped moving. */
static void point_at_copies(struct page *page,
			    const struct dictionary *dictionary)
{
	const u8 *data = page->data.at;

	array_for_each(event, &page->events) {
		event->record.data = data;
		data += record_size(dictionary, data, SIZE_MAX);
	}
}

static void fill_page(struct index *index, struct page *page, u64 seq)
{
	const struct landmark *landmark =
		landmark_before(index, END_OF_TIME, seq);
	bool last = landmark + 1 ==
		    index->landmarks.at + index->landmarks_ready;
	u64 first = seq - (seq - landmark->seq) % PAGE_EVENTS;
	u64 end = MIN(first + PAGE_EVENTS, last ? NO_SEQ : landmark[1].seq);
	const struct event *event;

	if (index_is_spoilt(index))
		return;
	if (index->pager_seq > first || index->pager_seq < landmark->seq) {
		if (!go_to(index, index->pager, landmark))
			return;
		index->pager_seq = landmark->seq;
	}
	page->first_seq = first;
	page->events.count = 0;
	page->data.count = 0;
	while (index->pager_seq < MIN(end, index->status.events) &&
	       (event = replay_next(index->pager)) &&
	       !log_has_changed(index->model->log))
		if (index->pager_seq++ >= first)
			keep(page, index->model->dictionary, event);
	point_at_copies(page, index->model->dictionary);
}

static bool has_event(const struct page *page, u64 seq)
{
	return seq - page->first_seq < page->events.count;
}

const struct event *index_event(struct index *index, u64 seq)
{
	struct page *page = index->pages, *oldest = page;

	if (seq >= index->status.events)
		return NULL;
	for (; page < index->pages + PAGES && !has_event(page, seq); page++)
		oldest = page->used < oldest->used ? page : oldest;
	if (page == index->pages + PAGES) {
		page = oldest;
		fill_page(index, page, seq);
	}
	page->used = ++index->page_uses;
	/* Only an index that is spoilt can lack it. */
	return has_event(page, seq) ? &page->events.at[seq - page->first_seq] :
				      NULL;
}

u64 index_seq_at(struct index *index, s64 ns)
{
	const struct node *leaf = leaf_at(index, ns);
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

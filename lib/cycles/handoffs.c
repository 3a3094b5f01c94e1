// SPDX-License-Identifier: MIT
#include "lib/cycles/threads.h"

/* A thread's first cycles are handed over only once its loop is learned. */
#define RECENT_TRAILS (2 * LEARNING_WAITS)

static const struct handoff_trail *find(const struct thread_handoffs *own,
					s64 release_ns, u64 most)
{
	for (u64 back = 1; back <= MIN(own->recent.count, most); back++) {
		const struct handoff_trail *trail =
			&own->recent.at[(own->count - back) % RECENT_TRAILS];

		if (trail->release_ns == release_ns)
			return trail;
	}
	return NULL;
}

static void append(struct handoff_trail *trail, u32 task, s64 ns)
{
	trail->handoffs[MIN(trail->count, MAX_HANDOFFS - 1)] = (struct handoff){
		(float)(MAX(ns, trail->release_ns) - trail->release_ns), task
	};
	trail->count += trail->count <= MAX_HANDOFFS;
}

/* A second wake-up with the same release is for a lock or a reply, inside the cycle. */
void handoffs_add(struct cycle_thread *thread, struct cycle_thread *waker,
		  const struct release *release, s64 ns)
{
	struct thread_handoffs *own = &thread->handoffs;
	struct handoff_trail trail = { release->ns };
	const struct handoff_trail *earlier;

	if (release->root == thread->task || release->behind ||
	    find(own, release->ns, 1))
		return;
	if (release->root == waker->task) {
		append(&trail, waker->task,
		       loop_learning_present(&waker->learning)
			       ->at.opener.woken_ns);
	} else {
		earlier = find(&waker->handoffs, release->ns, RECENT_TRAILS);
		if (!earlier)
			return;
		trail = *earlier;
	}
	append(&trail, thread->task, ns);
	if (own->recent.count < RECENT_TRAILS)
		array_push(&own->recent);
	own->recent.at[own->count++ % RECENT_TRAILS] = trail;
}

void handoffs_fill(const struct cycle_thread *thread, struct cycle *cycle)
{
	const struct handoff_trail *trail =
		cycle->behind ?
			NULL :
			find(&thread->handoffs, cycle->from_ns, RECENT_TRAILS);

	if (!trail)
		return;
	memcpy(cycle->handoffs, trail->handoffs, sizeof(cycle->handoffs));
	cycle->handoff_count = trail->count;
}

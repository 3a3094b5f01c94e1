/* SPDX-License-Identifier: MIT */
/*
 * Learns which wait is between a thread's cycles.  It holds the thread's first waits
 * back until it knows, and later those that the loop does not take, in case they are
 * another loop's.
 */
#ifndef CYCLES_LEARNING_H
#define CYCLES_LEARNING_H

#include "lib/cycles/inner_sleeps.h"

struct loop_learning {
	/* Until it is learned, this only guesses the releases to pass on. */
	struct wait_loop loop;
	/* This makes that guess while the thread seems to have left @loop; or NULL. */
	struct wait_loop *guess;
	bool has_left;
	struct wait_loop *former; /* the one before, which may resume; or NULL */
	struct wait_loop *side; /* it shares the wait of @loop; or NULL */
	struct inner_sleeps inner_sleeps;
	ARRAY(struct wait) held;
	size_t unbroken; /* the last of them, with none of the loop's own between */
	s64 own_ns; /* in the loop's own waits, since the first that is held */
	/* The loop's own waits: in all, and before the first and last that are held. */
	size_t own_waits, before_first, before_last;
	bool is_learned;
	bool is_from_start; /* the log has the thread's start-up */
};

/* Forgets any loop so far, which must have been stopped. */
void loop_learning_begin(struct cycle_thread *thread, bool is_from_start);
void loop_learning_take(struct cycle_thread *thread, const struct wait *wait);
void loop_learning_free(struct loop_learning *learning);

/* The loop whose release the thread passes on. */
static inline struct wait_loop *
loop_learning_present(struct loop_learning *learning)
{
	if (unlikely(learning->side) && learning->side->at.is_open)
		return learning->side;
	return unlikely(learning->has_left) ? learning->guess : &learning->loop;
}

/* The thread wakes another now.  Sets the @release that it passes on. */
void loop_learning_pass_on(struct loop_learning *learning,
			   struct release *release);

#endif

/* SPDX-License-Identifier: MIT */
/* Cycles that a program marks itself: by spans, by pairs of events, or by frames. */
#ifndef CYCLES_MARKED_CYCLES_H
#define CYCLES_MARKED_CYCLES_H

#include "lib/cycles/wait_loop.h"

struct marked_loop {
	u32 number;
	struct cycle cycle; /* its last */
	bool is_open;
	bool has_cycle;
};

struct thread_marks {
	ARRAY(struct marked_loop) loops;
};

/* An activity that has had a cycle in the open minor frame of its CPU. */
struct frame_member {
	u32 task;
	s16 cpu;
};

struct cycle_finder;

/* Finds or adds the loop.  Returns NULL if the thread has too many of that kind. */
struct marked_loop *marked_cycles_loop(struct cycle_thread *thread,
				       enum cycle_kind kind, u32 name);
void marked_cycles_open(struct cycle_thread *thread, struct marked_loop *loop,
			s64 ns, s16 cpu);
void marked_cycles_close(struct cycle_thread *thread, struct marked_loop *loop,
			 s64 ns, enum cycle_end end);

void marked_cycles_take(struct cycle_thread *thread, const struct event *event);
/* A span, whose lane is @track, is cut short at @ns. */
void marked_cycles_cut_span(struct cycle_finder *finder,
			    const struct track *track, struct state state,
			    s64 ns, enum cycle_end end);
void marked_cycles_stop(struct cycle_thread *thread, s64 ns,
			enum cycle_end end);

/* frame_cycles.c */
void frame_cycles_take(struct cycle_finder *finder, const struct event *event);

#endif

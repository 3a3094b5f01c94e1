// SPDX-License-Identifier: MIT
#include <string.h>

#include "lib/cycles/threads.h"

static struct marked_loop *find_loop(const struct cycle_thread *thread,
				     enum cycle_kind kind, u32 name)
{
	array_for_each(loop, &thread->marks.loops) {
		const struct loop_info *info =
			cycle_thread_loop(thread, loop->number);

		if (info->kind == kind && info->name == name)
			return loop;
	}
	return NULL;
}

struct marked_loop *marked_cycles_loop(struct cycle_thread *thread,
				       enum cycle_kind kind, u32 name)
{
	struct marked_loop *loop = find_loop(thread, kind, name);

	if (loop || (kind == CYCLE_BY_SPAN &&
		     thread->marks.loops.count >= MAX_LOOPS - 1))
		return loop;
	loop = array_push(&thread->marks.loops);
	*loop = (struct marked_loop){ cycle_thread_add_loop(thread, kind) };
	cycle_thread_loop(thread, loop->number)->name = name;
	return loop;
}

void marked_cycles_open(struct cycle_thread *thread, struct marked_loop *loop,
			s64 ns, s16 cpu)
{
	s64 gap_ns = loop->has_cycle ? MAX(ns - loop->cycle.from_ns, 0) : 0;

	loop->cycle = (struct cycle){ ns,
				      NO_TIME,
				      .gap_ns = gap_ns,
				      .root = thread->task,
				      .label = NO_LABEL,
				      .cpu = cpu,
				      .release = RELEASE_OTHER };
	loop->is_open = loop->has_cycle = true;
}

void marked_cycles_close(struct cycle_thread *thread, struct marked_loop *loop,
			 s64 ns, enum cycle_end end)
{
	if (!loop->is_open)
		return;
	loop->is_open = false;
	loop->cycle.to_ns = ns;
	loop->cycle.end = end;
	cycle_thread_put(thread, loop->number, &loop->cycle);
}

static bool event_is(const struct event *event, const char *name)
{
	const struct rec_user *user = event->record.data;
	const struct rec_mark *mark = event->record.data;
	char *end;

	if (event->record.id == EV_USER)
		return strtoul(name, &end, 10) == user->id && *name && !*end;
	return event->record.id == EV_MARK &&
	       strnlen(mark->name, mark->name_size) == strlen(name) &&
	       !memcmp(mark->name, name, strlen(name));
}

static void take_pair(struct cycle_thread *thread, const struct event *event)
{
	const struct cycle_marks *marks = &thread->finder->marks;
	bool ends = event_is(event, marks->end);
	bool begins = event_is(event, marks->begin);
	struct marked_loop *loop;
	bool was_open;

	if (!ends && !begins)
		return;
	loop = marked_cycles_loop(thread, CYCLE_BY_EVENTS, PAIRED_BY_ORDER);
	was_open = loop->is_open;
	if (ends)
		marked_cycles_close(thread, loop, event->record.ns,
				    ENDS_ASLEEP);
	if (begins)
		marked_cycles_open(thread, loop, event->record.ns,
				   event->record.cpu);
	if (!ends)
		event_pairs_begin(thread, event);
	else if (!begins)
		event_pairs_end(thread, event, was_open);
}

static bool is_cycle_span(const struct cycle_finder *finder, u32 name,
			  u32 depth)
{
	if (finder->marks.span)
		return !strcmp(model_string(finder->model, name),
			       finder->marks.span);
	return !finder->marks.begin && !depth;
}

void marked_cycles_take(struct cycle_thread *thread, const struct event *event)
{
	const struct rec_span_end *span = event->record.data;
	struct marked_loop *loop;

	if (event->record.id != EV_SPAN_END) {
		if (thread->finder->marks.begin)
			take_pair(thread, event);
		return;
	}
	if (event->duration_ns == NO_TIME ||
	    !is_cycle_span(thread->finder, event->who, span->depth))
		return;
	loop = marked_cycles_loop(thread, CYCLE_BY_SPAN, event->who);
	if (!loop)
		return;
	marked_cycles_open(thread, loop, event->record.ns - event->duration_ns,
			   event->record.cpu);
	marked_cycles_close(thread, loop, event->record.ns, ENDS_ASLEEP);
}

void marked_cycles_cut_span(struct cycle_finder *finder,
			    const struct track *track, struct state state,
			    s64 ns, enum cycle_end end)
{
	struct cycle_thread *thread = cycle_thread_of(finder, track->id);
	struct marked_loop *loop;

	if (!thread || state.activity != ACT_RUNNING ||
	    !is_cycle_span(finder, state.who, track->sub))
		return;
	/* A span that the user has named is a cycle even if it never ends. */
	loop = finder->marks.span ?
		       marked_cycles_loop(thread, CYCLE_BY_SPAN, state.who) :
		       find_loop(thread, CYCLE_BY_SPAN, state.who);
	if (!loop)
		return;
	marked_cycles_open(thread, loop, state.since_ns,
			   loop->has_cycle ? loop->cycle.cpu : NO_CPU);
	marked_cycles_close(thread, loop, ns, end);
}

/* The last of a series of single events begins no cycle. */
void marked_cycles_stop(struct cycle_thread *thread, s64 ns, enum cycle_end end)
{
	const struct cycle_marks *marks = &thread->finder->marks;

	array_for_each(loop, &thread->marks.loops) {
		if (marks->begin && !strcmp(marks->begin, marks->end))
			loop->is_open = false;
		marked_cycles_close(thread, loop, ns, end);
		loop->has_cycle = false;
	}
}

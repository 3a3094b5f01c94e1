// SPDX-License-Identifier: MIT
#include "convert/export/slices.h"

struct kept_event *slices_keep_event(const struct model *model,
				     const struct event *event)
{
	size_t size = record_size(model_dictionary(model), event->record.data,
				  SIZE_MAX);
	struct kept_event *kept = must(malloc(sizeof(*kept) + size));

	kept->event = *event;
	kept->event.record.data =
		memcpy(kept->record, event->record.data, size);
	return kept;
}

/* A CPU's interrupts share a stack, as do a task's lanes of one kind. */
static struct slice_stack *stack_of(struct export_walk *walk, u32 number)
{
	const struct track *track = model_track(walk->model, number);
	u64 key = (u64)track->kind << 32 |
		  (track->kind == TRACK_COUNTER ? number : track->id);
	u32 at = map_get(&walk->stack_numbers, key);

	if (at != MAP_NONE)
		return &walk->stacks.at[at];
	map_put(&walk->stack_numbers, key, walk->stacks.count);
	*array_push(&walk->stacks) = (struct slice_stack){};
	return &walk->stacks.at[walk->stacks.count - 1];
}

static void push(struct export_walk *walk, struct slice_stack *stack,
		 const struct change *change, u32 depth,
		 const struct event *event)
{
	const struct track *track = model_track(walk->model, change->track);
	struct open_slice *open = array_push(&stack->open);

	*open = (struct open_slice){
		.slice = { track->kind, track->id, change->track, change->who,
			   change->ns, event ? event->record.cpu : NO_CPU },
		.depth = depth,
	};
	walk->in_slice |= event && track->kind != TRACK_CPU;
	if (walk->begun)
		walk->ops->open(walk, &open->slice, event);
	else if (event)
		open->opener = slices_keep_event(walk->model, event);
}

/*
 * Closes all but @count slices.  @event, if any, ends the slice that is on
 * @track.
 */
static void pop_to(struct export_walk *walk, struct slice_stack *stack,
		   size_t count, u32 track, const struct event *event)
{
	while (stack->open.count > count) {
		struct open_slice *open = &stack->open.at[--stack->open.count];
		bool ended = event && open->slice.track == track;

		walk->in_slice |= ended;
		if (walk->begun)
			walk->ops->close(walk, &open->slice,
					 ended ? event : NULL);
		free(open->opener);
	}
}

static size_t count_below(const struct slice_stack *stack, u32 depth)
{
	size_t count = stack->open.count;

	while (count && stack->open.at[count - 1].depth >= depth)
		count--;
	return count;
}

/*
 * Counts the open slices up to and including the one on @track; 0 if it has
 * none.
 */
static size_t count_through(const struct slice_stack *stack, u32 track)
{
	size_t count = stack->open.count;

	while (count && stack->open.at[count - 1].slice.track != track)
		count--;
	return count;
}

static bool is_last(const struct step *step, const struct change *change)
{
	return change == step->changes.at + step->changes.count - 1;
}

static bool ends_something(const struct event *event)
{
	return event && event->duration_ns != NO_TIME &&
	       event->record.id != EV_SWITCH;
}

/* In an imported trace, a call ends a handler, and then begins its own slice. */
static bool ends_lane(const struct export_walk *walk, const struct step *step,
		      const struct change *change, const struct event *event)
{
	if (event && event->record.id == EV_SYSCALL_BEGIN)
		return model_track(walk->model, change->track)->kind ==
		       TRACK_HANDLER;
	return ends_something(event) && is_last(step, change);
}

static void follow_lane(struct export_walk *walk, const struct step *step,
			const struct change *change, const struct event *event)
{
	struct slice_stack *stack = stack_of(walk, change->track);
	u32 depth = model_track(walk->model, change->track)->sub;
	size_t count = count_through(stack, change->track);
	bool ended = ends_lane(walk, step, change, event);

	if (change->activity == ACT_RUNNING) {
		pop_to(walk, stack, count_below(stack, depth), NO_TRACK, NULL);
		push(walk, stack, change, depth, event);
	} else if (count) {
		pop_to(walk, stack, count - 1, change->track,
		       ended ? event : NULL);
	}
}

/*
 * Whether an interrupt only gives way to another.  The replay shows just the
 * innermost, so nesting looks like an exit followed at once by an entry.
 */
static bool gives_way(const struct export_walk *walk, const struct step *step,
		      const struct change *change)
{
	const struct track *next;

	if (is_last(step, change) || change[1].activity != ACT_INTERRUPT ||
	    change[1].ns != change->ns)
		return false;
	next = model_track(walk->model, change[1].track);
	return next->kind == TRACK_IRQ &&
	       next->id == model_track(walk->model, change->track)->id;
}

static bool enters(const struct event *event, u32 track)
{
	return event && event->track == track &&
	       (event->record.id == EV_INTRENTRY ||
		event->record.id == EV_TICK);
}

static void follow_interrupt(struct export_walk *walk, const struct step *step,
			     const struct change *change,
			     const struct event *event)
{
	struct slice_stack *stack = stack_of(walk, change->track);
	size_t count = count_through(stack, change->track);
	u32 left = ends_something(event) && event->record.id == EV_INTREXIT ?
			   event->track :
			   NO_TRACK;

	if (change->activity != ACT_INTERRUPT) {
		if (!gives_way(walk, step, change))
			pop_to(walk, stack, 0, left, event);
	} else if (enters(event, change->track)) {
		/* Only a hardirq can be inside another of its kind. */
		u32 depth =
			event->nesting + (event->nesting == NESTING_HARDIRQ);

		pop_to(walk, stack,
		       count ? count - 1 : count_below(stack, depth), NO_TRACK,
		       NULL);
		push(walk, stack, change, event->nesting, event);
	} else {
		pop_to(walk, stack, count, left, event);
		/* On PREEMPT_RT, a softirq comes back with its task. */
		if (!count)
			push(walk, stack, change, NESTING_SOFTIRQ, NULL);
	}
}

/*
 * A DROPPED opens the slice of a CPU's loss, unless damage to the file caused
 * it.
 */
static void follow_cpu(struct export_walk *walk, const struct change *change,
		       const struct event *event)
{
	u32 cpu = model_track(walk->model, change->track)->id;

	if (event &&
	    (event->record.id != EV_DROPPED || event->record.cpu != cpu))
		event = NULL;
	if (change->activity == ACT_LOST)
		push(walk, stack_of(walk, change->track), change, 0, event);
	else if (change->before.activity == ACT_LOST)
		pop_to(walk, stack_of(walk, change->track), 0, NO_TRACK, NULL);
}

void slices_follow(struct export_walk *walk, const struct step *step,
		   const struct change *change, const struct event *event)
{
	enum track_kind kind = model_track(walk->model, change->track)->kind;

	/* A counter that has lost its values would be drawn at 0. */
	if (kind == TRACK_COUNTER && walk->redacted)
		return;
	if (kind == TRACK_CPU)
		follow_cpu(walk, change, event);
	else if (kind == TRACK_IRQ)
		follow_interrupt(walk, step, change, event);
	else if (track_is_lane(kind))
		follow_lane(walk, step, change, event);
}

void slices_begin(struct export_walk *walk)
{
	array_for_each(stack, &walk->stacks) {
		array_for_each(open, &stack->open)
			walk->ops->open(walk, &open->slice,
					open->opener ? &open->opener->event :
						       NULL);
	}
}

void slices_end(struct export_walk *walk)
{
	array_for_each(stack, &walk->stacks) {
		pop_to(walk, stack, 0, NO_TRACK, NULL);
		free(stack->open.at);
	}
	free(walk->stacks.at);
	map_free(&walk->stack_numbers);
}

// SPDX-License-Identifier: MIT
/* An activity's cycles, which are its minor frames. */
#include "lib/cycles/threads.h"
#include "lib/model/frames.h"

static struct marked_loop *frame_loop(struct cycle_thread *thread)
{
	return marked_cycles_loop(thread, CYCLE_BY_FRAME, 0);
}

/* A frame that began late by more than jitter counts from when it was due. */
static void enter_frame(struct cycle_thread *thread,
			const struct minor_frame *frame, s16 cpu)
{
	struct marked_loop *loop = frame_loop(thread);
	bool is_late = frame->period_ns != NO_TIME &&
		       frame->late_ns > frame->period_ns / OFF_PERIOD_SHARE;
	s64 from_ns = frame->from_ns;

	if (is_late)
		from_ns = MAX(from_ns - frame->late_ns, loop->cycle.to_ns);
	marked_cycles_open(thread, loop, from_ns, cpu);
	loop->cycle.release = is_late ? RELEASE_TIMER : RELEASE_OTHER;
	loop->cycle.frame = frame->number;
	loop->cycle.minor = frame->minor;
	*array_push(&thread->finder->frame_members) =
		(struct frame_member){ thread->task, cpu };
}

/* Returns NULL if the frame is not known. */
static struct marked_loop *join_frame(struct cycle_thread *thread, s16 cpu)
{
	const struct replay *replay = thread->finder->replay;
	const struct minor_frame *frame = replay_open_frame(replay, cpu);
	struct marked_loop *loop;

	if (!frame)
		return NULL;
	loop = frame_loop(thread);
	/* One that is held has lost its real-time priority for the while. */
	if (!loop->has_cycle ||
	    prio_is_realtime(replay_prio(replay, thread->task)))
		cycle_thread_take_priority(thread, loop->number);
	if (!loop->is_open || loop->cycle.frame != frame->number)
		enter_frame(thread, frame, cpu);
	return loop;
}

static void leave_frame(struct cycle_finder *finder, u32 task,
			const struct minor_frame *frame)
{
	struct cycle_thread *thread = cycle_thread_of(finder, task);

	if (!thread)
		return;
	if (frame)
		marked_cycles_close(thread, frame_loop(thread), frame->to_ns,
				    ENDS_ASLEEP);
	finder->tasks.at[task].program_losses += frame_loop(thread)->is_open;
	frame_loop(thread)->is_open = false;
}

static void end_frame(struct cycle_finder *finder, s16 cpu)
{
	size_t kept = 0;

	array_for_each(each, &finder->frame_members) {
		if (each->cpu != cpu)
			finder->frame_members.at[kept++] = *each;
		else
			leave_frame(finder, each->task,
				    replay_ended_frame(finder->replay));
	}
	finder->frame_members.count = kept;
}

static void take_error(struct cycle_thread *thread, const struct event *event)
{
	const struct rec_overrun *error = event->record.data;
	struct marked_loop *loop = join_frame(thread, event->record.cpu);
	u8 fault = event->record.id == EV_OVERRUN ? FRAME_OVERRUN :
						    FRAME_UNDERRUN;

	if (!loop)
		return;
	loop->cycle.fault = MAX(loop->cycle.fault, fault);
	if (error->recovery != RECOVERY_STRETCH &&
	    error->recovery != RECOVERY_STEAL)
		marked_cycles_close(thread, loop, event->record.ns,
				    ENDS_ASLEEP);
}

static void take_dispatch(struct cycle_thread *thread,
			  const struct event *event)
{
	struct marked_loop *loop = join_frame(thread, event->record.cpu);

	if (loop && loop->cycle.started_ns == NO_TIME)
		loop->cycle.started_ns = event->record.ns;
}

/* A background activity has no deadline, and so no cycles. */
void frame_cycles_take(struct cycle_finder *finder, const struct event *event)
{
	const struct rec_dispatch *dispatch = event->record.data;
	const struct rec_yield *yield = event->record.data;
	u8 id = event->record.id;
	bool is_error = id == EV_OVERRUN || id == EV_UNDERRUN;
	struct cycle_thread *thread =
		cycle_thread_of(finder, is_error ? event->other : event->task);

	if (record_ends_frame(id))
		end_frame(finder, event->record.cpu);
	else if (thread && is_error)
		take_error(thread, event);
	else if (thread && id == EV_DISPATCH && !dispatch->background)
		take_dispatch(thread, event);
	else if (thread && id == EV_YIELD && !yield->background &&
		 event->duration_ns != NO_TIME)
		marked_cycles_close(thread, frame_loop(thread),
				    event->record.ns, ENDS_ASLEEP);
}
